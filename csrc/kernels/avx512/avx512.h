/* The AVX-512 kernels that are compiled apart from a table. kernels.h has the contracts. */
#ifndef DL_AVX512_H
#define DL_AVX512_H

#include "kernels/kernels.h"

void dl_avx512_keccak_rows(uint64_t state[25]);
void dl_avx512_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed,
                             unsigned blank, unsigned padded);
void dl_avx512_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words);

#endif
