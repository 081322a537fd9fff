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

/* How the inverse of AVX2 ends: the factors of the sums and of the differences in its last layer,
 * which also multiply by 2^32. The correction holds the 2^22 of vec_reduce. */
typedef struct {
    int32_t correction[DL_N];
    int32_t low[2], high[2];
} dl_ntt_scale;

extern const dl_ntt_scale dl_scale;

/* How that of AVX-512 ends: the factors of its last two layers, which also multiply by a power of
 * two. The correction is for before the last division by 2^13. */
typedef struct {
    int32_t correction[DL_N];
    int32_t low[6], high[6];
} dl_ntt_ending;

extern const dl_ntt_ending dl_times_2_32, dl_times_2_13, dl_times_2_17;

#endif
