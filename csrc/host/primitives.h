/* Passes over polynomials that the kernel tables have no entry for. */
#ifndef DL_HOST_PRIMITIVES_H
#define DL_HOST_PRIMITIVES_H

#include "dilithium_lab.h"

/* One polynomial, from |a| <= q to -(q - 1)/2 ... (q - 1)/2. `out` may be `a`. */
void dl_centre(int32_t *out, const int32_t *a);
/* One polynomial of 0 and 1, from 32 bytes. */
void dl_spread_bits(int32_t *out, const uint8_t *bits);

#endif
