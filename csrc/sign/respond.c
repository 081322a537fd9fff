/* Steps 18 to 28 in each of their forms, which differ in how soon they stop; and step 33. */
#include "kernels/unfused.h"
#include "scheme/encoding.h"
#include "sign/attempt.h"

/* For the loops below, which stop at the first polynomial that fails. */
static int reached_end(dl_attempt *attempt, unsigned polynomial, unsigned count)
{
    attempt->failed_polynomial = polynomial;
    return polynomial == count;
}

/* ---- z = y + c s1, and u = w0 - c s2 ---- */

static void multiply(dl_loop *loop, const dl_attempt *attempt, const dl_sum *sum, unsigned i)
{
    dl_multiply(&sum->out[i], loop->multiplier, &attempt->signer->secrets, sum->first + i);
}

/* As the standard writes it: the whole vector, and then its norm. */
int dl_sum_by_vector(dl_loop *loop, dl_attempt *attempt, const dl_sum *sum)
{
    unsigned i;
    for (i = 0; i < sum->count; i++)
        multiply(loop, attempt, sum, i);
    for (i = 0; i < sum->count; i++)
        loop->kernels->add(&sum->out[i], &sum->out[i], &sum->base[i]);
    attempt->counts.coefficients += sum->count * DL_N;
    for (i = 0; i < sum->count; i++)
        if (loop->kernels->exceeds(&sum->out[i], sum->bound))
            break;
    return reached_end(attempt, i, sum->count);
}

/* This and the next are Ravi et al.'s early evaluation. */
int dl_sum_by_polynomial(dl_loop *loop, dl_attempt *attempt, const dl_sum *sum)
{
    unsigned i;
    for (i = 0; i < sum->count; i++) {
        multiply(loop, attempt, sum, i);
        loop->kernels->add(&sum->out[i], &sum->out[i], &sum->base[i]);
        attempt->counts.coefficients += DL_N;
        if (loop->kernels->exceeds(&sum->out[i], sum->bound))
            break;
    }
    return reached_end(attempt, i, sum->count);
}

int dl_sum_by_coefficient(dl_loop *loop, dl_attempt *attempt, const dl_sum *sum)
{
    unsigned i;
    for (i = 0; i < sum->count; i++) {
        multiply(loop, attempt, sum, i);
        const unsigned passed =
            loop->kernels->add_until(&sum->out[i], &sum->out[i], &sum->base[i], sum->bound);
        attempt->counts.coefficients += DL_MIN(passed + 1, DL_N);
        if (passed < DL_N)
            break;
    }
    return reached_end(attempt, i, sum->count);
}

int dl_sum_fused(dl_loop *loop, dl_attempt *attempt, const dl_sum *sum)
{
    unsigned i;
    for (i = 0; i < sum->count; i++)
        if (dl_add_product_exceeds(&sum->out[i], &sum->base[i], loop->multiplier,
                                   &attempt->signer->secrets, sum->first + i, sum->bound))
            break;
    attempt->counts.coefficients += dl_polynomials_counted(loop, i, sum->count) * DL_N;
    return reached_end(attempt, i, sum->count);
}

/* ---- c t0, and the hints ---- */

static int row_fails(dl_loop *loop, const dl_attempt *attempt, unsigned row, dl_poly *ct0)
{
    return dl_hints_from_product(loop->kernels, loop->hints + 32 * row, &loop->hint_weight, ct0,
                                 &loop->u[row], attempt->w1 + dl_w1_at(loop->p, row), loop->scratch,
                                 loop->p);
}

int dl_hints_by_vector(dl_loop *loop, dl_attempt *attempt)
{
    dl_poly *ct0 = loop->scratch + 1;
    unsigned row;
    for (row = 0; row < loop->p->k; row++)
        dl_multiply(&ct0[row], loop->multiplier, &attempt->signer->t0, row);
    for (row = 0; row < loop->p->k; row++)
        if (row_fails(loop, attempt, row, &ct0[row]))
            break;
    return reached_end(attempt, row, loop->p->k);
}

int dl_hints_by_row(dl_loop *loop, dl_attempt *attempt)
{
    dl_poly *ct0 = loop->scratch + 1;
    unsigned row;
    for (row = 0; row < loop->p->k; row++) {
        dl_multiply(ct0, loop->multiplier, &attempt->signer->t0, row);
        if (row_fails(loop, attempt, row, ct0))
            break;
    }
    return reached_end(attempt, row, loop->p->k);
}

int dl_hints_fused(dl_loop *loop, dl_attempt *attempt)
{
    const dl_kernels *k = loop->kernels;
    const dl_operand *t0 = &attempt->signer->t0;
    const dl_poly *c_hat = dl_challenge_hat(loop->multiplier, t0);
    unsigned row;
    for (row = 0; row < loop->p->k; row++)
        if (k->product_hints(k, loop->hints + 32 * row, &loop->hint_weight, c_hat,
                             (const dl_poly *)t0->tables + row, &loop->u[row],
                             attempt->w1 + dl_w1_at(loop->p, row), loop->scratch, loop->p))
            break;
    return reached_end(attempt, row, loop->p->k);
}

/* ---- The signature ---- */

void dl_write_challenge(uint8_t *out, const dl_attempt *attempt)
{
    const dl_params *p = attempt->signer->p;
    if (p->generation == DL_ROUND2)
        dl_encode_challenge(out, &attempt->c);
    else
        memcpy(out, attempt->c_tilde, p->c_tilde_bytes);
}

void dl_encode_response(uint8_t *signature, const dl_poly *z, const uint8_t *hints,
                        const dl_params *p, const dl_kernels *kernels)
{
    for (unsigned j = 0; j < p->l; j++)
        kernels->pack(signature + dl_z_at(p, j), &z[j], p->z_bits, p->mask_top);
    dl_encode_hints(signature + dl_hints_at(p), hints, p);
}

void dl_encode_signature(const dl_loop *loop, const dl_attempt *attempt)
{
    const dl_params *p = loop->p;
    uint8_t *signature = attempt->signing->request->signature;
    if (!signature)
        return;
    DL_DECLASSIFY(loop->z, p->l * sizeof *loop->z, DL_PUBLIC_OUTPUT);
    DL_DECLASSIFY(loop->hints, 32 * p->k, DL_PUBLIC_HINTS);
    dl_write_challenge(signature + dl_challenge_at(p), attempt);
    dl_encode_response(signature, loop->z, loop->hints, p, loop->kernels);
}
