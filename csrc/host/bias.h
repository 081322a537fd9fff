/* Sums over signatures whose key is known, from which Python tests for bias and estimates the key.
 * All of this branches on secrets and wipes nothing, so it is for test keys only.
 *
 * A signature has two sides: z = y + c s1, and u = w0 - c s2. On either, the value is the mask plus
 * the shift. Every table merges by addition. A last axis of 2 holds the sum of a number that is
 * symmetric about 0 for a sound signer, and the sum of its squares. n is a side's polynomials.
 *
 * What is `pending` starts as zeros. It stands in for a table that would not fit in the cache. */
#ifndef DL_HOST_BIAS_H
#define DL_HOST_BIAS_H

#include "dilithium_lab.h"

enum {
    DL_BIAS_MODULUS = 55440, /* a multiple of all numbers up to 12 */
    DL_BIAS_FEATURES = 6,    /* of a coefficient, besides its bits */
    DL_BIAS_SHAPES = 6,      /* of a coefficient of the shift */
    DL_BIAS_SUMMED = 8       /* the first so many polynomials are added up in every combination */
};

/* Functions of one vector, less the same functions of another that should have the same law. */
typedef struct {
    unsigned bins, bin_bits; /* value 1 opens the middle bin, and the outermost take all beyond */
    int64_t *values;         /* [bins][2] */
    int64_t *bits;           /* [DL_BIAS_FEATURES + planes][256 n][2] */
    int64_t *lags; /* [planes][128 n][2]: how often a bit equals that 1, 2, ... further on */
    int64_t *sums; /* [2][2^min(n, DL_BIAS_SUMMED)][2]: odd coefficients, and an odd total */
    uint8_t *pending_values; /* [bins][2] */
    uint32_t *pending_bits;  /* [16][256 n] */
} dl_contrast;

typedef struct {
    /* Every signature is added to these. A value has the depth bound - 1 - |v|, or -1 - beta if
     * that is more, and the push sign(v) times its shift. */
    int64_t *edges;  /* [3][n][1 + beta + depths]: the sums of push^0, push^1 and push^2 */
    int64_t *slopes; /* [n + 1][2]: value times shift, for each polynomial and for all */

    /* The decoy of a mask is the value less the shift that another challenge would have given. */
    unsigned planes;     /* bits of a value, with its sign */
    dl_contrast decoy;   /* the mask against its decoy */
    dl_contrast uniform; /* the value against one that the standard's signer might have made */
    int64_t *residues;   /* [DL_BIAS_MODULUS][2] */
    int64_t *twins;      /* [256 n][2]: coefficients of equal size, by their distance */
    int64_t *shifts;     /* [DL_BIAS_SHAPES][256 n][2] */
    int64_t *norms;      /* [3][n + 1][2]: the shift's sum, sum of squares and largest size */
    unsigned marked;     /* polynomials */
    int64_t *marks;      /* [remembered][marked]: odd hashes of each signature's mask */
    uint8_t *pending_residues; /* [DL_BIAS_MODULUS][2] */
    int32_t *pending_shifts;   /* [2][DL_BIAS_SHAPES][256 n] */
} dl_bias_side;

/* Least squares for s1 and then s2, from what an observer sees. m is l + k. */
typedef struct {
    unsigned reach;         /* the outermost so many values have the heights 1, 2, ... */
    int64_t *gram;          /* [m][256][256] */
    int64_t *moments;       /* [m][2][256]: with heights from the bound, and from gamma */
    int64_t *heights;       /* [m][2]: the sums of their squares */
    int64_t *beyond;        /* [m]: values out of bounds */
    int64_t *whole_gram;    /* [256]: over the whole range, where the first column is enough */
    int64_t *whole_moments; /* [m][256] */
    int64_t *whole_squares; /* [m][2]: in units of 1 and of 2^20 */
} dl_equations;

typedef struct {
    dl_equations *equations; /* if not NULL, these are made and nothing else */
    unsigned depths;
    uint64_t seed;       /* a decoy depends only on this and on its signature's number */
    uint64_t decoyed;    /* only signatures with a lower number get the decoy tests */
    uint64_t remembered; /* and these leave marks */
    dl_bias_side sides[2];
    int64_t *challenges; /* [2][256][2]: each coefficient of c, and its size */
    int64_t *ct0;        /* [2]: the sum of the squares of c t0 */
    int64_t attempts, signatures, with_decoys, with_lags;
} dl_bias;

/* Signs message n, behind `prefix`, deterministically with signers[n], and adds it as signature
 * numbers[n]. The signers share one configuration, and the messages lie end to end. */
dl_status dl_bias_sign(dl_bias *bias, size_t count, const dl_signer *const *signers,
                       const int64_t *numbers, const uint8_t *prefix, size_t prefix_bytes,
                       const uint8_t *messages, const size_t *lengths);

/* Adds signatures from their values, which are below q in size. Unless `masks` is NULL, it gets y
 * and then its decoy, for each one that is added. */
void dl_bias_add(dl_bias *bias, size_t count, int32_t *masks, const dl_signer *const *signers,
                 const int64_t *numbers, const int32_t *c, const int32_t *z, const int32_t *u);

/* The same for those of the signatures first, first + 1, ... whose hints fit their c and z under
 * this key. The signer is of the fastest strategy, and |z| <= q / 2. */
void dl_bias_add_foreign(dl_bias *bias, size_t count, int32_t *masks, const dl_signer *signer,
                         int64_t first, const int32_t *c, const int32_t *z, const uint8_t *h);

/* Those arrays from encoded signatures. One that is malformed gets c = 0, which fits no key. */
void dl_bias_decode(const dl_signer *signer, size_t count, const uint8_t *signatures, int32_t *c,
                    int32_t *z, uint8_t *h);

/* Completes the tables. More may be added afterwards. */
void dl_bias_settle(const dl_bias *bias, const dl_params *p);

/* Each challenge times each of the polynomials of `a`, where |a| < 2^25. */
void dl_bias_products(const dl_kernels *kernels, size_t count, const int32_t *c,
                      unsigned polynomials, const int32_t *a, int32_t *out);

#endif
