/* The AVX-512 kernels that are compiled apart from a table. kernels.h has the contracts. */
#ifndef DL_AVX512_H
#define DL_AVX512_H

#include "kernels/kernels.h"

void dl_avx512_keccak_rows(uint64_t state[25]);
void dl_avx512_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed,
                             unsigned blank, unsigned padded);
void dl_avx512_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words);

/* From tools/generate_tables.py, for ntt16.h: 32 factors and then their quotients by 7681, for each
 * pair of registers in each layer, and for each register at the end. */
extern const int16_t dl_forward16[8 * 4 * 64], dl_inverse16[8 * 4 * 64], dl_twist16[8 * 64];

#endif
