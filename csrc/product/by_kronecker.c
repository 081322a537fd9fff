/* Products by Kronecker substitution, whose width follows from tau and eta. */
#include "product/operand.h"
#include "product/short.h"
#include "scheme/encoding.h"

static void shape(dl_operand *operand, const dl_params *p)
{
    operand->product_bound = p->tau * (unsigned)operand->bound;
    operand->table_bytes = DL_N / 8 * dl_kronecker_width(operand->product_bound);
}

/* Overwrites `a`. */
static void substitute(dl_limb *out, dl_poly *a, const dl_operand *operand)
{
    dl_narrow((dl_short *)a, a);
    dl_kronecker_pack(out, (dl_short *)a, dl_kronecker_width(operand->product_bound));
}

static void set(void *table, unsigned lane, dl_poly *a, const dl_operand *operand)
{
    (void)lane;
    substitute(table, a, operand);
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    (void)lane;
    dl_limb *c = (dl_limb *)&m->held, *product = c + DL_MOST_LIMBS;
    dl_short *digits = (dl_short *)(product + DL_MOST_LIMBS);
    if (m->holds != operand) {
        dl_expand_challenge(out, m->c, 1);
        substitute(c, out, operand);
        m->holds = operand;
    }
    dl_kronecker_multiply(digits, product, table, c, dl_kronecker_width(operand->product_bound));
    dl_widen(out, digits);
}

const dl_method dl_method_kronecker = {shape, set, dl_load_one_by_one, multiply};
