/* The shared vector kernels at sixteen lanes, and their table entries. base.c and ifma.c each
 * compile them, under the names that DL_VARIANT gives. */
#include "kernels/avx2/avx2.h"
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/vec.h"

#define DL_KERNEL(name) DL_VARIANT(name)
#include "kernels/prototypes.h"

#include "kernels/avx512/keccak.h"
#include "kernels/vector/x86.h"

#include "kernels/avx512/candidates.h"

#define DL_LANES 8
#define DL_KIND VECTOR
#include "kernels/entries.h"

#define AVX512_ENTRIES(one_state, eight_states)                                                    \
    .keccak = one_state, .keccak_lanes = eight_states, .keccak_absorb = dl_avx512_keccak_absorb,   \
    .keccak_extract = dl_avx512_keccak_extract, .keccak_rows = dl_avx512_keccak_rows,              \
    .keccak_candidates = keccak_candidates, .aes_expand = dl_aesni_expand,                         \
    .aes_ctr = dl_aesni_ctr, DL_KERNEL_ENTRIES, X86_ENTRIES
