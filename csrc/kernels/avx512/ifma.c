/* The table for CPUs that also have IFMA, VNNI, VBMI and VBMI2. */
#define DL_VARIANT(name) dl_ifma_##name
#include "kernels/avx512/table.h"

#include "kernels/avx512/ball.h"
#include "kernels/avx512/candidates.h"
#include "kernels/avx512/commit.h"
#include "kernels/avx512/hints.h"

const dl_kernels dl_kernels_avx512_ifma = {
    AVX512_ENTRIES,
    .split_matrix = split_matrix,
    .commit = commit,
    .keccak_candidates = keccak_candidates,
    .drop_refused = drop_refused,
    .sample_ball = sample_ball,
    .product_hints = product_hints,
};
