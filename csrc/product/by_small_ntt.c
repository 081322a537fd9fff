/* Products through a 16-bit NTT, whose prime follows from tau and eta. */
#include "product/operand.h"
#include "product/short.h"
#include "scheme/encoding.h"

static void shape(dl_operand *operand, const dl_params *p)
{
    operand->product_bound = p->tau * (unsigned)operand->bound;
    operand->table_bytes = DL_N * sizeof(dl_short);
}

static void set(void *table, unsigned lane, dl_poly *a, const dl_operand *operand)
{
    (void)lane;
    dl_narrow(table, a);
    dl_small_ntt(table, dl_small_field_for(operand->product_bound));
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    (void)lane;
    const dl_small_field *field = dl_small_field_for(operand->product_bound);
    dl_short *c_hat = (dl_short *)&m->held, *product = c_hat + DL_N;
    if (m->holds != operand) {
        dl_expand_challenge(out, m->c, 1);
        dl_narrow(c_hat, out);
        dl_small_ntt_of_challenge(c_hat, field);
        m->holds = operand;
    }
    dl_small_ntt_multiply(product, table, c_hat, field);
    dl_widen(out, product);
}

const dl_method dl_method_small_ntt = {shape, set, dl_load_one_by_one, multiply};
