/* The signing loop (FIPS 204, Algorithm 7) with A and y streamed. */
#include "kernels/ref/field.h"
#include "lowmem/signing.h"
#include "lowmem/verify.h"
#include "scheme/binding.h"
#include "scheme/encoding.h"
#include "scheme/generations.h"
#include "sign/policy.h"

/* What a dl_lowmem_progress holds. Devices store it, so the layout stays. */
typedef struct __attribute__((may_alias)) {
    uint32_t attempts, next_nonce, redraw;
    uint16_t nonce[DL_MAX_RANK];
    uint8_t tag[16];
} progress_record;

_Static_assert(sizeof(progress_record) == sizeof(dl_lowmem_progress), "the header's size");

static void enter(const dl_streamer *s, dl_stage stage)
{
    if (s->method->entering)
        s->method->entering(s->method->context, stage);
}

/* As in sign/seed.c: FIPS 204 always hashes K, rnd and mu, while round 3 hashes K and mu, or takes
 * rnd as it is. */
DL_NOINLINE static void derive_mask_seed(const dl_streamer *s, const uint8_t *rnd)
{
    static const uint8_t zeros[32];
    const dl_strategy *strategy = s->method->strategy;
    const dl_params *p = s->p;
    dl_sign_space *space = s->space;
    dl_shake *shake = &space->shake;
    const uint8_t *key = s->matrix.rho - DL_KEY_RHO;

    uint8_t binding[DL_DESCRIPTION_BYTES];
    const uint8_t tag = dl_policy_at(strategy->nonce)->tag;
    const unsigned binding_bytes = dl_describe(
        binding, p, &(dl_departures){.policy = tag, .order = tag ? strategy->order : 0});
    rnd = rnd ? rnd : dl_hashes_rnd(p) ? zeros : NULL;
    if (rnd && !dl_hashes_rnd(p) && !binding_bytes) {
        memcpy(space->mask_seed, rnd, p->rnd_bytes);
        return;
    }
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, key + DL_KEY_K, 32);
    dl_shake_absorb(shake, rnd, rnd ? p->rnd_bytes : 0);
    dl_shake_absorb(shake, space->mu, p->mu_bytes);
    dl_shake_absorb(shake, binding, binding_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, space->mask_seed, p->mu_bytes);
}

void dl_open_mask(dl_streamer *s, unsigned j)
{
    dl_sign_space *space = s->space;
    dl_shake_stream(&space->shake, DL_RATE_256, space->mask_seed, s->p->mu_bytes, space->nonce[j]);
}

void dl_multiply_rows(dl_streamer *s, unsigned first, unsigned rows)
{
    dl_poly *y = &s->space->poly;
    const unsigned bytes = 32 * s->p->z_bits;
    uint8_t *packed = (uint8_t *)(y + 1) - bytes;
    s->holds_c = 0;
    for (unsigned j = 0; j < s->p->l; j++) {
        dl_open_mask(s, j);
        dl_shake_squeeze(&s->space->shake, packed, bytes);
        DL_UNPACK(y, packed, s->p->z_bits, s->p->mask_top);
        DL_NTT(y);
        for (unsigned n = 0; n < rows; n++)
            dl_add_matrix_term(&s->w[n], &s->space->shake, &s->matrix, 256 * (first + n) + j, y);
    }
    DL_COUNT(s, ntt, s->p->l);
    DL_COUNT(s, pointwise, rows * s->p->l);
}

void dl_leave_ntt_domain(dl_streamer *s, dl_row *w)
{
    dl_poly *poly = &s->space->poly;
    dl_finish_row(poly, w);
    DL_SPLIT_ROW(w, poly, s->p);
    DL_COUNT(s, inverse_ntt, 1);
}

void dl_count_recomputed_row(dl_streamer *s)
{
    const unsigned l = s->p->l, mask_blocks = (32 * s->p->z_bits - 1) / DL_RATE_256 + 1;
    s->space->shake.permutations += l * (mask_blocks + DL_ENTRY_PERMUTATIONS);
    DL_COUNT(s, ntt, l);
    DL_COUNT(s, pointwise, l);
    DL_COUNT(s, inverse_ntt, 1);
}

/* Computes w, and c from it. Keeping all of w frees the one sponge for the hash. */
DL_NOINLINE static void commit_and_challenge(dl_streamer *s)
{
    const dl_params *p = s->p;
    dl_sign_space *space = s->space;
    if (!s->minimal) {
        enter(s, DL_STAGE_COMMIT);
        dl_multiply_rows(s, 0, p->k);
    }
    dl_shake_start(s->hash, DL_RATE_256);
    dl_shake_absorb(s->hash, space->mu, p->mu_bytes);
    for (unsigned row = 0; row < p->k; row++) {
        dl_row *w = s->minimal ? s->w : &s->w[row];
        enter(s, DL_STAGE_COMMIT);
        if (s->minimal)
            dl_multiply_rows(s, row, 1);
        dl_leave_ntt_domain(s, w);
        enter(s, DL_STAGE_CHALLENGE);
        dl_shake_absorb(s->hash, (uint8_t *)&space->poly, 32 * p->w1_bits);
    }
    dl_shake_finish(s->hash);
    dl_shake_squeeze(s->hash, space->c_tilde, p->c_tilde_bytes);
    DL_DECLASSIFY(space->c_tilde, p->c_tilde_bytes, DL_PUBLIC_CHALLENGE);
    dl_sample_sparse(&space->c, &space->shake, space->c_tilde, p, &space->poly);
}

/* The sponges' totals start at zero with each attempt. */
static void count_attempt(const dl_streamer *s, unsigned redrawn, dl_outcome outcome)
{
    dl_counts *counts = s->method->counts;
    if (!counts)
        return;
    counts->attempts++;
    counts->mask_polynomials += redrawn;
    counts->redrawn[redrawn - 1]++;
    counts->keccak += s->space->shake.permutations + (s->minimal ? s->hash->permutations : 0);
    if (outcome != DL_ACCEPT)
        counts->rejected[outcome - DL_REJECT_Z]++;
}

/* A tag of the progress under the mask seed. Under nonce reuse, nonces that came from another
 * signature could put one polynomial of y into two signatures, which gives the key away. No mask
 * is drawn from an input of this length. */
DL_NOINLINE static void tag_progress(uint8_t *tag, const dl_streamer *s,
                                     const progress_record *progress)
{
    dl_sign_space *space = s->space;
    dl_shake_start(&space->shake, DL_RATE_256);
    dl_shake_absorb(&space->shake, space->mask_seed, s->p->mu_bytes);
    dl_shake_absorb(&space->shake, space->mu, s->p->mu_bytes);
    dl_shake_absorb(&space->shake, (const uint8_t *)progress, offsetof(progress_record, tag));
    dl_shake_finish(&space->shake);
    dl_shake_squeeze(&space->shake, tag, sizeof progress->tag);
    DL_DECLASSIFY(tag, sizeof progress->tag, DL_PUBLIC_OUTPUT);
}

DL_NOINLINE static unsigned redraw_after(const dl_streamer *s, dl_outcome outcome)
{
    const dl_strategy *strategy = s->method->strategy;
    const dl_rejection rejection = {s->p->l, strategy->order == DL_ORDER_Z, outcome,
                                    s->failed_polynomial};
    return dl_policy_at(strategy->nonce)->redraw(&rejection);
}

/* A cap of 0 is none. The mask counter must not wrap in any case. */
DL_NOINLINE static bool may_try_again(const dl_streamer *s, uint32_t made)
{
    const uint32_t cap = s->setup->max_attempts, other = s->method->strategy->max_attempts;
    return (!cap || made < cap) && (!other || made < other) &&
           (made + 1) * s->p->l <= DL_MASK_NONCES;
}

/* Readies the key, and checks that its parts, the public key and the stored matrix belong together.
 * A matrix with no checksum is left to the check after the attempts, which is slow for it. */
DL_NOINLINE static dl_status open_key(const dl_streamer *s)
{
    const dl_lowmem_setup *setup = s->setup;
    if (s->seed)
        dl_expand_seed(s->seed->head, s->seed->rho_prime, setup->seed, s->p, &s->space->shake);
    else if (dl_check_private_key(setup->private_key, s->p))
        return DL_BAD_KEY;
    if (setup->public_key && dl_differs(setup->public_key, s->matrix.rho, 32))
        return DL_BAD_KEY;
    return dl_matrix_looks_right(s->matrix.stored, s->matrix.rho) ? DL_OK : DL_BAD_MATRIX;
}

/* Comes after the last use of A, and before anything that depends on it is written. */
DL_NOINLINE static bool matrix_is_intact(dl_streamer *s)
{
    s->holds_c = 0;
    return dl_matrix_is_intact(s->matrix.stored, s->matrix.rho, &s->space->poly, &s->space->shake);
}

/* Under nonce reuse the kept polynomials are drawn again from their old nonces (Sprenkels and
 * Westerbaan, section 3.1). */
DL_NOINLINE static dl_status run(dl_streamer *s, progress_record *progress, uint8_t *signature)
{
    uint32_t attempts = 0, next_nonce = 0, redraw = s->p->l;
    if (progress && progress->attempts) {
        tag_progress(s->space->c_tilde, s, progress);
        if (dl_differs(s->space->c_tilde, progress->tag, sizeof progress->tag))
            return DL_BAD_PROGRESS;
        attempts = progress->attempts, next_nonce = progress->next_nonce, redraw = progress->redraw;
        memcpy(s->space->nonce, progress->nonce, sizeof progress->nonce);
    }
    while (may_try_again(s, attempts++)) {
        enter(s, DL_STAGE_MASK);
        s->space->shake.permutations = s->hash->permutations = 0;
        for (unsigned j = 0; j < redraw; j++)
            s->space->nonce[j] = (uint16_t)next_nonce++;
        commit_and_challenge(s);
        enter(s, DL_STAGE_RESPOND);
        const dl_outcome outcome = dl_stream_response(s);
        if ((outcome == DL_ACCEPT || progress) && !matrix_is_intact(s))
            return DL_BAD_MATRIX;
        if (outcome == DL_ACCEPT)
            dl_write_signature(s, signature);
        count_attempt(s, redraw, outcome);
        enter(s, DL_STAGE_SEED);
        if (outcome == DL_ACCEPT)
            return DL_OK;
        redraw = redraw_after(s, outcome);
        if (progress && may_try_again(s, attempts)) {
            progress->attempts = attempts, progress->next_nonce = next_nonce;
            progress->redraw = redraw;
            memcpy(progress->nonce, s->space->nonce, s->p->l * sizeof *progress->nonce);
            tag_progress(progress->tag, s, progress);
            return DL_UNFINISHED;
        }
    }
    return DL_ATTEMPTS_EXCEEDED;
}

/* The verifier's workspace takes the place of the signer's. It reads mu before it writes there. */
DL_NOINLINE static dl_status verify_or_erase(const dl_streamer *s, uint8_t *signature)
{
    _Static_assert(offsetof(dl_sign_space, mu) + DL_ML_DSA_MU_BYTES <=
                       offsetof(dl_verify_space, hash),
                   "mu lies clear of the hash that takes it");
    if (dl_verify_prepared(s->setup, signature, s->space->mu, NULL) == DL_OK)
        return DL_OK;
    dl_wipe(signature, s->p->signature_bytes);
    return DL_FAULT;
}

DL_NOINLINE static void lay_out(dl_streamer *s, const dl_lowmem_setup *setup,
                                const dl_lowmem_method *method)
{
    *s =
        (dl_streamer){.setup = setup, .method = method, .p = setup->set, .space = setup->workspace};
    if (method->strategy->memory == DL_MEMORY_MINIMAL) {
        dl_minimal_space *space = setup->workspace;
        s->minimal = 1, s->w = &space->w, s->hash = &space->hash, s->hints = space->hints;
    } else {
        dl_low_space *space = setup->workspace;
        s->w = space->w, s->hash = &space->common.shake, s->hints = (uint8_t *)space->w;
    }
    s->seed = setup->seed ? dl_seed_space_of(setup, method) : NULL;
    s->matrix.rho = (s->seed ? s->seed->head : setup->private_key) + DL_KEY_RHO;
    s->matrix.stored = (const dl_stored_matrix *)setup->matrix;
}

dl_status dl_sign_prepared(const dl_lowmem_setup *setup, const dl_lowmem_method *method,
                           dl_lowmem_progress *progress, uint8_t *signature, const uint8_t *rnd)
{
    dl_streamer s;
    lay_out(&s, setup, method);
    if (s.method->counts)
        memset(s.method->counts, 0, sizeof(dl_counts));
    enter(&s, DL_STAGE_SEED);

    dl_status status = open_key(&s);
    if (status == DL_OK) {
        derive_mask_seed(&s, rnd);
        status = run(&s, (progress_record *)progress, signature);
    }
    if (status == DL_OK && s.setup->verify_before_release)
        status = verify_or_erase(&s, signature);
    if (status == DL_OK && progress)
        memset(progress, 0, sizeof *progress);

    dl_wipe(s.space, dl_signing_bytes(s.setup, s.method));
    if (s.seed)
        dl_wipe_deeper_stack();
    else
        dl_wipe_stack();
    return status;
}
