/* Stage 4: the four checks, and the signature. */
#include "scheme/encoding.h"
#include "sign/attempt.h"

/* The z check or the r0 check: out = base + c * secrets[first ...] must stay below the bound. */
typedef struct {
    dl_poly *out;
    const dl_poly *base;
    unsigned first, count;
    int32_t bound;
    dl_outcome failure;
} norm_check;

/* Each of these returns the first polynomial that fails, or check->count. */

static unsigned by_vector(dl_loop *loop, dl_attempt *attempt, const norm_check *check)
{
    unsigned i;
    for (i = 0; i < check->count; i++)
        dl_multiply(&check->out[i], loop->multiplier, &attempt->signer->secrets, check->first + i);
    for (i = 0; i < check->count; i++)
        loop->kernels->add(&check->out[i], &check->out[i], &check->base[i]);
    attempt->counts.coefficients += check->count * DL_N;
    for (i = 0; i < check->count && !loop->kernels->exceeds(&check->out[i], check->bound);)
        i++;
    return i;
}

/* Forms polynomial i. Returns 256 if it passes, or else less: with `singly`, the place of
 * the first coefficient that fails. */
static unsigned form_and_check(dl_loop *loop, const dl_operand *secrets, const norm_check *check,
                               unsigned i, int singly)
{
    const dl_kernels *kernels = loop->kernels;
    dl_poly *out = &check->out[i];
    const dl_poly *base = &check->base[i];
    if (secrets->method == DL_PRODUCT_NTT16 && !singly)
        return dl_add_product_exceeds(out, base, loop->multiplier, secrets, check->first + i,
                                      check->bound)
                   ? 0
                   : DL_N;
    dl_multiply(out, loop->multiplier, secrets, check->first + i);
    if (singly || secrets->method == DL_PRODUCT_AUTO)
        return kernels->add_until(out, out, base, check->bound);
    kernels->add(out, out, base);
    return kernels->exceeds(out, check->bound) ? 0 : DL_N;
}

/* Ravi et al.'s early evaluation. */
static unsigned by_polynomial(dl_loop *loop, dl_attempt *attempt, const norm_check *check)
{
    const int singly = loop->strategy->early_exit == DL_EXIT_COEFFICIENT;
    for (unsigned i = 0; i < check->count; i++) {
        const unsigned passed = form_and_check(loop, &attempt->signer->secrets, check, i, singly);
        attempt->counts.coefficients += singly ? DL_MIN(passed + 1, DL_N) : DL_N;
        if (passed < DL_N)
            return i;
    }
    return check->count;
}

/* `auto` always exits early, but reports the products that the strategy would take by NTT. */
static void count_as_ntt(const dl_loop *loop, dl_attempt *attempt, unsigned done, unsigned count)
{
    const unsigned products = loop->strategy->early_exit == DL_EXIT_VECTOR ? count : done;
    attempt->counts.products += products;
    attempt->counts.pointwise += products;
    attempt->counts.inverse_ntt += products;
}

static dl_outcome run_norm_check(dl_loop *loop, dl_attempt *attempt, const norm_check *check)
{
    const unsigned early_exit = loop->strategy->early_exit;
    unsigned failed;
    if (loop->strategy->product == DL_PRODUCT_AUTO) {
        failed = by_polynomial(loop, attempt, check);
        const unsigned done = DL_MIN(failed + 1, check->count);
        count_as_ntt(loop, attempt, done, check->count);
        if (early_exit == DL_EXIT_VECTOR)
            attempt->counts.coefficients += (check->count - done) * DL_N;
    } else if (early_exit == DL_EXIT_VECTOR) {
        failed = by_vector(loop, attempt, check);
    } else {
        failed = by_polynomial(loop, attempt, check);
    }
    attempt->failed_polynomial = failed;
    return failed < check->count ? check->failure : DL_ACCEPT;
}

/* Makes a row's hints, and adds to their weight. Returns 0 if the row fails the ct0 check. */
static int hint_row(dl_loop *loop, const dl_attempt *attempt, unsigned row, unsigned *weight)
{
    const dl_params *p = loop->p;
    const dl_kernels *kernels = loop->kernels;
    const dl_operand *t0 = &attempt->signer->t0;
    const uint8_t *w1 = attempt->w1 + dl_w1_at(p, row);
    uint8_t *hint = loop->hints + 32 * row;
    if (attempt->signer->split) {
        const int exceeds =
            kernels->product_hints(hint, weight, dl_challenge_hat(loop->multiplier, t0),
                                   (const dl_poly *)t0->tables + row, &loop->u[row], w1, p);
        return !dl_declassified((uint32_t)exceeds, DL_PUBLIC_VERDICT);
    }
    const int early = dl_exits_early(loop->strategy);
    dl_poly *e = &loop->ct0[early ? 0 : row];
    if (early)
        dl_multiply(e, loop->multiplier, t0, row);
    if (kernels->exceeds(e, p->gamma2))
        return 0;
    kernels->add(e, e, &loop->u[row]);
    kernels->unpack(loop->temporary, w1, p->w1_bits, 0);
    *weight += kernels->make_hint(hint, e, loop->temporary, p);
    return 1;
}

/* The ct0 check and the hint check. Leaves the hints in loop->hints. */
static dl_outcome check_hints(dl_loop *loop, dl_attempt *attempt)
{
    const dl_params *p = loop->p;
    unsigned row, weight = 0;
    for (row = 0; !dl_exits_early(loop->strategy) && row < p->k; row++)
        dl_multiply(&loop->ct0[row], loop->multiplier, &attempt->signer->t0, row);
    for (row = 0; row < p->k && hint_row(loop, attempt, row, &weight);)
        row++;
    if (loop->strategy->product == DL_PRODUCT_AUTO)
        count_as_ntt(loop, attempt, DL_MIN(row + 1, p->k), p->k);
    if (row < p->k)
        return DL_REJECT_CT0;
    return dl_declassified(weight > p->omega, DL_PUBLIC_VERDICT) ? DL_REJECT_HINT : DL_ACCEPT;
}

static void encode(const dl_loop *loop, const dl_attempt *attempt, uint8_t *signature)
{
    const dl_params *p = loop->p;
    DL_DECLASSIFY(loop->z, p->l * sizeof *loop->z, DL_PUBLIC_OUTPUT);
    DL_DECLASSIFY(loop->hints, 32 * p->k, DL_PUBLIC_HINTS);
    if (p->generation == DL_ROUND2)
        dl_encode_challenge(signature + dl_challenge_at(p), &attempt->c);
    else
        memcpy(signature + dl_challenge_at(p), attempt->c_tilde, p->c_tilde_bytes);
    for (unsigned j = 0; j < p->l; j++)
        loop->kernels->pack(signature + dl_z_at(p, j), &loop->z[j], p->z_bits, p->mask_top);
    dl_encode_hints(signature + dl_hints_at(p), loop->hints, p);
}

void dl_stage_respond(dl_loop *loop, dl_attempt *attempt, uint8_t *signature)
{
    const dl_params *p = loop->p;
    const dl_strategy *strategy = loop->strategy;
    const int automatic = strategy->product == DL_PRODUCT_AUTO;
    const norm_check z = {loop->z, attempt->y, 0, p->l, p->gamma1 - p->beta, DL_REJECT_Z};
    const norm_check r0 = {loop->u, attempt->w0,         attempt->signer->s2_first,
                           p->k,    p->gamma2 - p->beta, DL_REJECT_R0};

    dl_counts unread = {0};
    dl_multiplier_start(loop->multiplier, &attempt->c, loop->kernels,
                        automatic ? &unread : &attempt->counts);
    attempt->counts.ntt += (uint32_t)automatic; /* of c */

    /* r0 fails more often. With fresh masks the order decides only which failure is named. */
    const int free_order = automatic && strategy->nonce == DL_NONCE_FRESH && !loop->watched;
    const int r0_first = free_order || strategy->order == DL_ORDER_R0;
    attempt->outcome = run_norm_check(loop, attempt, r0_first ? &r0 : &z);
    if (attempt->outcome == DL_ACCEPT)
        attempt->outcome = run_norm_check(loop, attempt, r0_first ? &z : &r0);
    if (attempt->outcome == DL_ACCEPT)
        attempt->outcome = check_hints(loop, attempt);
    if (attempt->outcome == DL_ACCEPT && signature)
        encode(loop, attempt, signature);
}
