/* The NEON back end: the shared vector kernels at four lanes, and a table for each kind of CPU. */
#include "kernels/neon/neon.h"
#include "kernels/neon/vec.h"
#include "kernels/ref/ref.h"

#define DL_KERNEL(name) DL_NEON_KERNEL(name)
#include "kernels/vector/arithmetic.h"
#include "kernels/vector/pack.h"
#include "kernels/vector/rounding.h"
#include "kernels/vector/sample.h"
#include "kernels/vector/sparse.h"

#include "kernels/neon/commit.h"
#include "kernels/neon/secrets.h"

#define DL_LANES 2
#define DL_KIND VECTOR
#include "kernels/entries.h"

#define TABLE(one_state, two_states, expand, encrypt)                                              \
    {                                                                                              \
        .keccak = one_state,                                                                       \
        .keccak_rows = one_state,                                                                  \
        .keccak_lanes = two_states,                                                                \
        .keccak_absorb = dl_neon_keccak_absorb,                                                    \
        .keccak_extract = dl_neon_keccak_extract,                                                  \
        .keccak_candidates = dl_neon_keccak_candidates,                                            \
        .aes_expand = expand,                                                                      \
        .aes_ctr = encrypt,                                                                        \
        DL_KERNEL_ENTRIES,                                                                         \
        .secret_table_bytes = BYTE_TABLE,                                                          \
        DL_UNFUSED_BALL,                                                                           \
        DL_UNFUSED_PUBLIC_ROW,                                                                     \
        NEON_COMMIT,                                                                               \
        DL_UNFUSED_HINTS,                                                                          \
    }

/* Without the SHA3 instructions only the integer registers rotate, so one state stays in those. */
const dl_kernels dl_kernels_neon =
    TABLE(dl_ref_keccak, dl_neon_keccak_lanes, dl_ref_aes_expand, dl_ref_aes_ctr);
const dl_kernels dl_kernels_neon_aes =
    TABLE(dl_ref_keccak, dl_neon_keccak_lanes, dl_neon_aes_expand, dl_neon_aes_ctr);
const dl_kernels dl_kernels_neon_sha3 =
    TABLE(dl_neon_sha3_keccak, dl_neon_sha3_keccak_lanes, dl_neon_aes_expand, dl_neon_aes_ctr);
