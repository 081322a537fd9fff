/* The vector NTTs' constants, from tools/generate_tables.py. butterflies.h explains them. */
#ifndef DL_VECTOR_TABLES_H
#define DL_VECTOR_TABLES_H

#include "common.h"

typedef struct {
    /* Entry m is the factor of block m, counted from 1 in the order of the forward transform. */
    int32_t low[DL_N], high[DL_N];
    /* Blocks 32 to 127 again, repeated as the lanes of AVX2 need them. */
    int32_t spread_low[DL_N], spread_high[DL_N];
} dl_ntt_constants;

extern const dl_ntt_constants dl_forward_constants, dl_inverse_constants;
extern const int32_t dl_forward_correction[DL_N];
/* The same with each 32 entries as their even ones, then their odd ones. */
extern const int32_t dl_unzipped_correction[DL_N];

/* The low and the high word of the factor 2^-32. */
extern const int32_t dl_over_2_32[2];

/* How an inverse ends: the factors of the sums and of the differences in its last layer. */
typedef struct {
    int32_t correction[DL_N];
    int32_t low[2], high[2];
} dl_ntt_scale;

/* Times 2^32, after `dot`, with the 2^22 of vec_reduce in its correction. And times 2^13 or 2^17,
 * after a split matrix, with its correction times 2^13 too. */
extern const dl_ntt_scale dl_scale_montgomery, dl_scale_split, dl_scale_split_16;

#endif
