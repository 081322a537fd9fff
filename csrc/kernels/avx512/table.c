/* The AVX-512 back end: the shared vector kernels at sixteen lanes, and its two tables. */
#include "kernels/avx2/avx2.h"
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/vec.h"

#define DL_KERNEL(name) DL_AVX512(name)
#include "kernels/vector/arithmetic.h"
#include "kernels/vector/pack.h"
#include "kernels/vector/rounding.h"
#include "kernels/vector/sample.h"
#include "kernels/vector/sparse.h"

#define ENTRIES(TRANSFORMS)                                                                        \
    .lanes = 8, .keccak = dl_avx512_keccak, .keccak_lanes = dl_avx512_keccak_lanes,                \
    .keccak_absorb = dl_avx512_keccak_absorb, .keccak_extract = dl_avx512_keccak_extract,          \
    .keccak_rows = dl_avx512_keccak_rows, .aes_expand = dl_aesni_expand, .aes_ctr = dl_aesni_ctr,  \
    DL_KERNEL_ENTRIES(DL_AVX512, TRANSFORMS)

const dl_kernels dl_kernels_avx512 = {ENTRIES(DL_AVX512)};
const dl_kernels dl_kernels_avx512_ifma = {
    ENTRIES(DL_IFMA),
    .split_matrix = dl_ifma_split_matrix,
    .multiply_matrix = dl_ifma_multiply_matrix,
};
