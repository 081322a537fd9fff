#include "scheme/sample.h"

#include "kernels/unfused.h"
#include "scheme/generations.h"

static void take_fields(dl_job *job, const uint8_t *bytes, unsigned count,
                        const dl_field_rule *rule)
{
    const unsigned groups = count / rule->bits;
    job->filled = job->kernels->sample_fields(job->output, job->filled, bytes, groups, rule);
    if (job->filled < DL_N)
        dl_job_more(job, groups * rule->bits);
}

static void take_uniform(dl_job *job, const uint8_t *bytes, unsigned count)
{
    static const dl_field_rule below_q = {.bits = 24, .keep = (1 << 23) - 1, .limit = DL_Q};
    take_fields(job, bytes, count, &below_q);
}

/* Mostly one candidate is missing, which is not worth a vector. */
static void replace_refused(dl_job *job, const uint8_t *bytes, unsigned count)
{
    dl_poly *a = job->output;
    unsigned filled = job->kernels->drop_refused(a);
    for (unsigned at = 0; at < count && filled < DL_N; at += 3) {
        const int32_t candidate = dl_candidate_at(bytes + at);
        a->c[filled] = candidate;
        filled += candidate < DL_Q;
    }
    job->filled = filled;
    job->consume = take_uniform;
    if (filled < DL_N)
        dl_job_more(job, count);
}

void dl_sample_matrix(dl_sponges *sponges, dl_poly *out, const dl_params *p, const uint8_t *rho,
                      unsigned row, unsigned column)
{
    if (dl_has_lanes(sponges->kernels) && !p->aes) {
        dl_sponges_sample_into(sponges, out, rho, 256 * row + column, replace_refused);
        return;
    }
    dl_job *job = dl_sponges_open(sponges);
    job->output = out;
    dl_job_stream(sponges, job, (int)p->aes, DL_SHAKE128, rho, 32, 256 * row + column, 3 * DL_N,
                  take_uniform);
}

void dl_rows_start(dl_rows *rows, dl_sponges *sponges)
{
    while (rows->row < rows->p->k && dl_sponges_have_room(sponges)) {
        const unsigned others = sponges->busy;
        dl_sample_matrix(sponges, &rows->matrix[rows->row * rows->columns + rows->column], rows->p,
                         rows->rho, rows->row, rows->column);
        rows->running[rows->row] |= (uint8_t)(sponges->busy ^ others);
        if (++rows->column == rows->p->l)
            rows->row++, rows->column = 0;
    }
}

void dl_rows_advance(dl_rows *rows, dl_sponges *sponges)
{
    dl_sponges_advance(sponges);
    for (unsigned n = rows->complete; n <= rows->row && n < rows->p->k; n++)
        rows->running[n] &= (uint8_t)sponges->busy;
    while (rows->complete < rows->row && !rows->running[rows->complete])
        rows->complete++;
}

void dl_sample_rows(dl_sponges *sponges, dl_poly *matrix, unsigned columns, const dl_params *p,
                    const uint8_t *rho, dl_row_listener *meanwhile, void *context)
{
    dl_rows rows = {.matrix = matrix, .columns = columns, .p = p, .rho = rho};
    do {
        dl_rows_start(&rows, sponges);
        dl_rows_advance(&rows, sponges);
        if (meanwhile)
            meanwhile(context, rows.complete);
    } while (rows.row < p->k || sponges->busy);
    dl_sponges_drain(sponges);
}

dl_eta_rule dl_secret_rule(const dl_params *p)
{
    if (p->generation == DL_ROUND2 && p->eta == 3)
        return (dl_eta_rule){.high_shift = 5, .keep = 7, .limit = 7, .eta = 3};
    const unsigned limit = p->eta == 2 ? 15 : 2 * p->eta + 1;
    return (dl_eta_rule){.high_shift = 4, .keep = 15, .limit = limit, .eta = p->eta};
}

static void take_secret(dl_job *job, const uint8_t *bytes, unsigned count)
{
    const dl_eta_rule rule = dl_secret_rule(job->context);
    job->filled = job->kernels->sample_eta(job->output, job->filled, bytes, count, &rule);
    if (job->filled < DL_N)
        dl_job_more(job, count);
}

void dl_sample_secret(dl_sponges *sponges, dl_poly *out, const dl_params *p,
                      const uint8_t *rho_prime, unsigned index)
{
    const dl_eta_rule rule = dl_secret_rule(p);
    /* Mostly enough, so that the lanes keep a pattern that the branch predictor can learn. */
    const unsigned bytes = 140 * (rule.keep + 1) / rule.limit;
    dl_job *job = dl_sponges_open(sponges);
    job->output = out;
    job->context = p;
    dl_job_stream(sponges, job, (int)p->aes,
                  dl_secrets_from_shake128(p) ? DL_SHAKE128 : DL_SHAKE256, rho_prime,
                  p->rho_prime_bytes, index, bytes, take_secret);
}

void dl_take_uniform_mask(dl_job *job, const uint8_t *bytes, unsigned count)
{
    const dl_params *p = job->context;
    const dl_field_rule rule = dl_mask_rule(p);
    if (p->generation == DL_ROUND2)
        take_fields(job, bytes, count, &rule);
    else
        job->kernels->unpack(job->output, bytes, rule.bits, rule.top);
}

static void take_ball(dl_job *job, const uint8_t *bytes, unsigned count)
{
    const unsigned tau = ((const dl_params *)job->context)->tau;
    dl_challenge *c = job->output;
    DL_DECLASSIFY(bytes, count, DL_PUBLIC_CHALLENGE);
    if (job->filled++)
        dl_shuffle_into_ball(c, bytes, count, tau);
    else if (!job->kernels->sample_ball(c, bytes, tau))
        dl_unfused_sample_ball(c, bytes, tau); /* which leaves what it has, to go on from */
    if (c->count < tau)
        dl_job_more(job, count);
}

void dl_job_ball(dl_job *job, dl_challenge *c, const dl_params *p)
{
    job->output = c;
    job->context = p;
    job->filled = 0;
    dl_job_start(job, DL_SHAKE256, DL_SHAKE256, take_ball);
}
