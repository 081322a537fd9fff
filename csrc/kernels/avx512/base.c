/* The table for any CPU with AVX-512. */
#define DL_VARIANT(name) dl_avx512_##name
#include "kernels/avx512/table.h"

const dl_kernels dl_kernels_avx512 = {AVX512_ENTRIES(keccak, keccak_lanes), DL_UNFUSED_BALL};
