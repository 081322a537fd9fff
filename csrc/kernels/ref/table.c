#include "kernels/ref/ref.h"

#define DL_KERNEL(name) DL_REF(name)
#define DL_LANES 1
#define DL_KIND PORTABLE
#include "kernels/entries.h"

/* Both builds share Keccak and AES: Ravi et al.'s inlining and unrolling leave those alone. */
#ifdef DL_PLAIN
#define TABLE dl_kernels_ref_plain
#else
#define TABLE dl_kernels_ref
#endif

const dl_kernels TABLE = {
    .keccak = dl_ref_keccak,
    .keccak_rows = dl_ref_keccak,
    DL_ONE_LANE_ENTRIES,
    .aes_expand = dl_ref_aes_expand,
    .aes_ctr = dl_ref_aes_ctr,
    .secret_table_bytes = sizeof(dl_byte_table),
    DL_KERNEL_ENTRIES,
    DL_UNFUSED_ENTRIES,
};
