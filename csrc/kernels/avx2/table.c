/* The AVX2 back end: the shared vector kernels at eight lanes, and its table. */
#include "kernels/avx2/avx2.h"
#include "kernels/avx2/vec.h"

#define DL_KERNEL(name) DL_AVX2(name)
#include "kernels/vector/x86.h"

#define DL_LANES 4
#define DL_KIND VECTOR
#include "kernels/entries.h"

const dl_kernels dl_kernels_avx2 = {
    .keccak = dl_avx2_keccak,
    .keccak_rows = dl_avx2_keccak,
    .keccak_lanes = dl_avx2_keccak_lanes,
    .keccak_absorb = dl_avx2_keccak_absorb,
    .keccak_extract = dl_avx2_keccak_extract,
    .keccak_candidates = dl_avx2_keccak_candidates,
    .aes_expand = dl_aesni_expand,
    .aes_ctr = dl_aesni_ctr,
    DL_KERNEL_ENTRIES,
    X86_ENTRIES,
    DL_UNFUSED_BALL,
};
