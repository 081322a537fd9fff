/* Sparse schoolbook products: tau shifted additions. Since
 * X^256 = -1, a shift of a is a window into (-a, a). */
#include "product/operand.h"

static void shape(dl_operand *operand, const dl_params *p)
{
    (void)p;
    operand->table_bytes = 2 * sizeof(dl_poly);
}

static void set(void *table, unsigned lane, dl_poly *a, const dl_operand *operand)
{
    (void)lane, (void)operand;
    int32_t *restrict words = table;
    for (unsigned j = 0; j < DL_N; j++) {
        words[j] = -a->c[j];
        words[DL_N + j] = a->c[j];
    }
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    (void)lane;
    operand->kernels->sparse32(out, table, m->c, 0);
}

const dl_method dl_method_schoolbook = {shape, set, dl_load_one_by_one, multiply};
