/* The tables for CPUs that also have IFMA, VNNI, VBMI and VBMI2. */
#define DL_VARIANT(name) dl_ifma_##name
#include "kernels/avx512/table.h"

#include "kernels/avx512/ball.h"

const dl_kernels dl_kernels_avx512_ifma = {AVX512_ENTRIES(keccak, keccak_lanes),
                                           .sample_ball = sample_ball};
const dl_kernels dl_kernels_avx512_zen4 = {AVX512_ENTRIES(keccak_for_zen, keccak_lanes_for_zen4),
                                           .sample_ball = sample_ball};
const dl_kernels dl_kernels_avx512_zen5 = {AVX512_ENTRIES(keccak_for_zen, keccak_lanes_for_zen5),
                                           .sample_ball = sample_ball};
