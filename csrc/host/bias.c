/* The three ways to a signature's parts, and the sums that every signature is added to. */
#include <stdlib.h>

#include "host/bias/parts.h"
#include "host/host.h"
#include "scheme/encoding.h"
#include "scheme/generations.h"
#include "sign/attempt.h"

void dl_multiply_key(dl_products *by, const dl_signer *s)
{
    dl_multiplier multiplier;
    dl_multiplier_start(&multiplier, &by->c);
    for (unsigned i = 0; i < s->p->l; i++)
        dl_multiply(&by->shift[0].polynomial[i], &multiplier, &s->secrets, i);
    for (unsigned i = 0; i < s->p->k; i++)
        dl_multiply(&by->shift[1].polynomial[i], &multiplier, &s->secrets, s->s2_first + i);
    for (unsigned i = 0; i < s->p->k; i++)
        dl_multiply(&by->ct0.polynomial[i], &multiplier, &s->t0, i);
}

static void add_edges(const dl_bias *bias, const dl_parts *parts, unsigned side)
{
    const dl_params *p = parts->signer->p;
    const int32_t bound = dl_bound_of(p, side), inner = bound - (int32_t)bias->depths;
    const size_t rank = dl_rank_of(p, side), width = 1 + (size_t)p->beta + bias->depths;
    for (size_t i = 0; i < rank; i++) {
        const dl_poly *value = &parts->value[side].polynomial[i];
        if (inner > 0 && !parts->signer->kernels->exceeds(value, inner))
            continue;
        for (unsigned j = 0; j < DL_N; j++) {
            const int32_t v = value->c[j], place = bound + p->beta - abs(v);
            if (abs(v) < inner)
                continue;
            const int64_t push = ((v > 0) - (v < 0)) * parts->by.shift[side].polynomial[i].c[j];
            int64_t *cell = bias->sides[side].edges + i * width + (place > 0 ? place : 0);
            cell[0] += 1;
            cell[rank * width] += push;
            cell[2 * rank * width] += push * push;
        }
    }
}

/* The hint check ties u to c t0, which under one key is not quite independent of c s2. So only the
 * part of c s2 at right angles to c t0 counts. Each polynomial is weighed by its own size. */
static void add_slopes(const dl_bias *bias, const dl_parts *parts, unsigned side)
{
    const unsigned rank = dl_rank_of(parts->signer->p, side);
    int64_t total = 0;
    for (unsigned i = 0; i < rank; i++) {
        const int32_t *value = parts->value[side].polynomial[i].c;
        const int32_t *shift = parts->by.shift[side].polynomial[i].c;
        const int32_t *ct0 = parts->by.ct0.polynomial[i].c;
        int64_t product = dl_inner_product(value, shift, DL_N);
        const int64_t ct0_squares = side ? dl_inner_product(ct0, ct0, DL_N) : 0;
        if (ct0_squares)
            product -= (int64_t)((double)dl_inner_product(value, ct0, DL_N) *
                                 (double)dl_inner_product(shift, ct0, DL_N) / (double)ct0_squares);
        uint32_t size = 1;
        for (unsigned j = 0; j < DL_N; j++)
            size += (uint32_t)abs(value[j]);
        const int64_t slope = DL_N * product / size;
        dl_note(bias->sides[side].slopes, i, slope);
        total += slope;
    }
    dl_note(bias->sides[side].slopes, rank, total);
}

static void add(dl_bias *bias, const dl_parts *parts)
{
    bias->signatures++;
    if (bias->equations) {
        dl_add_equations(bias, parts);
        return;
    }
    for (unsigned side = 0; side < 2; side++) {
        add_edges(bias, parts, side);
        add_slopes(bias, parts, side);
    }
    if (parts->number < bias->decoyed)
        dl_add_decoys(bias, parts);
}

DL_FOR_EACH_BACKEND(dl_add_parts, add)

static void add_shift(dl_parts *parts, unsigned side, const dl_poly *mask)
{
    for (unsigned i = 0; i < dl_rank_of(parts->signer->p, side); i++)
        parts->signer->kernels->add(&parts->value[side].polynomial[i], &mask[i],
                                    &parts->by.shift[side].polynomial[i]);
}

/* Returns how many coefficients are not 0, of which it keeps what a challenge can hold. */
static unsigned read_challenge(dl_challenge *c, const int32_t *coefficients)
{
    unsigned weight = 0;
    uint8_t position[DL_N];
    for (unsigned j = 0; j < DL_N; j++) {
        position[weight] = (uint8_t)j;
        weight += coefficients[j] != 0;
    }
    *c = (dl_challenge){.count = DL_MIN(weight, DL_MAX_TAU)};
    for (unsigned n = 0; n < c->count; n++) {
        c->position[n] = position[n];
        c->signs |= (uint64_t)(coefficients[position[n]] < 0) << n;
    }
    return weight;
}

/* ---- From the signer ---- */

typedef struct {
    dl_bias *bias;
    const int64_t *numbers;
} audience;

static void observe(void *context, size_t request, const dl_attempt *attempt)
{
    const audience *to = context;
    to->bias->attempts++;
    if (attempt->outcome != DL_ACCEPT)
        return;
    dl_parts parts;
    parts.signer = attempt->signer;
    parts.number = (uint64_t)to->numbers[request];
    parts.by.c = attempt->c;
    dl_multiply_key(&parts.by, parts.signer);
    add_shift(&parts, 0, attempt->y);
    add_shift(&parts, 1, attempt->w0);
    dl_add_parts(to->bias, &parts);
}

dl_status dl_bias_sign(dl_bias *bias, size_t count, const dl_signer *const *signers,
                       const int64_t *numbers, const uint8_t *prefix, size_t prefix_bytes,
                       const uint8_t *messages, const size_t *lengths)
{
    if (count == 0)
        return DL_OK;
    const dl_signer *first = signers[0];
    void *workspace = dl_thread_workspace(
        dl_sign_workspace_bytes(first->p, &first->strategy, first->kernels, count));
    dl_request *requests = malloc(count * sizeof *requests);
    dl_status status = DL_NO_MEMORY;
    if (workspace && requests) {
        for (size_t n = 0; n < count; messages += lengths[n++])
            requests[n] = (dl_request){.signer = signers[n],
                                       .message = {prefix, prefix_bytes, messages, lengths[n], 0}};
        audience to = {bias, numbers};
        const dl_sign_options options = {.observer = observe, .context = &to};
        status = dl_sign(requests, count, &options, workspace);
    }
    free(requests);
    return status;
}

/* ---- From arrays ---- */

/* Returns where the next masks go. */
static int32_t *add_and_show(dl_bias *bias, const dl_parts *parts, int32_t *masks)
{
    dl_add_parts(bias, parts);
    if (!masks)
        return NULL;
    dl_show_masks(masks, bias, parts);
    return masks + 2 * parts->signer->p->l * DL_N;
}

void dl_bias_add(dl_bias *bias, size_t count, int32_t *masks, const dl_signer *const *signers,
                 const int64_t *numbers, const int32_t *c, const int32_t *z, const int32_t *u)
{
    dl_parts parts;
    for (size_t n = 0; n < count; n++) {
        const dl_params *p = signers[n]->p;
        parts.signer = signers[n];
        parts.number = (uint64_t)numbers[n];
        read_challenge(&parts.by.c, c + n * DL_N);
        dl_multiply_key(&parts.by, parts.signer);
        memcpy(parts.value[0].c, z + n * p->l * DL_N, p->l * sizeof(dl_poly));
        memcpy(parts.value[1].c, u + n * p->k * DL_N, p->k * sizeof(dl_poly));
        masks = add_and_show(bias, &parts, masks);
    }
}

/* ---- From another signer: y = z - c s1, and w0 is the low part of A y ---- */

static void work_out_u(dl_parts *parts)
{
    const dl_signer *s = parts->signer;
    dl_vector y, y_hat, w0, w1, scratch;
    for (unsigned j = 0; j < s->p->l * DL_N; j++)
        y.c[j] = parts->value[0].c[j] - parts->by.shift[0].c[j];
    const dl_masks masks = {.y = y.polynomial, .y_hat = y_hat.polynomial, .first = DL_FIRST_FULL};
    s->kernels->commit(s->kernels, w0.polynomial, (uint8_t *)&w1, (const dl_poly *)s->matrix,
                       &masks, scratch.polynomial, s->p);
    add_shift(parts, 1, w0.polynomial);
}

/* The hints say where u + c t0 leaves its range. Under another key they would not. */
static int hints_fit(const dl_parts *parts, const uint8_t *h)
{
    const dl_params *p = parts->signer->p;
    int misfits = 0;
    for (unsigned j = 0; j < p->k * DL_N; j++) {
        const int32_t excess = abs(parts->value[1].c[j] + parts->by.ct0.c[j]) - p->gamma2;
        misfits |= (excess != 0) & ((excess > 0) != h[j]);
    }
    return !misfits;
}

void dl_bias_add_foreign(dl_bias *bias, size_t count, int32_t *masks, const dl_signer *signer,
                         int64_t first, const int32_t *c, const int32_t *z, const uint8_t *h)
{
    const dl_params *p = signer->p;
    dl_parts parts;
    parts.signer = signer;
    for (size_t n = 0; n < count; n++) {
        if (read_challenge(&parts.by.c, c + n * DL_N) != p->tau)
            continue;
        parts.number = (uint64_t)first + n;
        dl_multiply_key(&parts.by, signer);
        memcpy(parts.value[0].c, z + n * p->l * DL_N, p->l * sizeof(dl_poly));
        work_out_u(&parts);
        if (hints_fit(&parts, h + n * p->k * DL_N))
            masks = add_and_show(bias, &parts, masks);
    }
}

static int decode_challenge(dl_challenge *c, const uint8_t *in, const dl_signer *signer)
{
    if (signer->p->generation == DL_ROUND2)
        return dl_decode_challenge(c, in, signer->p);
    dl_sponges sponges;
    dl_sponges_init(&sponges, signer->kernels);
    dl_job *job = dl_sponges_open(&sponges);
    dl_job_ball(job, c, signer->p);
    dl_job_absorb(job, in, dl_ball_seed_bytes(signer->p));
    dl_sponges_drain(&sponges);
    return 1;
}

void dl_bias_decode(const dl_signer *signer, size_t count, const uint8_t *signatures, int32_t *c,
                    int32_t *z, uint8_t *h)
{
    const dl_params *p = signer->p;
    memset(c, 0, count * sizeof(dl_poly));
    memset(h, 0, count * p->k * DL_N);
    for (size_t n = 0; n < count; n++, signatures += p->signature_bytes) {
        for (unsigned i = 0; i < p->l; i++)
            signer->kernels->unpack((dl_poly *)z + n * p->l + i, signatures + dl_z_at(p, i),
                                    p->z_bits, p->mask_top);
        const uint8_t *hints = signatures + dl_hints_at(p);
        dl_challenge challenge;
        if (!dl_hints_well_formed(hints, p) ||
            !decode_challenge(&challenge, signatures + dl_challenge_at(p), signer))
            continue;
        dl_expand_challenge((dl_poly *)c + n, &challenge, 1);
        for (unsigned row = 0, at = 0; row < p->k; row++)
            for (; at < hints[p->omega + row]; at++)
                h[(n * p->k + row) * DL_N + hints[at]] = 1;
    }
}

void dl_bias_products(const dl_kernels *kernels, size_t count, const int32_t *c,
                      unsigned polynomials, const int32_t *a, int32_t *out)
{
    _Alignas(DL_ALIGNMENT) uint32_t tables[DL_MAX_RANK][2 * DL_N];
    for (unsigned i = 0; i < polynomials; i++) {
        for (unsigned j = 0; j < DL_N; j++) {
            tables[i][j] = (uint32_t)-a[i * DL_N + j];
            tables[i][DL_N + j] = (uint32_t)a[i * DL_N + j];
        }
    }
    for (size_t n = 0; n < count; n++) {
        dl_challenge challenge;
        read_challenge(&challenge, c + n * DL_N);
        for (unsigned i = 0; i < polynomials; i++)
            kernels->sparse32((dl_poly *)out + n * polynomials + i, tables[i], &challenge, 0);
    }
}
