/* The vector NTTs' constants, from tools/generate_tables.py. butterflies.h explains them. */
#ifndef DL_VECTOR_TABLES_H
#define DL_VECTOR_TABLES_H

#include "common.h"

typedef struct {
    /* Entry m is for block m, counted from 1 in the order of the forward transform. */
    int32_t plain[DL_N];
    /* Blocks 32 to 127 again, repeated as the lanes of AVX2 need them. */
    int32_t spread[DL_N];
} dl_ntt_words;

/* The two words of each factor. */
typedef struct {
    dl_ntt_words low, high;
} dl_ntt_constants;

extern const dl_ntt_constants dl_forward_constants, dl_inverse_constants;
extern const int32_t dl_forward_correction[DL_N];
/* The same in unzipped pairs of 8 lanes, and of 16. */
extern const int32_t dl_unzipped_correction[2][DL_N];

/* The low and the high word of the factor 2^-32. */
extern const int32_t dl_over_2_32[2];

/* How the inverse ends: the factors of its last two layers, which also multiply by a power of two.
 * The correction is for before the last division by 2^13. */
typedef struct {
    int32_t correction[DL_N];
    int32_t low[6], high[6];
} dl_ntt_ending;

extern const dl_ntt_ending dl_times_2_32, dl_times_2_13, dl_times_2_17;

/* For ntt16.h: a register of factors and then one of their quotients by 7681, for each pair of
 * registers in each layer, and for each register at the end. */
typedef struct {
    int16_t forward[8 * DL_N], inverse[8 * DL_N], twist[2 * DL_N];
} dl_ntt16_constants;

extern const dl_ntt16_constants dl_ntt16_for_8_lanes, dl_ntt16_for_16_lanes;

/* Keccak's round constants, with those of the even rounds rotated left by 36. */
extern const uint64_t dl_turned_keccak_constants[24];

/* For each set of 8 lanes, the numbers of its members, a byte each. */
extern const uint64_t dl_set_lanes[256];

#endif
