/* Constants from tools/generate_neon.py. */
#ifndef DL_NEON_CONSTANTS_H
#define DL_NEON_CONSTANTS_H

#include "common.h"

/* An NTT's factors w, centred, each with its quotient round(2^31 w / q). Blocks are counted from 1
 * in the order of the forward transform. */
typedef struct {
    /* The pairs for blocks 0 to 7. The inverse has its scale as number 0, and within number 1. */
    int32_t outer[8][2];
    struct {
        /* For these 32 coefficients, the pairs of the next three layers, from place 1 on. */
        int32_t middle[8][2];
        /* For each 16, the last two layers: three times four factors, and their quotients. */
        int32_t inner[2][3][2][4];
    } part[8];
} dl_neon_factors;

extern const dl_neon_factors dl_neon_forward, dl_neon_inverse;

/* Entry n has the places of the bits that are set in n, a byte each, lowest first. */
extern const uint64_t dl_neon_set_bits[256];
/* The same for four bits, as the places of the bytes of 32-bit lanes. */
extern const uint32_t dl_neon_set_lanes[16][4];

#endif
