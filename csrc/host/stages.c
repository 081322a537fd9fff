#include "host/stages.h"

#include "host/primitives.h"
#include "host/screening.h"
#include "host/values.h"
#include "scheme/encoding.h"
#include "scheme/message.h"
#include "sign/attempt.h"

#include <stdlib.h>

static dl_request *requests_for(const dl_record *record, const dl_messages *m)
{
    dl_request *requests = calloc(m->count + 1, sizeof *requests);
    const uint8_t *data = m->data;
    for (size_t n = 0; requests && n < m->count; data += m->lengths[n++])
        requests[n] = (dl_request){
            .signer = dl_key_signer(record->keys[m->keys[n]]),
            .message = {m->prefix, m->prefix_bytes, data, m->lengths[n], .is_mu = !m->prefix},
            .rnd = m->rnd ? m->rnd + n * record->config->params.rnd_bytes : NULL,
        };
    return requests;
}

/* Of an attempt that has been checked and counted. */
static void keep_facts(dl_facts *row, const dl_attempt *a)
{
    row->c_signs = a->c.signs;
    memcpy(row->c_positions, a->c.position, a->c.count);
    dl_write_challenge(row->c_tilde, a);
    row->outcome = (int32_t)a->outcome;
    row->failed_polynomial = (int32_t)a->failed_polynomial;
    row->attempt = (int32_t)a->signing->counts.attempts - 1;
    row->counts = a->signing->counts;
}

/* ---- From the signing loop ---- */

typedef struct {
    const dl_record *record;
    const dl_messages *messages;
    size_t made;
} recording;

static void observe(void *context, size_t request, const dl_attempt *a)
{
    recording *r = context;
    const dl_record *record = r->record;
    const dl_params *p = a->signer->p;
    const size_t n = r->made++;
    if (n >= record->count)
        return;
    dl_facts *row = &record->facts[n];
    *row = (dl_facts){.key = r->messages->keys[request], .place = (int32_t)request};
    keep_facts(row, a);
    memcpy(row->mu, a->signing->mu, p->mu_bytes);
    memcpy(row->seed, a->signing->mask_seed, p->mu_bytes);
    memset(row->fresh, 1, a->redrawn);
    for (unsigned j = 0; j < p->l; j++)
        row->nonces[j] = a->nonce[j];
    memcpy((dl_poly *)record->y + n * p->l, a->y, p->l * sizeof *a->y);
    memcpy((dl_poly *)record->low + n * p->k, a->w0, p->k * sizeof *a->w0);
    memcpy(record->w1 + n * dl_w1_at(p, p->k), a->w1, dl_w1_at(p, p->k));
}

static dl_status sign_screened(dl_request *requests, size_t count, const dl_sign_options *options)
{
    dl_steps steps;
    dl_loop loop = dl_loop_for(requests->signer);
    dl_choose_screening(&steps, requests->signer);
    loop.steps = &steps;
    loop.options = *options;
    void *workspace =
        dl_thread_workspace(dl_sign_workspace_bytes(loop.p, loop.strategy, loop.kernels, count));
    return workspace ? dl_sign_in(&loop, requests, count, workspace) : DL_NO_MEMORY;
}

dl_status dl_record_signing(const dl_record *record, size_t *made, uint8_t *signature,
                            const dl_messages *messages)
{
    recording r = {.record = record, .messages = messages};
    const dl_sign_options options = {.observer = observe, .context = &r};
    dl_request *requests = requests_for(record, messages);
    if (!requests)
        return DL_NO_MEMORY;
    requests->signature = signature;
    const dl_status status =
        signature || !requests->signer
            ? dl_key_sign_requests(record->keys[0], requests, messages->count, &options)
            : sign_screened(requests, messages->count, &options);
    free(requests);
    *made = r.made;
    return status;
}

/* ---- For a loop that Python drives ---- */

/* A loop with a lane for each Keccak lane. Returns 0 if there is no memory for it. */
static int open_loop(dl_loop *loop, const dl_record *record)
{
    *loop = dl_loop_for(dl_key_signer(record->keys[0]));
    const unsigned lanes = loop->kernels->lanes;
    void *workspace = dl_thread_workspace(dl_loop_lay_out(loop, lanes, 0, NULL));
    if (!workspace)
        return 0;
    dl_loop_lay_out(loop, lanes, 0, workspace);
    dl_sponges_init(loop->sponges, loop->kernels);
    return 1;
}

dl_status dl_record_start(const dl_record *record, dl_facts *facts, const dl_messages *messages)
{
    dl_loop loop;
    dl_request *requests = open_loop(&loop, record) ? requests_for(record, messages) : NULL;
    if (!requests)
        return DL_NO_MEMORY;
    for (size_t n = 0; n < messages->count; n++) {
        dl_facts *row = &facts[n];
        row->key = messages->keys[n];
        row->place = (int32_t)n;
        memset(row->fresh, 1, loop.p->l);
        dl_hash_message(loop.sponges, row->mu, loop.p, requests[n].signer->tr,
                        &requests[n].message);
    }
    dl_sponges_drain(loop.sponges);
    for (size_t n = 0; n < messages->count; n++)
        dl_hash_mask_seed(&loop, facts[n].seed, facts[n].mu, &requests[n]);
    dl_sponges_drain(loop.sponges);
    dl_loop_wipe(&loop);
    free(requests);
    return DL_OK;
}

/* One polynomial that has so many bytes. */
static int take(dl_poly *out, const uint8_t *in, size_t bytes)
{
    const dl_polys polys = {.data = in, .wide = bytes > sizeof *out};
    return dl_narrow(DL_N, out->c, &polys, -DL_Q / 2, DL_Q / 2);
}

int dl_record_take_mask(const dl_record *record, size_t n, const void *y, size_t y_bytes,
                        const void *e, size_t e_bytes)
{
    const dl_params *p = &record->config->params;
    const uint8_t *fresh = record->facts[n].fresh, *next = y;
    unsigned drawn = 0;
    int fits = 1;
    for (unsigned j = 0; j < p->l; j++)
        drawn += fresh[j];
    for (unsigned j = 0; j < p->l; j++)
        if (fresh[j]) {
            fits &= take((dl_poly *)record->y + n * p->l + j, next, y_bytes / drawn);
            next += y_bytes / drawn;
        }
    next = e;
    for (unsigned i = 0; e_bytes && i < p->k; i++, next += e_bytes / p->k)
        fits &= take((dl_poly *)record->e + n * p->k + i, next, e_bytes / p->k);
    return fits;
}

/* Points a lane at row n, and starts on its mask. Returns whether that will be packed. */
static int open_row(dl_loop *loop, dl_attempt *a, const dl_record *record, size_t n, int draws)
{
    const dl_params *p = loop->p;
    dl_facts *row = &record->facts[n];
    *a->signing = (dl_signing){.order = loop->steps->order, .counts = row->counts};
    memcpy(a->signing->mu, row->mu, sizeof row->mu);
    a->signer = dl_key_signer(record->keys[row->key]);
    a->counts = (dl_counts){0};
    a->y = (dl_poly *)record->y + n * p->l;
    a->w0 = (dl_poly *)record->low + n * p->k;
    a->w1 = record->w1 + n * dl_w1_at(p, p->k);
    a->redrawn = 0;
    const int packed = draws && a->signer->steps.masks_packed && !memchr(row->fresh, 0, p->l);
    for (unsigned j = 0; j < p->l; j++) {
        if (!row->fresh[j])
            continue;
        a->redrawn++;
        row->drawn[j]++;
        row->nonces[j] = row->next_nonce++;
        if (draws)
            (packed ? dl_draw_packed
                    : dl_draw_sampled)(loop, &a->y[j], row->seed, (unsigned)row->nonces[j],
                                       p->aes ? &a->counts.aes_blocks : &a->counts.keccak);
    }
    return packed;
}

/* The commitment is made afresh, but counted as if the kept products had been cached. */
static void commit(dl_loop *loop, dl_attempt *a)
{
    const unsigned drawn = a->redrawn;
    a->redrawn = loop->p->l;
    loop->steps->commit(loop, a);
    a->redrawn = drawn;
    a->counts.pointwise = loop->p->k * drawn;
}

/* From the parts of A y to those of A y + e, of which the checks get w0 - e. */
static void add_noise(const dl_config *config, dl_attempt *a, const dl_poly *e)
{
    const dl_params *p = &config->params;
    for (unsigned i = 0; i < p->k; i++) {
        _Alignas(DL_ALIGNMENT) dl_poly w;
        dl_poly *low = &a->w0[i];
        uint8_t *w1 = a->w1 + dl_w1_at(p, i);
        config->kernels->add(low, low, &e[i]);
        dl_recompose(config, w.c, w1, low->c);
        config->kernels->decompose(&w, low, &w, p);
        config->kernels->pack(w1, &w, p->w1_bits, 0);
        for (unsigned j = 0; j < DL_N; j++)
            low->c[j] -= e[i].c[j];
    }
}

dl_status dl_record_attempt(const dl_record *record, int draws)
{
    dl_loop loop;
    if (!open_loop(&loop, record))
        return DL_NO_MEMORY;
    dl_steps steps;
    dl_choose_screening(&steps, dl_key_signer(record->keys[0]));
    loop.steps = &steps;
    dl_signing signings[DL_MAX_LANES];
    int packed[DL_MAX_LANES] = {0};

    for (size_t first = 0; first < record->count; first += loop.running) {
        loop.running = (unsigned)DL_MIN(record->count - first, loop.kernels->lanes);
        for (unsigned i = 0; i < loop.running; i++) {
            loop.lanes[i].signing = &signings[i];
            packed[i] = open_row(&loop, &loop.lanes[i], record, first + i, draws);
        }
        dl_sponges_drain(loop.sponges);
        for (unsigned i = 0; i < loop.running; i++) {
            steps.masks_packed = packed[i];
            commit(&loop, &loop.lanes[i]);
            if (record->e)
                add_noise(record->config, &loop.lanes[i],
                          (const dl_poly *)record->e + (first + i) * loop.p->k);
        }
        dl_make_challenges(&loop);
        for (unsigned i = 0; i < loop.running; i++) {
            dl_attempt *a = &loop.lanes[i];
            a->outcome = dl_check_attempt(&loop, a);
            dl_count_attempt(&loop, a);
            if (a->outcome != DL_ACCEPT)
                a->signing->counts.rejected[a->outcome - DL_REJECT_Z]--;
            keep_facts(&record->facts[first + i], a);
        }
    }
    dl_loop_wipe(&loop);
    return DL_OK;
}

void dl_record_carry(const dl_record *rejected, const int64_t *at, size_t count,
                     const dl_record *record, const uint8_t *fresh)
{
    const size_t l = record->config->params.l;
    for (size_t n = 0; n < count; n++) {
        dl_facts *row = &record->facts[n];
        *row = rejected->facts[at[n]];
        row->has_norms = 0;
        if (row->outcome < DL_OUTCOMES)
            row->counts.rejected[row->outcome - DL_REJECT_Z]++;
        for (size_t j = 0; j < l; j++)
            if (!(row->fresh[j] = fresh[n * l + j] != 0))
                ((dl_poly *)record->y)[n * l + j] = ((dl_poly *)rejected->y)[(size_t)at[n] * l + j];
    }
}
