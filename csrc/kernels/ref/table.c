#include "kernels/ref/ref.h"

/* Both builds share Keccak and AES: Ravi et al.'s inlining and unrolling leave those alone. */
#ifdef DL_PLAIN
#define TABLE dl_kernels_ref_plain
#else
#define TABLE dl_kernels_ref
#endif

const dl_kernels TABLE = {
    .lanes = 1,
    .keccak = dl_ref_keccak,
    .aes_expand = dl_ref_aes_expand,
    .aes_ctr = dl_ref_aes_ctr,
    DL_KERNEL_ENTRIES(DL_REF),
};
