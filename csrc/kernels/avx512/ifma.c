/* The transforms again, compiled for CPUs that also have IFMA and VNNI. */
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/vec.h"

#define DL_KERNEL(name) DL_IFMA(name)
#include "kernels/avx512/ntt.h"
