/* Exact products of the challenge with s1 and s2 in less memory than the NTT modulo q takes (Bos
 * et al., section 3.3). Both methods rest on |c s| <= bound = tau eta <= 448, so neither serves
 * t0 or t1. The ordinary signer and the streaming one share them. */
#ifndef DL_SHORT_H
#define DL_SHORT_H

#include "common.h"

/* These live in memory that holds a dl_poly at other times. */
typedef int16_t __attribute__((may_alias)) dl_short;
typedef int32_t __attribute__((may_alias)) dl_limb;

/* `out` may be the start of `a`. */
static inline void dl_narrow(dl_short *out, const dl_poly *a)
{
    for (unsigned j = 0; j < DL_N; j++)
        out[j] = (int16_t)a->c[j];
}

static inline void dl_widen(dl_poly *out, const dl_short *a)
{
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = a[j];
}

/* ---- A 16-bit NTT modulo a small prime ---- */

typedef struct dl_small_field dl_small_field;

/* The first of 257, 769 and 3329 that exceeds 2 bound. */
const dl_small_field *dl_small_field_for(unsigned bound);

/* In place. In: |a| <= 7. */
void dl_small_ntt(dl_short a[DL_N], const dl_small_field *field);
/* The same for c, which also takes on the factors that the product needs. */
void dl_small_ntt_of_challenge(dl_short c[DL_N], const dl_small_field *field);
/* out = c a, from the two transforms. `out` may be `a_hat`. */
void dl_small_ntt_multiply(dl_short out[DL_N], const dl_short a_hat[DL_N],
                           const dl_short c_hat[DL_N], const dl_small_field *field);

/* ---- Kronecker substitution: X = 2^width, modulo 2^(256 width) + 1 ---- */

enum { DL_MOST_LIMBS = 8 * 10 }; /* an integer has 8 width limbs */

/* The least width whose signed digits hold every value up to the bound. */
static inline unsigned dl_kronecker_width(unsigned bound)
{
    return dl_bit_length(2 * bound);
}

/* a(2^width), in signed limbs of 32 bits. `out` may be the start of `a`. */
void dl_kronecker_pack(dl_limb *out, const dl_short a[DL_N], unsigned width);
/* out = c a, by way of the integer `product`. `out` may overlap `a`, and also `product` if that
 * does not end before it. */
void dl_kronecker_multiply(dl_short out[DL_N], dl_limb *product, const dl_limb *a, const dl_limb *c,
                           unsigned width);

#endif
