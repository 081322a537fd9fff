/* What the files behind bias.h share. Python does not see it. */
#ifndef DL_HOST_BIAS_PARTS_H
#define DL_HOST_BIAS_PARTS_H

#include "host/bias.h"
#include "sign/signer.h"

/* Defines `name`, which runs `body` as compiled for the vectors of the signer's back end. */
#if defined(DL_X86) && !defined(DL_EMULATE_AVX512)
#define DL_COMPILED_FOR(features, name, body)                                                      \
    __attribute__((flatten, target(features))) static void name(dl_bias *bias,                     \
                                                                const dl_parts *parts)             \
    {                                                                                              \
        body(bias, parts);                                                                         \
    }
#define DL_FOR_EACH_BACKEND(name, body)                                                            \
    DL_COMPILED_FOR("avx2,bmi2,popcnt", body##_avx2, body)                                         \
    DL_COMPILED_FOR("avx512bw,avx512dq,avx512vl,avx512vpopcntdq,bmi2,popcnt", body##_avx512, body) \
    void name(dl_bias *bias, const dl_parts *parts)                                                \
    {                                                                                              \
        const unsigned lanes = parts->signer->kernels->lanes;                                      \
        if (lanes == 8 && __builtin_cpu_supports("avx512vpopcntdq"))                               \
            body##_avx512(bias, parts);                                                            \
        else if (lanes >= 4)                                                                       \
            body##_avx2(bias, parts);                                                              \
        else                                                                                       \
            body(bias, parts);                                                                     \
    }
#else
#define DL_FOR_EACH_BACKEND(name, body)                                                            \
    void name(dl_bias *bias, const dl_parts *parts)                                                \
    {                                                                                              \
        body(bias, parts);                                                                         \
    }
#endif

enum { DL_MOST_COEFFICIENTS = DL_MAX_RANK * DL_N };

typedef union {
    _Alignas(DL_ALIGNMENT) dl_poly polynomial[DL_MAX_RANK];
    int32_t c[DL_MOST_COEFFICIENTS];
} dl_vector;

/* A challenge, and its products with the key. */
typedef struct {
    dl_vector shift[2]; /* c s1, and -c s2 */
    dl_vector ct0;
    dl_challenge c;
} dl_products;

typedef struct {
    const dl_signer *signer;
    uint64_t number;
    dl_vector value[2]; /* z, and u */
    dl_products by;
} dl_parts;

static inline unsigned dl_rank_of(const dl_params *p, unsigned side)
{
    return side ? p->k : p->l;
}

static inline int32_t dl_bound_of(const dl_params *p, unsigned side)
{
    return (side ? p->gamma2 : p->gamma1) - p->beta;
}

static inline int32_t dl_sign_at(const dl_challenge *c, unsigned n)
{
    return c->signs >> n & 1 ? -1 : 1;
}

static inline int64_t dl_inner_product(const int32_t *a, const int32_t *b, unsigned count)
{
    int64_t sum = 0;
    for (unsigned j = 0; j < count; j++)
        sum += (int64_t)a[j] * b[j];
    return sum;
}

static inline void dl_note(int64_t *table, size_t cell, int64_t difference)
{
    table[2 * cell] += difference;
    table[2 * cell + 1] += difference * difference;
}

/* bias.c. The first fills in the products with by->c, and the second adds a signature to all the
 * sums. */
void dl_multiply_key(dl_products *by, const dl_signer *signer);
void dl_add_parts(dl_bias *bias, const dl_parts *parts);

/* bias_decoys.c */
void dl_add_decoys(dl_bias *bias, const dl_parts *parts);
void dl_show_masks(int32_t *y_and_decoy, const dl_bias *bias, const dl_parts *parts);

/* bias_equations.c */
void dl_add_equations(dl_bias *bias, const dl_parts *parts);

#endif
