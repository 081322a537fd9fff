/* The tables for CPUs that also have IFMA, VNNI, VBMI and VBMI2. */
#define DL_VARIANT(name) dl_ifma_##name
#include "kernels/avx512/table.h"

#include "kernels/avx512/ball.h"
#include "kernels/avx512/candidates.h"

#define VBMI_ENTRIES .keccak_candidates = keccak_candidates, .sample_ball = sample_ball

const dl_kernels dl_kernels_avx512_ifma = {AVX512_ENTRIES(keccak, keccak_lanes), VBMI_ENTRIES};
const dl_kernels dl_kernels_avx512_zen4 = {AVX512_ENTRIES(keccak_for_zen, keccak_lanes_for_zen4),
                                           VBMI_ENTRIES};
const dl_kernels dl_kernels_avx512_zen5 = {AVX512_ENTRIES(keccak_for_zen, keccak_lanes_for_zen5),
                                           VBMI_ENTRIES};
