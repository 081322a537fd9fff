/* Products with the challenge by shifted additions, in portable C. */
#include "kernels/ref/ref.h"

#define SHIFTED_SUM(word, total)                                                                   \
    for (unsigned j = 0; j < DL_N; j++)                                                            \
        total[j] = start;                                                                          \
    for (unsigned n = 0; n < c->count; n++) {                                                      \
        const word *restrict shifted = table + DL_N - c->position[n];                              \
        if (c->signs >> n & 1) {                                                                   \
            DL_UNROLL(8)                                                                           \
            for (unsigned j = 0; j < DL_N; j++)                                                    \
                total[j] -= shifted[j];                                                            \
        } else {                                                                                   \
            DL_UNROLL(8)                                                                           \
            for (unsigned j = 0; j < DL_N; j++)                                                    \
                total[j] += shifted[j];                                                            \
        }                                                                                          \
    }

void DL_REF(sparse32)(dl_poly *out, const uint32_t table[2 * DL_N], const dl_challenge *c,
                      uint32_t start)
{
    uint32_t *restrict total = (uint32_t *)out->c;
    SHIFTED_SUM(uint32_t, total)
}

void DL_REF(sparse64)(uint64_t out[DL_N], const uint64_t table[2 * DL_N], const dl_challenge *c,
                      uint64_t start)
{
    uint64_t *restrict total = out;
    SHIFTED_SUM(uint64_t, total)
}

void DL_REF(lane32)(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits, int32_t bias)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = (int32_t)((uint32_t)words->c[j] >> shift & ((UINT32_C(1) << bits) - 1)) - bias;
}

void DL_REF(lane64)(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                    int32_t bias)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = (int32_t)(words[j] >> shift & ((UINT32_C(1) << bits) - 1)) - bias;
}
