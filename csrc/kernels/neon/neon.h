/* The kernels for AArch64. kernels.h has the contracts. */
#ifndef DL_NEON_H
#define DL_NEON_H

#include "kernels/kernels.h"

#define DL_NEON_KERNEL(name) dl_neon_##name

extern const dl_kernels dl_kernels_neon, dl_kernels_neon_aes, dl_kernels_neon_sha3;

void dl_neon_keccak_lanes(uint64_t *state, unsigned busy);
void dl_neon_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                           unsigned padded);
void dl_neon_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words);
unsigned dl_neon_keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                   unsigned last, uint8_t *unused);

/* These need the SHA3 and the AES instructions. */
void dl_neon_sha3_keccak(uint64_t state[25]);
void dl_neon_sha3_keccak_lanes(uint64_t *state, unsigned busy);
void dl_neon_aes_expand(dl_aes_key *key, const uint8_t bytes[32]);
void dl_neon_aes_ctr(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                     unsigned blocks);

#define DL_KERNEL(name) DL_NEON_KERNEL(name)
#include "kernels/prototypes.h"
#undef DL_KERNEL

#endif
