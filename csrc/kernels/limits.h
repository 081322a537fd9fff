/* How wide the back ends of this build are, and how large their values get. */
#ifndef DL_LIMITS_H
#define DL_LIMITS_H

#include "common.h"

/* The most Keccak lanes and the widest register of any back end. Buffers are sized from these, and
 * each back end asserts that it fits. */
#ifdef DL_X86
#define DL_MAX_LANES 8
#define DL_MAX_VECTOR_BYTES 64
#elif defined(DL_NEON)
#define DL_MAX_LANES 2
#define DL_MAX_VECTOR_BYTES 16
#else
#define DL_MAX_LANES 1
#define DL_MAX_VECTOR_BYTES 0
#endif
_Static_assert(DL_MAX_LANES <= 8, "a set of lanes is kept in a byte");

#define DL_HAS_VECTORS (DL_MAX_VECTOR_BYTES > 0)

/* The most `rows_ahead` of any back end. Only those of x86 rearrange A. */
#ifdef DL_X86
#define DL_MAX_ROWS_AHEAD 1
#else
#define DL_MAX_ROWS_AHEAD 0
#endif

/* Bytes past the end of a squeezed stream that a sampler may read and keccak_extract may write. */
#define DL_STREAM_SLACK DL_MAX_VECTOR_BYTES

/* The bounds that differ between portable C and vectors, each as name(kind), where the kind is
 * PORTABLE or VECTOR. */
#define DL_BOUND_OF(kind, portable, vector) DL_BOUND_##kind((int64_t)(portable), (int64_t)(vector))
#define DL_BOUND_PORTABLE(portable, vector) (portable)
#define DL_BOUND_VECTOR(portable, vector) (vector)

/* Out of `ntt`, for |a| <= q; and with DL_FIRST_TAILORED, for |a| <= size. */
#define DL_NTT_OUT(kind) DL_BOUND_OF(kind, 11 * DL_Q, 52 * DL_Q)
#define DL_TAILORED_NTT_OUT(kind, size)                                                            \
    (DL_BOUND_OF(kind, 3490, 3700) * (size) + DL_BOUND_OF(kind, 9 * DL_Q, 46 * DL_Q))
/* Out of `dot`, for an exact sum of that size; and into `inverse_ntt`. */
#define DL_DOT_OUT(kind, sum) (((sum) >> 32) + DL_BOUND_OF(kind, DL_Q / 2 + 1, 81 * DL_Q / 10))
#define DL_INVERSE_NTT_IN(kind) DL_BOUND_OF(kind, (1 << 23) - 1, 250000000)

/* Whether `inverse_ntt` can take a row of A times l transforms of that size. */
#define DL_ROW_FITS(kind, l, size)                                                                 \
    (DL_DOT_OUT(kind, (size) * (l) * DL_Q) <= DL_INVERSE_NTT_IN(kind))
_Static_assert(DL_ROW_FITS(PORTABLE, DL_MAX_RANK + 1, DL_NTT_OUT(PORTABLE)) &&
                   DL_ROW_FITS(VECTOR, DL_MAX_RANK + 1, DL_NTT_OUT(VECTOR)),
               "A y and A z - c t1 fit for every parameter set");

#endif
