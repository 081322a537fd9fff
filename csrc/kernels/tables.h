/* Constants from tools/generate_tables.py. zeta = 1753, and brv reverses eight bits. */
#ifndef DL_TABLES_H
#define DL_TABLES_H

#include "common.h"

#define DL_ZETA_FIRST (-3572223) /* zeta^128, the first layer's twiddle */

extern const uint64_t dl_keccak_constants[24];

/* A factor in the form that kernels/ref/ntt.c multiplies by: 2^64 zeta / q on a 64-bit CPU, and
 * otherwise 2^32 zeta mod q, centred. */
#if DL_64_BIT
typedef uint64_t dl_zeta;
#else
typedef int32_t dl_zeta;
#endif

/* zeta^brv(m). */
extern const dl_zeta dl_zetas[DL_N];

#endif
