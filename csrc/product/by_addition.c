/* Sparse schoolbook products: tau shifted additions, in 32-bit or in 8-bit lanes. Since
 * X^256 = -1, a shift of a is a window into (-a, a). */
#include "product/operand.h"

static void shape_words(dl_operand *operand, const dl_params *p)
{
    (void)p;
    operand->table_bytes = 2 * sizeof(dl_poly);
}

static void set_words(void *table, unsigned lane, dl_poly *a, const dl_operand *operand,
                      const dl_kernels *kernels)
{
    (void)lane, (void)operand, (void)kernels;
    int32_t *restrict words = table;
    for (unsigned j = 0; j < DL_N; j++) {
        words[j] = -a->c[j];
        words[DL_N + j] = a->c[j];
    }
}

static void multiply_words(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                           const dl_operand *operand)
{
    (void)lane, (void)operand;
    m->kernels->sparse32(out, table, m->c, 0);
}

const dl_method dl_method_schoolbook = {shape_words, set_words, multiply_words};

static void shape_bytes(dl_operand *operand, const dl_params *p)
{
    (void)p;
    operand->table_bytes = sizeof(dl_byte_table);
}

static void set_bytes(void *restrict table, unsigned lane, dl_poly *a, const dl_operand *operand,
                      const dl_kernels *kernels)
{
    (void)lane, (void)operand;
    kernels->tabulate8(table, a);
}

static void multiply_bytes(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                           const dl_operand *operand)
{
    (void)lane;
    m->kernels->sparse8(out, table, m->c, (unsigned)operand->bound);
}

const dl_method dl_method_bytes = {shape_bytes, set_bytes, multiply_bytes};
