/* Arithmetic and rounding on single coefficients. Nothing here branches. */
#ifndef DL_FIELD_H
#define DL_FIELD_H

#include "common.h"

#define DL_Q_INVERSE 58728449 /* q^-1 mod 2^32 */

/* z / 2^32 mod q. Out: |.| <= |z| / 2^32 + q/2. */
static inline int32_t dl_montgomery(int64_t z)
{
    const int32_t m = (int32_t)((uint32_t)z * DL_Q_INVERSE);
#if DL_64_BIT
    int64_t q = DL_Q;
    __asm__("" : "+r"(q)); /* or gcc multiplies with a chain of shifts */
    return (int32_t)((z - m * q) >> 32);
#else
    return (int32_t)((z - (int64_t)m * DL_Q) >> 32);
#endif
}

/* Zheng et al., Algorithm 6. In: |z| <= 2^40. Out: z mod q, with |.| <= |z| / 1024 + 2^23. */
static inline int32_t dl_tailored(int64_t z)
{
    return (int32_t)((uint32_t)z - (uint32_t)(z >> 23) * DL_Q);
}

/* In: |a| < 2^31 - 2^22. Out: a mod q, with |.| <= 2^22 + 256 * 8191 < 0.751 q. */
static inline int32_t dl_reduce(int32_t a)
{
    return a - ((a + (1 << 22)) >> 23) * DL_Q;
}

/* In: |a| < q. Out: in [0, q). */
static inline int32_t dl_positive(int32_t a)
{
    return a + ((a >> 31) & DL_Q);
}

/* All ones if |a| >= bound, else 0. In: |a| < 2^30. */
static inline int32_t dl_reaches(int32_t a, int32_t bound)
{
    return ((bound - 1 - a) | (bound - 1 + a)) >> 31;
}

/* FIPS 204, Algorithm 35. In: 0 <= r < q. Returns r1. */
static inline int32_t dl_power2round(int32_t *r0, int32_t r, unsigned d)
{
    const int32_t r1 = (r + (1 << (d - 1)) - 1) >> d; /* one short of half: a tie stays in r0 */
    *r0 = r - (r1 << d);
    return r1;
}

/* Algorithm 36. In: 0 <= r < q. Returns r1 = floor((r + gamma2 - 1) / (2 gamma2)) mod m.
 * The odd part of 2 gamma2 divides 1023, hence 2^20 - 1, so for x < 2^20
 * floor(x / odd) = floor((x + 1) * magic / 2^20). */
static inline int32_t dl_decompose(int32_t *r0, int32_t r, const dl_params *p)
{
    const int32_t x = (r + p->gamma2 - 1) >> p->divisor_shift;
    const int32_t r1 = ((x + 1) * p->divisor_magic) >> 20;
    const int32_t wraps = (p->w1_values - 1 - r1) >> 31;
    *r0 = r - r1 * 2 * p->gamma2 + wraps; /* r - (q - 1) - 1 in the corner */
    return r1 & ~wraps;
}

/* The hint for e = w0 - c s2 + c t0: 1 if e > gamma2, e < -gamma2, or e = -gamma2 and w1 != 0.
 * Once the r0 and ct0 checks have passed, this is Algorithm 39. */
static inline uint32_t dl_make_hint(int32_t e, int32_t w1, int32_t gamma2)
{
    const int32_t nonzero = -w1 >> 31;
    return (uint32_t)((gamma2 - e) | (e + gamma2 + nonzero)) >> 31;
}

/* Algorithm 40. In: 0 <= r < q, hint 0 or 1. */
static inline int32_t dl_use_hint(int32_t r, int32_t hint, const dl_params *p)
{
    int32_t r0;
    int32_t r1 = dl_decompose(&r0, r, p);
    r1 += (((r0 - 1) >> 31) | 1) & -hint;
    r1 += (r1 >> 31) & p->w1_values;
    return r1 & ((r1 - p->w1_values) >> 31);
}

#endif
