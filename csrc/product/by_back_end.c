/* Products with s1 and s2 in the form that is quickest on the back end: by additions in 8-bit
 * lanes, or through a 16-bit NTT. */
#include "product/operand.h"

static void shape(dl_operand *operand, const dl_params *p)
{
    (void)p;
    const dl_kernels *kernels = operand->kernels;
    operand->table_bytes = kernels ? kernels->secret_table_bytes : sizeof(dl_byte_table);
}

static void set(void *table, unsigned lane, dl_poly *a, const dl_operand *operand)
{
    (void)lane;
    uint8_t fields[32 * 4 + 8] = {0};
    operand->kernels->pack(fields, a, 4, 7);
    operand->kernels->tabulate_secrets(operand->kernels, table, fields, 1, 4, 7, 1);
    dl_wipe(fields, sizeof fields);
}

static void load(dl_operand *operand, const uint8_t *packed, const dl_params *p)
{
    operand->kernels->tabulate_secrets(operand->kernels, operand->tables, packed, p->l + p->k,
                                       p->eta_bits, (int32_t)p->eta, p->l);
}

static const dl_factor *factor(dl_multiplier *m, const dl_operand *operand)
{
    dl_factor *c = &m->held.factor;
    if (m->holds != operand) {
        c->c = m->c;
        c->eta = (unsigned)operand->bound;
        operand->kernels->prepare_factor(c);
        m->holds = operand;
    }
    return c;
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    (void)lane;
    operand->kernels->secret_product(operand->kernels, out, table, factor(m, operand));
}

int dl_add_product_exceeds(dl_poly *out, const dl_poly *base, dl_multiplier *m,
                           const dl_operand *operand, unsigned index, int32_t bound)
{
    return operand->kernels->add_secret_product(operand->kernels, out, base,
                                                operand->tables + index * operand->table_bytes,
                                                factor(m, operand), bound);
}

const dl_method dl_method_back_end = {shape, set, load, multiply};
