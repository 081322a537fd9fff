/* The portable arithmetic again, as the baseline of Ravi et al.'s Opt-2. The build compiles this
 * file without inlining, unrolling or vectorising. */
#define DL_PLAIN

#include "common.h"

/* That baseline calls the functions on single coefficients, such as the reductions, since they lie
 * in other files. Its butterflies and norm checks are written out in their loops, so ours stay
 * inline. */
DL_INLINE int32_t dl_reaches(int32_t a, int32_t bound);
#if DL_64_BIT
DL_INLINE void forward(int64_t *low, int64_t *high, int64_t t);
DL_INLINE void backward(int64_t *low, int64_t *high, uint64_t zeta);
#else
DL_INLINE int32_t times(int32_t a, int32_t zeta_montgomery);
DL_INLINE void forward(int32_t *low, int32_t *high, int32_t t);
DL_INLINE void backward(int32_t *low, int32_t *high, int32_t zeta_montgomery);
#endif

#include "kernels/ref/arithmetic.c"
#include "kernels/ref/ntt.c"
#include "kernels/ref/pack.c"
#include "kernels/ref/rounding.c"
#include "kernels/ref/sample.c"
#include "kernels/ref/secrets.c"
#include "kernels/ref/sparse.c"
#include "kernels/ref/table.c"
