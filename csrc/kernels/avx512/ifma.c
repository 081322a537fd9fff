/* The tables for CPUs that also have IFMA, VNNI, VBMI and VBMI2. */
#define DL_VARIANT(name) dl_ifma_##name
#include "kernels/avx512/table.h"

#include "kernels/avx512/ball.h"
#include "kernels/avx512/candidates.h"
#include "kernels/avx512/commit.h"
#include "kernels/avx512/hints.h"
#include "kernels/avx512/ntt16.h"
#include "kernels/avx512/public_row.h"

#define FUSED_ENTRIES                                                                              \
    .keccak_candidates = keccak_candidates, .sample_ball = sample_ball, .public_row = public_row,  \
    .rows_ahead = 1, .prepare_row = prepare_row, .commit = commit,                                 \
    .secret_table_bytes = sizeof(dl_poly16), .tabulate_secrets = ntt16,                            \
    .prepare_factor = challenge16, .secret_product = product16,                                    \
    .add_secret_product = add_product16, .product_hints = product_hints

const dl_kernels dl_kernels_avx512_ifma = {AVX512_ENTRIES(keccak, keccak_lanes), FUSED_ENTRIES};
const dl_kernels dl_kernels_avx512_zen4 = {AVX512_ENTRIES(keccak_for_zen, keccak_lanes_for_zen4),
                                           FUSED_ENTRIES};
const dl_kernels dl_kernels_avx512_zen5 = {AVX512_ENTRIES(keccak_for_zen, keccak_lanes_for_zen5),
                                           FUSED_ENTRIES};
