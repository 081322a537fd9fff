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

void DL_REF(tabulate8)(dl_byte_table *restrict table, const dl_poly *a)
{
    for (unsigned j = 0; j < DL_N; j++) {
        table->bytes[DL_N + j] = (int8_t)a->c[j];
        table->bytes[j] = table->bytes[2 * DL_N + j] = (int8_t)-a->c[j];
    }
}

/* A vector type makes compilers add many bytes at once: in a word, if there is no vector unit. */
#if defined(__SSE2__) || defined(__ARM_NEON)
typedef uint8_t some_bytes __attribute__((vector_size(16), aligned(1), may_alias));
#else
typedef uint8_t some_bytes __attribute__((vector_size(sizeof(size_t)), aligned(1), may_alias));
#endif

static void add_bytes(int8_t *restrict total, const int8_t *restrict term)
{
    for (unsigned j = 0; j < DL_N; j += sizeof(some_bytes))
        *(some_bytes *)(total + j) += *(const some_bytes *)(term + j);
}

void DL_REF(sparse8)(dl_poly *out, const dl_byte_table *table, const dl_challenge *c, unsigned eta)
{
    const unsigned run = INT8_MAX / eta; /* terms that fit a byte */
    int8_t partial[DL_N];
    memset(out, 0, sizeof *out);
    for (unsigned first = 0; first < c->count; first += run) {
        memset(partial, 0, sizeof partial);
        for (unsigned n = first; n < DL_MIN(first + run, c->count); n++)
            add_bytes(partial, table->bytes + DL_N * (1 + (c->signs >> n & 1)) - c->position[n]);
        for (unsigned j = 0; j < DL_N; j++)
            out->c[j] += partial[j];
    }
    dl_wipe(partial, sizeof partial);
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
