/* The AVX2 kernels. kernels.h has the contracts. */
#ifndef DL_AVX2_H
#define DL_AVX2_H

#include "kernels/kernels.h"

#define DL_AVX2(name) dl_avx2_##name

void dl_avx2_keccak(uint64_t state[25]);
void dl_avx2_keccak_lanes(uint64_t *state, unsigned busy);
void dl_avx2_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                           unsigned padded);
void dl_avx2_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words);
unsigned dl_avx2_keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                   unsigned last, uint8_t *unused);
void dl_aesni_expand(dl_aes_key *key, const uint8_t bytes[32]);
void dl_aesni_ctr(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                  unsigned blocks);

#define DL_KERNEL(name) DL_AVX2(name)
#include "kernels/prototypes.h"
#undef DL_KERNEL

#endif
