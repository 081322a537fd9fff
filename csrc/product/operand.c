#include "product/operand.h"

static const dl_method *const methods[] = {
    [DL_PRODUCT_NTT] = &dl_method_ntt,
    [DL_PRODUCT_PSPM32] = &dl_method_pspm,
    [DL_PRODUCT_PSPM64] = &dl_method_pspm,
    [DL_PRODUCT_SCHOOLBOOK] = &dl_method_schoolbook,
    [DL_PRODUCT_SMALL_NTT] = &dl_method_small_ntt,
    [DL_PRODUCT_KRONECKER] = &dl_method_kronecker,
    [DL_PRODUCT_AUTO] = &dl_method_back_end,
    [DL_PRODUCT_PSPM_NTT] = &dl_method_pspm,
};

unsigned dl_method_for_t(unsigned product)
{
    if (product == DL_PRODUCT_SMALL_NTT || product == DL_PRODUCT_KRONECKER)
        return DL_PRODUCT_SCHOOLBOOK;
    return product == DL_PRODUCT_AUTO || product == DL_PRODUCT_PSPM_NTT ? DL_PRODUCT_NTT : product;
}

void dl_operand_init(dl_operand *operand, unsigned method, const dl_strategy *strategy,
                     const dl_params *p, int32_t bound, const dl_kernels *kernels)
{
    *operand = (dl_operand){.kernels = kernels,
                            .method = method,
                            .bound = bound,
                            .packed = strategy->packed,
                            .tailored = strategy->reduction == DL_REDUCTION_TAILORED,
                            .per_table = 1};
    methods[method]->shape(operand, p);
}

size_t dl_operand_place(dl_operand *operand, dl_arena *arena, unsigned count)
{
    const size_t bytes =
        (count + operand->per_table - 1) / operand->per_table * operand->table_bytes;
    operand->tables = dl_take(arena, bytes);
    return bytes;
}

static uint8_t *table_of(const dl_operand *operand, unsigned index)
{
    return operand->tables + index / operand->per_table * operand->table_bytes;
}

void dl_operand_set(dl_operand *operand, unsigned index, dl_poly *a)
{
    methods[operand->method]->set(table_of(operand, index), index % operand->per_table, a, operand);
}

void dl_operand_load_secrets(dl_operand *secrets, const uint8_t *packed, const dl_params *p)
{
    methods[secrets->method]->load_secrets(secrets, packed, p);
}

void dl_load_one_by_one(dl_operand *secrets, const uint8_t *packed, const dl_params *p)
{
    const int32_t eta = (int32_t)p->eta;
    const unsigned s2_first = dl_s2_first(secrets, p);
    _Alignas(DL_ALIGNMENT) dl_poly a;
    for (unsigned n = 0; n < p->l + p->k; n++, packed += 32 * p->eta_bits) {
        const int is_s1 = n < p->l;
        secrets->kernels->unpack(&a, packed, p->eta_bits, is_s1 ? eta : -eta);
        dl_operand_set(secrets, is_s1 ? n : s2_first + n - p->l, &a);
    }
    dl_wipe(&a, sizeof a);
}

void dl_multiply(dl_poly *out, dl_multiplier *m, const dl_operand *operand, unsigned index)
{
    m->work.products++;
    methods[operand->method]->multiply(out, m, table_of(operand, index), index % operand->per_table,
                                       operand);
}
