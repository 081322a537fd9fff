/* The transforms for any CPU with AVX-512. */
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/vec.h"

#define DL_KERNEL(name) DL_AVX512(name)
#include "kernels/avx512/ntt.h"
