/* Parallel small polynomial multiplication (Zheng et al., Algorithm 4).
 *
 * Several polynomials share the words of one table, each in a lane that holds U + a. A nonzero
 * coefficient of c adds the shifted table, or its complement gamma - v, so a lane ends in
 * [0, 2 tau U] and never carries into the next. One pass gives the products of all its lanes. */
#include "product/operand.h"

static unsigned word_bits(const dl_operand *operand)
{
    return operand->method == DL_PRODUCT_PSPM64 ? 64 : 32;
}

static void shape(dl_operand *operand, const dl_params *p)
{
    operand->lane_bits = dl_bit_length(2 * p->tau * (uint32_t)operand->bound);
    operand->per_table = word_bits(operand) / operand->lane_bits;
    operand->table_bytes = 2 * DL_N * word_bits(operand) / 8;
}

#define SET_LANE(word)                                                                             \
    for (unsigned j = 0; j < DL_N; j++) {                                                          \
        ((word *)table)[j] |= (word)(bound - a->c[j]) << shift;                                    \
        ((word *)table)[DL_N + j] |= (word)(bound + a->c[j]) << shift;                             \
    }

static void set(void *restrict table, unsigned lane, dl_poly *a, const dl_operand *operand)
{
    const unsigned shift = lane * operand->lane_bits;
    const int32_t bound = operand->bound;
    if (lane == 0)
        memset(table, 0, operand->table_bytes);
    if (word_bits(operand) == 64)
        SET_LANE(uint64_t)
    else
        SET_LANE(uint32_t)
}

/* The gamma of each negative coefficient, added once at the start. */
static uint64_t complements(const dl_operand *operand, const dl_challenge *c)
{
    uint64_t gamma = 0, negatives = 0;
    for (unsigned lane = 0; lane < operand->per_table; lane++)
        gamma |= (uint64_t)(2 * operand->bound) << lane * operand->lane_bits;
    for (unsigned n = 0; n < c->count; n++)
        negatives += c->signs >> n & 1;
    return negatives * gamma;
}

static void multiply(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand)
{
    const dl_kernels *kernels = operand->kernels;
    const int wide = word_bits(operand) == 64;
    if (m->holds != table) {
        const uint64_t start = complements(operand, m->c);
        if (wide)
            kernels->sparse64(m->held.words64, table, m->c, start);
        else
            kernels->sparse32(&m->held.words32, table, m->c, (uint32_t)start);
        m->holds = table;
        m->work.table_passes++;
    }
    const unsigned bits = operand->lane_bits;
    const int32_t bias = (int32_t)m->c->count * operand->bound;
    if (wide)
        kernels->lane64(out, m->held.words64, lane * bits, bits, bias);
    else
        kernels->lane32(out, &m->held.words32, lane * bits, bits, bias);
}

const dl_method dl_method_pspm = {shape, set, dl_load_one_by_one, multiply};
