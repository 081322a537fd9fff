/* For CPUs that also have IFMA and VNNI: the transforms again, and the product with a split A. */
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/vec.h"

#define DL_KERNEL(name) DL_IFMA(name)
#include "kernels/avx512/matrix.h"
