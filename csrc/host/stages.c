#include "host/stages.h"

#include "scheme/encoding.h"
#include "scheme/message.h"
#include "sign/attempt.h"

_Static_assert(sizeof(dl_challenge) == DL_CHALLENGE_BYTES, "Python holds challenges as bytes");

static const dl_signer *signer_of(const dl_attempt_rows *rows, size_t n)
{
    return dl_key_signer((const dl_key *)(uintptr_t)rows->keys[n]);
}

static dl_challenge *challenge_of(const dl_attempt_rows *rows, size_t n)
{
    return (dl_challenge *)rows->challenge + n;
}

/* A loop with a lane for each Keccak lane. Returns 0 if there is no memory for it. */
static int open_loop(dl_loop *loop, const dl_attempt_rows *rows)
{
    *loop = dl_loop_for(signer_of(rows, 0));
    const unsigned lanes = loop->kernels->lanes;
    void *workspace = dl_thread_workspace(dl_loop_lay_out(loop, lanes, 0, NULL));
    if (!workspace)
        return 0;
    dl_loop_lay_out(loop, lanes, 0, workspace);
    dl_sponges_init(loop->sponges, loop->kernels);
    return 1;
}

dl_status dl_rows_seed(const dl_attempt_rows *rows, uint8_t *mask_seeds, const uint8_t *prefix,
                       size_t prefix_bytes, const uint8_t *data, const size_t *lengths,
                       const uint8_t *rnd)
{
    dl_loop loop;
    if (!open_loop(&loop, rows))
        return DL_NO_MEMORY;
    for (size_t n = 0; n < rows->count; data += lengths[n++]) {
        const dl_message message = {prefix, prefix_bytes, data, lengths[n], .is_mu = !prefix};
        dl_hash_message(loop.sponges, rows->mu + 64 * n, loop.p, signer_of(rows, n)->tr, &message);
    }
    dl_sponges_drain(loop.sponges);
    for (size_t n = 0; n < rows->count; n++) {
        const dl_request request = {.signer = signer_of(rows, n),
                                    .rnd = rnd ? rnd + n * loop.p->rnd_bytes : NULL};
        dl_hash_mask_seed(&loop, mask_seeds + 64 * n, rows->mu + 64 * n, &request);
    }
    dl_sponges_drain(loop.sponges);
    dl_loop_wipe(&loop);
    return DL_OK;
}

/* Points a lane at row n, and starts on its mask. Returns how many polynomials are new. */
static unsigned open_row(dl_loop *loop, dl_attempt *a, const dl_attempt_rows *rows, size_t n,
                         const uint8_t *fresh, const uint8_t *mask_seeds, const int32_t *nonces)
{
    const dl_params *p = loop->p;
    *a->signing = (dl_signing){.order = loop->steps->order};
    memcpy(a->signing->mu, rows->mu + 64 * n, 64);
    a->signer = signer_of(rows, n);
    a->counts = (dl_counts){0};
    a->y = (dl_poly *)rows->y + n * p->l;
    a->w0 = (dl_poly *)rows->w0 + n * p->k;
    a->w1 = rows->w1 + n * dl_w1_at(p, p->k);
    unsigned drawn = 0;
    for (size_t j = 0, at = n * p->l; j < p->l; j++, at++) {
        drawn += fresh[at];
        if (fresh[at] && mask_seeds)
            dl_draw_sampled(loop, &a->y[j], mask_seeds + 64 * n, (unsigned)nonces[at],
                            p->aes ? &a->counts.aes_blocks : &a->counts.keccak);
    }
    return drawn;
}

/* The commitment is made afresh, but counted as if the kept products had been cached. */
static void commit(dl_loop *loop, dl_attempt *a, unsigned drawn)
{
    a->redrawn = loop->p->l;
    loop->steps->commit(loop, a);
    a->redrawn = drawn;
    a->counts.pointwise = loop->p->k * drawn;
}

dl_status dl_rows_attempt(const dl_attempt_rows *rows, const uint8_t *fresh,
                          const uint8_t *mask_seeds, const int32_t *nonces, int32_t *verdicts,
                          dl_counts *counts)
{
    dl_loop loop;
    if (!open_loop(&loop, rows))
        return DL_NO_MEMORY;
    dl_steps steps = *loop.steps;
    steps.masks_packed = 0;
    loop.steps = &steps;
    dl_signing signings[DL_MAX_LANES];
    unsigned drawn[DL_MAX_LANES] = {0};

    for (size_t first = 0; first < rows->count; first += loop.running) {
        loop.running = (unsigned)DL_MIN(rows->count - first, loop.kernels->lanes);
        for (unsigned i = 0; i < loop.running; i++) {
            loop.lanes[i].signing = &signings[i];
            drawn[i] = open_row(&loop, &loop.lanes[i], rows, first + i, fresh, mask_seeds, nonces);
        }
        dl_sponges_drain(loop.sponges);
        for (unsigned i = 0; i < loop.running; i++)
            commit(&loop, &loop.lanes[i], drawn[i]);
        dl_make_challenges(&loop);
        for (size_t n = first; n < first + loop.running; n++) {
            dl_attempt *a = &loop.lanes[n - first];
            a->outcome = dl_check_attempt(&loop, a);
            dl_count_attempt(&loop, a);
            verdicts[2 * n] = (int32_t)a->outcome;
            verdicts[2 * n + 1] = (int32_t)a->failed_polynomial;
            counts[n] = a->counts;
            *challenge_of(rows, n) = a->c;
            dl_write_challenge(rows->c_tilde + 64 * n, a);
        }
    }
    dl_loop_wipe(&loop);
    return DL_OK;
}

/* ---- Values ---- */

static int32_t norm_with(int32_t most, const dl_poly *a, const dl_signer *s)
{
    const int32_t size = s->kernels->norm(a);
    return size > most ? size : most;
}

/* out = base + c * secrets[first ...], and its norm. */
static int32_t add_products(dl_poly *out, const dl_poly *base, const dl_signer *s,
                            const dl_challenge *c, unsigned first, unsigned count)
{
    dl_multiplier multiplier;
    dl_multiplier_start(&multiplier, c);
    int32_t norm = 0;
    for (unsigned i = 0; i < count; i++) {
        dl_multiply(&out[i], &multiplier, &s->secrets, first + i);
        s->kernels->add(&out[i], &out[i], &base[i]);
        norm = norm_with(norm, &out[i], s);
    }
    return norm;
}

void dl_rows_c(const dl_attempt_rows *rows, int32_t *c)
{
    for (size_t n = 0; n < rows->count; n++)
        dl_expand_challenge((dl_poly *)c + n, challenge_of(rows, n), 1);
}

void dl_rows_z(const dl_attempt_rows *rows, int32_t *z, int32_t *norms)
{
    const unsigned l = signer_of(rows, 0)->p->l;
    for (size_t n = 0; n < rows->count; n++)
        norms[n] = add_products((dl_poly *)z + n * l, (dl_poly *)rows->y + n * l,
                                signer_of(rows, n), challenge_of(rows, n), 0, l);
}

/* r0 is u, except where that has left the range of its w1. */
static int32_t norm_of_r0(const dl_signer *s, const dl_poly *u, const uint8_t *w1)
{
    const dl_params *p = s->p;
    int32_t norm = 0;
    for (unsigned row = 0; row < p->k; row++) {
        if (s->kernels->norm(&u[row]) < p->gamma2) {
            norm = norm_with(norm, &u[row], s);
            continue;
        }
        dl_poly r, r1;
        s->kernels->unpack(&r, w1 + dl_w1_at(p, row), p->w1_bits, 0);
        for (unsigned j = 0; j < DL_N; j++)
            r.c[j] = r.c[j] * 2 * p->gamma2 + u[row].c[j];
        s->kernels->decompose(&r1, &r, &r, p);
        norm = norm_with(norm, &r, s);
    }
    return norm;
}

void dl_rows_u(const dl_attempt_rows *rows, int32_t *u, int32_t *norms)
{
    for (size_t n = 0; n < rows->count; n++) {
        const dl_signer *s = signer_of(rows, n);
        const unsigned k = s->p->k;
        dl_poly *out = (dl_poly *)u + n * k;
        const int32_t norm = add_products(out, (dl_poly *)rows->w0 + n * k, s,
                                          challenge_of(rows, n), s->s2_first, k);
        norms[2 * n] = norm;
        norms[2 * n + 1] =
            norm < s->p->gamma2 ? norm : norm_of_r0(s, out, rows->w1 + n * dl_w1_at(s->p, k));
    }
}

void dl_rows_hints(const dl_attempt_rows *rows, const int32_t *u, int32_t *ct0, uint8_t *hints,
                   int32_t *norms)
{
    for (size_t n = 0; n < rows->count; n++) {
        const dl_signer *s = signer_of(rows, n);
        const dl_params *p = s->p;
        dl_multiplier multiplier;
        dl_multiplier_start(&multiplier, challenge_of(rows, n));
        norms[2 * n] = norms[2 * n + 1] = 0;
        for (size_t row = 0, at = n * p->k; row < p->k; row++, at++) {
            _Alignas(DL_ALIGNMENT) dl_poly e, w1;
            dl_multiply(&e, &multiplier, &s->t0, (unsigned)row);
            if (ct0)
                ((dl_poly *)ct0)[at] = e;
            norms[2 * n] = norm_with(norms[2 * n], &e, s);
            s->kernels->add(&e, &e, (const dl_poly *)u + at);
            s->kernels->unpack(&w1, rows->w1 + at * dl_w1_at(p, 1), p->w1_bits, 0);
            norms[2 * n + 1] += (int32_t)s->kernels->make_hint(hints + 32 * at, &e, &w1, p);
        }
    }
}

/* ---- Signatures ---- */

void dl_encode_signatures(const dl_config *config, size_t count, uint8_t *signatures,
                          const uint8_t *c_tilde, const int32_t *z, const uint8_t *hints)
{
    const dl_params *p = &config->params;
    for (size_t n = 0; n < count; n++, signatures += p->signature_bytes) {
        memcpy(signatures + dl_challenge_at(p), c_tilde + n * p->c_tilde_bytes, p->c_tilde_bytes);
        dl_encode_response(signatures, (const dl_poly *)z + n * p->l, hints + 32 * n * p->k, p,
                           config->kernels);
    }
}

dl_status dl_verify_each(const dl_config *config, size_t count, uint8_t *valid,
                         const uint64_t *keys, const uint8_t *signatures, const uint8_t *mu)
{
    const dl_params *p = &config->params;
    size_t lengths[64];
    dl_status status = DL_OK;
    for (size_t n = 0, run; n < count && status == DL_OK; n += run) {
        for (run = 0; run < DL_MIN(count - n, 64) && keys[n + run] == keys[n]; run++)
            lengths[run] = p->mu_bytes;
        status = dl_key_verify_many((const dl_key *)(uintptr_t)keys[n], valid + n,
                                    signatures + n * p->signature_bytes, NULL, 0,
                                    mu + n * p->mu_bytes, lengths, run);
    }
    return status;
}
