/* The signing loop (FIPS 204, Algorithm 7) with A and y streamed. */
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"
#include "lowmem/signing.h"
#include "scheme/binding.h"
#include "scheme/encoding.h"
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
    dl_stream_message(space->mu, shake, request->private_key + DL_KEY_TR, &request->message, p);

    uint8_t binding[DL_DESCRIPTION_BYTES];
    const uint8_t tag = dl_policy_at(request->strategy->nonce)->tag;
    const unsigned binding_bytes = dl_describe(
        binding, p, &(dl_departures){.policy = tag, .order = tag ? request->strategy->order : 0});
    const uint8_t *rnd = request->rnd ? request->rnd : p->generation == DL_FIPS204 ? zeros : NULL;
    if (rnd && p->generation != DL_FIPS204 && !binding_bytes) {
        memcpy(space->mask_seed, rnd, p->rnd_bytes);
        return;
    }
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, request->private_key + DL_KEY_K, 32);
    dl_shake_absorb(shake, rnd, rnd ? p->rnd_bytes : 0);
    dl_shake_absorb(shake, space->mu, p->mu_bytes);
    dl_shake_absorb(shake, binding, binding_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, space->mask_seed, sizeof space->mask_seed);
}

void dl_open_mask(dl_streamer *s, unsigned j)
{
    dl_sign_space *space = s->space;
    dl_shake_stream(&space->shake, DL_RATE_256, space->mask_seed, sizeof space->mask_seed,
                    space->nonce[j]);
}

void dl_next_mask_group(dl_streamer *s, int32_t y[8])
{
    uint8_t bytes[24];
    dl_shake_squeeze(&s->space->shake, bytes, s->p->z_bits);
    dl_get_group(y, bytes, s->p->z_bits, s->p->mask_top);
}

/* `rows` rows of A NTT(y) from `first` on, into s->w, a column at a time. */
static void multiply_rows(dl_streamer *s, unsigned first, unsigned rows)
{
    dl_poly *y = &s->space->poly;
    const uint8_t *rho = s->request->private_key + DL_KEY_RHO;
    s->holds_c = 0;
    for (unsigned j = 0; j < s->p->l; j++) {
        dl_open_mask(s, j);
        for (unsigned group = 0; group < DL_GROUPS; group++)
            dl_next_mask_group(s, y->c + 8 * group);
        dl_ref_ntt(y, y, DL_FIRST_FULL);
        for (unsigned n = 0; n < rows; n++)
            dl_add_matrix_term(&s->w[n], &s->space->shake, rho, first + n, j, y);
    }
    DL_COUNT(s, ntt, s->p->l);
    DL_COUNT(s, pointwise, rows * s->p->l);
}

static void leave_ntt_domain(dl_streamer *s, dl_row *w)
{
    dl_poly *poly = &s->space->poly;
    dl_finish_row(poly, w);
    for (unsigned j = 0; j < DL_N; j++)
        dl_row_set(w, j, dl_positive(poly->c[j]));
    DL_COUNT(s, inverse_ntt, 1);
}

void dl_recompute_row(dl_streamer *s, unsigned row)
{
    multiply_rows(s, row, 1);
    leave_ntt_domain(s, s->w);
}

DL_NOINLINE static void hash_w1(const dl_streamer *s, const dl_row *w)
{
    const dl_params *p = s->p;
    for (unsigned start = 0; start < DL_N; start += 8) {
        int32_t w1[8], w0;
        uint8_t packed[8];
        for (unsigned j = 0; j < 8; j++)
            w1[j] = dl_decompose(&w0, dl_row_get(w, start + j), p);
        dl_put_group(packed, w1, p->w1_bits, 0);
        dl_shake_absorb(s->hash, packed, p->w1_bits);
    }
}

/* Computes w, and c from it. Keeping all of w frees the one sponge for the hash. */
DL_NOINLINE static void commit_and_challenge(dl_streamer *s)
{
    const dl_params *p = s->p;
    dl_sign_space *space = s->space;
    if (!s->minimal) {
        enter(s, DL_STAGE_COMMIT);
        multiply_rows(s, 0, p->k);
    }
    dl_shake_start(s->hash, DL_RATE_256);
    dl_shake_absorb(s->hash, space->mu, p->mu_bytes);
    for (unsigned row = 0; row < p->k; row++) {
        dl_row *w = s->minimal ? s->w : &s->w[row];
        enter(s, DL_STAGE_COMMIT);
        if (s->minimal)
            multiply_rows(s, row, 1);
        leave_ntt_domain(s, w);
        enter(s, DL_STAGE_CHALLENGE);
        hash_w1(s, w);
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

/* Under nonce reuse the kept polynomials are drawn again from their old nonces (Sprenkels and
 * Westerbaan, section 3.1). */
DL_NOINLINE static dl_status run(dl_streamer *s)
{
    const dl_strategy *strategy = s->request->strategy;
    const unsigned l = s->p->l;
    enter(s, DL_STAGE_SEED);
    derive_seeds(s);

    unsigned next_nonce = 0, redraw = l;
    for (uint32_t attempts = 1; attempts * l <= DL_MASK_NONCES; attempts++) {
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
        if (attempts == strategy->max_attempts)
            break;
        redraw = dl_policy_at(strategy->nonce)
                     ->redraw(&(dl_rejection){l, strategy->order == DL_ORDER_Z, outcome,
                                              s->failed_polynomial});
    }
    return DL_ATTEMPTS_EXCEEDED;
}

static int can_sign(const dl_params *p, const dl_strategy *strategy)
{
    return dl_can_stream(p) && !strategy->edge_weights && dl_policy_at(strategy->nonce) &&
           strategy->order <= DL_ORDER_R0 &&
           (strategy->memory == DL_MEMORY_LOW || strategy->memory == DL_MEMORY_MINIMAL) &&
           strategy->product != DL_PRODUCT_PSPM32 && strategy->product != DL_PRODUCT_PSPM64;
}

dl_status dl_lowmem_sign(const dl_lowmem_request *request, void *workspace)
{
    const dl_params *p = request->params;
    if (!can_sign(p, request->strategy))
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
    const dl_status status = run(&s);
    dl_wipe(workspace, s.minimal ? DL_LOWMEM_MINIMAL_SIGN_BYTES(p->k) : DL_LOWMEM_SIGN_BYTES(p->k));
    dl_wipe_stack();
    return status;
}
