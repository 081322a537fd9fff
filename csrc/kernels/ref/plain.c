/* The portable arithmetic again, as the baseline of Ravi et al.'s Opt-2. The build compiles this
 * file without inlining, unrolling or vectorising. */
#define DL_PLAIN

#include "kernels/ref/arithmetic.c"
#include "kernels/ref/ntt.c"
#include "kernels/ref/pack.c"
#include "kernels/ref/rounding.c"
#include "kernels/ref/sample.c"
#include "kernels/ref/secrets.c"
#include "kernels/ref/sparse.c"
#include "kernels/ref/table.c"
