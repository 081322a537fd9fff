/* Constants from tools/generate_tables.py. zeta = 1753, and brv reverses eight bits. */
#ifndef DL_TABLES_H
#define DL_TABLES_H

#include "common.h"

#define DL_ZETA_FIRST (-3572223)  /* zeta^128, the first layer's twiddle */
#define DL_SCALE_MONTGOMERY 41978 /* 2^64 / 256 mod q */

extern const uint64_t dl_keccak_constants[24];

#if DL_64_BIT
/* 2^64 / q times zeta^brv(m) mod q; and the first two again, for 2^32 / 256 times those factors. */
extern const uint64_t dl_zetas_plantard[DL_N], dl_scale_plantard[2];
#else
/* 2^32 zeta^brv(m) mod q, centred. */
extern const int32_t dl_zetas_montgomery[DL_N];
#endif

#endif
