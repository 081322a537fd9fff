/* The signing loop (FIPS 204, Algorithm 7) with A and y streamed. */
#include "kernels/ref/field.h"
#include "lowmem/signing.h"
#include "scheme/binding.h"
#include "scheme/encoding.h"
#include "scheme/generations.h"
#include "sign/policy.h"

static void enter(const dl_streamer *s, dl_stage stage)
{
    if (s->request->entering)
        s->request->entering(s->request->context, stage);
}

/* As in sign/seed.c: FIPS 204 always hashes K, rnd and mu, while round 3 hashes K and mu, or takes
 * rnd as it is. */
DL_NOINLINE static void derive_seeds(const dl_streamer *s)
{
    static const uint8_t zeros[32];
    const dl_lowmem_request *request = s->request;
    const dl_params *p = s->p;
    dl_sign_space *space = s->space;
    dl_shake *shake = &space->shake;
    const uint8_t *key = s->matrix.rho - DL_KEY_RHO;
    dl_stream_message(space->mu, shake, key + DL_KEY_TR, &request->message, p);

    uint8_t binding[DL_DESCRIPTION_BYTES];
    const uint8_t tag = dl_policy_at(request->strategy->nonce)->tag;
    const unsigned binding_bytes = dl_describe(
        binding, p, &(dl_departures){.policy = tag, .order = tag ? request->strategy->order : 0});
    const uint8_t *rnd = request->rnd ? request->rnd : dl_hashes_rnd(p) ? zeros : NULL;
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
    for (unsigned j = 0; j < DL_N; j++)
        dl_row_set(w, j, dl_positive(poly->c[j]));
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

/* Of the row that has just left the NTT domain, and is still in space->poly. */
DL_NOINLINE static void hash_w1(const dl_streamer *s)
{
    const dl_params *p = s->p;
    dl_poly *w = &s->space->poly;
    DL_HIGH_BITS(w, p);
    DL_PACK((uint8_t *)w, w, p->w1_bits);
    dl_shake_absorb(s->hash, (uint8_t *)w, 32 * p->w1_bits);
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
        hash_w1(s);
    }
    dl_shake_finish(s->hash);
    dl_shake_squeeze(s->hash, space->c_tilde, p->c_tilde_bytes);
    DL_DECLASSIFY(space->c_tilde, p->c_tilde_bytes, DL_PUBLIC_CHALLENGE);
    dl_sample_sparse(&space->c, &space->shake, space->c_tilde, p);
}

/* The sponges' totals start at zero with each attempt. */
static void count_attempt(const dl_streamer *s, unsigned redrawn, dl_outcome outcome)
{
    dl_counts *counts = s->request->counts;
    if (!counts)
        return;
    counts->attempts++;
    counts->mask_polynomials += redrawn;
    counts->redrawn[redrawn - 1]++;
    counts->keccak += s->space->shake.permutations + (s->minimal ? s->hash->permutations : 0);
    if (outcome != DL_ACCEPT)
        counts->rejected[outcome - DL_REJECT_Z]++;
}

/* tr takes a whole key generation. Until the loop starts, w has room for its sponge. */
DL_NOINLINE static void hash_seeded_key(const dl_streamer *s)
{
    const dl_key_maker maker = dl_streamer_maker(s);
    dl_hash_seeded_key(&maker, s->minimal ? s->hash : (dl_shake *)s->w);
}

/* A tag of the progress under the mask seed. Under nonce reuse, nonces that came from another
 * signature could put one polynomial of y into two signatures, which gives the key away. No mask
 * is drawn from an input of this length. */
DL_NOINLINE static void tag_progress(uint8_t *tag, const dl_streamer *s,
                                     const dl_lowmem_progress *progress)
{
    dl_sign_space *space = s->space;
    dl_shake_start(&space->shake, DL_RATE_256);
    dl_shake_absorb(&space->shake, space->mask_seed, s->p->mu_bytes);
    dl_shake_absorb(&space->shake, space->mu, s->p->mu_bytes);
    dl_shake_absorb(&space->shake, (const uint8_t *)progress, offsetof(dl_lowmem_progress, tag));
    dl_shake_finish(&space->shake);
    dl_shake_squeeze(&space->shake, tag, sizeof progress->tag);
    DL_DECLASSIFY(tag, sizeof progress->tag, DL_PUBLIC_OUTPUT);
}

DL_NOINLINE static unsigned redraw_after(const dl_streamer *s, dl_outcome outcome)
{
    const dl_strategy *strategy = s->request->strategy;
    const dl_rejection rejection = {s->p->l, strategy->order == DL_ORDER_Z, outcome,
                                    s->failed_polynomial};
    return dl_policy_at(strategy->nonce)->redraw(&rejection);
}

/* Under nonce reuse the kept polynomials are drawn again from their old nonces (Sprenkels and
 * Westerbaan, section 3.1). */
DL_NOINLINE static dl_status run(dl_streamer *s, const dl_lowmem_options *options)
{
    const dl_strategy *strategy = s->request->strategy;
    dl_lowmem_progress *const progress = options->progress;
    const unsigned l = s->p->l;
    enter(s, DL_STAGE_SEED);
    if (s->seed)
        dl_expand_seed(s->seed->head, s->seed->rho_prime, options->seed, s->p, &s->space->shake);
    if (!dl_matrix_matches(&s->matrix, s->p))
        return DL_BAD_KEY;
    if (s->seed && !s->request->message.is_mu)
        hash_seeded_key(s);
    derive_seeds(s);

    uint32_t attempts = 0, next_nonce = 0, redraw = l;
    if (progress && progress->attempts) {
        tag_progress(s->space->c_tilde, s, progress);
        if (dl_differs(s->space->c_tilde, progress->tag, sizeof progress->tag))
            return DL_BAD_PARAMETERS;
        attempts = progress->attempts, next_nonce = progress->next_nonce, redraw = progress->redraw;
        memcpy(s->space->nonce, progress->nonce, sizeof progress->nonce);
    }
    while (++attempts * l <= DL_MASK_NONCES) {
        enter(s, DL_STAGE_MASK);
        s->space->shake.permutations = s->hash->permutations = 0;
        for (unsigned j = 0; j < redraw; j++)
            s->space->nonce[j] = (uint16_t)next_nonce++;
        commit_and_challenge(s);
        enter(s, DL_STAGE_RESPOND);
        const dl_outcome outcome = dl_stream_response(s);
        count_attempt(s, redraw, outcome);
        enter(s, DL_STAGE_SEED);
        if (outcome == DL_ACCEPT)
            return DL_OK;
        if (strategy->max_attempts && attempts >= strategy->max_attempts)
            break;
        redraw = redraw_after(s, outcome);
        if (progress && attempts - progress->attempts >= options->attempts) {
            progress->attempts = attempts, progress->next_nonce = next_nonce;
            progress->redraw = redraw;
            memcpy(progress->nonce, s->space->nonce, l * sizeof *progress->nonce);
            tag_progress(progress->tag, s, progress);
            return DL_UNFINISHED;
        }
    }
    return DL_ATTEMPTS_EXCEEDED;
}

static int can_sign(const dl_params *p, const dl_strategy *strategy)
{
    return dl_can_stream(p) && !strategy->edge_weights && dl_policy_at(strategy->nonce) &&
           strategy->order <= DL_ORDER_R0 &&
           (strategy->memory == DL_MEMORY_LOW || strategy->memory == DL_MEMORY_MINIMAL) &&
           strategy->product != DL_PRODUCT_PSPM32 && strategy->product != DL_PRODUCT_PSPM64 &&
           strategy->product != DL_PRODUCT_PSPM_NTT;
}

dl_status dl_lowmem_sign_with(const dl_lowmem_request *request, const dl_lowmem_options *options,
                              void *workspace)
{
    static const dl_lowmem_options none;
    const dl_params *p = request->params;
    options = options ? options : &none;
    if (!can_sign(p, request->strategy) || !options->seed == !request->private_key)
        return DL_BAD_PARAMETERS;
    if (request->counts)
        memset(request->counts, 0, sizeof *request->counts);

    dl_streamer s = {.request = request, .p = p, .space = workspace};
    if (request->strategy->memory == DL_MEMORY_MINIMAL) {
        dl_minimal_space *space = workspace;
        s.minimal = 1, s.w = &space->w, s.hash = &space->hash, s.hints = space->hints;
    } else {
        dl_low_space *space = workspace;
        s.w = space->w, s.hash = &space->common.shake, s.hints = (uint8_t *)space->w;
    }
    size_t bytes = s.minimal ? DL_LOWMEM_MINIMAL_SIGN_BYTES(p->k) : DL_LOWMEM_SIGN_BYTES(p->k);
    if (options->seed) {
        s.seed = (dl_seed_space *)((uint8_t *)workspace + bytes);
        bytes += DL_LOWMEM_SEED_BYTES;
    }
    s.matrix.rho = (s.seed ? s.seed->head : request->private_key) + DL_KEY_RHO;
    s.matrix.stored = (const dl_stored_matrix *)options->matrix;

    const dl_status status = run(&s, options);
    if (options->progress && status == DL_OK)
        memset(options->progress, 0, sizeof *options->progress);
    dl_wipe(workspace, bytes);
    if (s.seed)
        dl_wipe_deeper_stack();
    else
        dl_wipe_stack();
    return status;
}

dl_status dl_lowmem_sign(const dl_lowmem_request *request, void *workspace)
{
    return dl_lowmem_sign_with(request, NULL, workspace);
}
