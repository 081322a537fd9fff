/* Products with s1 and s2 through the 16-bit NTT of the back ends that have one. */
#include "product/operand.h"

static void shape(dl_operand *operand, const dl_params *p)
{
    (void)p;
    operand->table_bytes = sizeof(dl_poly16);
}

static void set(void *table, unsigned lane, dl_poly *a, const dl_operand *operand,
                const dl_kernels *kernels)
{
    (void)lane, (void)operand;
    uint8_t fields[32 * 4 + 8] = {0};
    kernels->pack(fields, a, 4, 7);
    kernels->ntt16(table, fields, 1, 4, 7, 1);
    dl_wipe(fields, sizeof fields);
}

static int add_product(dl_poly *out, const dl_poly *base, dl_multiplier *m, const void *table,
                       int32_t bound)
{
    if (m->holds != &dl_method_ntt16) {
        m->kernels->challenge16(m->held.c_hat16, m->c);
        m->holds = &dl_method_ntt16;
    }
    return m->kernels->add_product16(out, base, table, m->held.c_hat16, bound);
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    (void)lane, (void)operand;
    memset(out, 0, sizeof *out);
    add_product(out, out, m, table, 1);
}

int dl_add_product_exceeds(dl_poly *out, const dl_poly *base, dl_multiplier *m,
                           const dl_operand *operand, unsigned index, int32_t bound)
{
    const int exceeds = add_product(out, base, m, (dl_poly16 *)operand->tables + index, bound);
    return (int)dl_declassified((uint32_t)exceeds, DL_PUBLIC_VERDICT);
}

const dl_method dl_method_ntt16 = {shape, set, multiply};
