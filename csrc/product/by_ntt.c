/* Products through the NTT modulo q. They are exact: |c a| <= 64 * 2^14 < 0.249 q. */
#include "product/operand.h"
#include "scheme/encoding.h"

static void shape(dl_operand *operand, const dl_params *p)
{
    (void)p;
    operand->table_bytes = operand->packed ? DL_PACKED_BYTES : sizeof(dl_poly);
}

static dl_first_layer first_layer(const dl_operand *operand, int32_t bound)
{
    return !operand->tailored ? DL_FIRST_FULL : bound <= 8 ? DL_FIRST_LAZY : DL_FIRST_TAILORED;
}

static void set(void *table, unsigned lane, dl_poly *a, const dl_operand *operand)
{
    (void)lane;
    const dl_kernels *kernels = operand->kernels;
    kernels->ntt(operand->packed ? a : table, a, first_layer(operand, operand->bound));
    if (operand->packed) {
        kernels->freeze(a);
        kernels->pack(table, a, DL_PACKED_BITS, 0);
    }
}

const dl_poly *dl_challenge_hat(dl_multiplier *m, const dl_operand *operand)
{
    dl_poly *c_hat = &m->held.c_hat;
    if (m->holds != m->c) {
        dl_expand_challenge(c_hat, m->c, 1);
        operand->kernels->ntt(c_hat, c_hat, first_layer(operand, 1));
        m->holds = m->c;
        m->work.ntt++;
    }
    return c_hat;
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    (void)lane;
    const dl_poly *c_hat = dl_challenge_hat(m, operand);
    if (operand->packed)
        operand->kernels->unpack(out, table, DL_PACKED_BITS, 0);
    /* At most 16 q * 11 q / 2^32 + q/2 < 2^23, and on vectors (54 q)^2 / 2^32 + 8.1 q < 2.5e8. */
    operand->kernels->dot(out, operand->packed ? out : table, c_hat, 1);
    operand->kernels->inverse_ntt(out);
    m->work.pointwise++;
    m->work.inverse_ntt++;
}

const dl_method dl_method_ntt = {shape, set, dl_load_one_by_one, multiply};
