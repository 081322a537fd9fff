/* Constants from tools/generate_tables.py. zeta = 1753, and brv reverses eight bits. */
#ifndef DL_TABLES_H
#define DL_TABLES_H

#include "common.h"

#define DL_ZETA_FIRST (-3572223)  /* zeta^128, the first layer's twiddle */
#define DL_SCALE 16382            /* 2^32 / 256 mod q */
#define DL_SCALE_MONTGOMERY 41978 /* 2^32 DL_SCALE mod q */

extern const uint64_t dl_keccak_constants[24];

/* 2^32 zeta^brv(m) mod q, centred. */
extern const int32_t dl_zetas_montgomery[DL_N];

#endif
