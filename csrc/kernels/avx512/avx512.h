/* The AVX-512 kernels. kernels.h has the contracts. */
#ifndef DL_AVX512_H
#define DL_AVX512_H

#include "kernels/kernels.h"

#define DL_AVX512(name) dl_avx512_##name
#define DL_IFMA(name) dl_ifma_##name

void dl_avx512_keccak(uint64_t state[25]);
void dl_avx512_keccak_rows(uint64_t state[25]);
void dl_avx512_keccak_lanes(uint64_t *state, unsigned busy);
void dl_avx512_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned blank);
void dl_avx512_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words);

void dl_ifma_ntt(dl_poly *out, const dl_poly *a, dl_first_layer first);
void dl_ifma_inverse_ntt(dl_poly *a);
void dl_ifma_split_matrix(dl_poly *a, unsigned count);
void dl_ifma_multiply_matrix(dl_poly *w, const dl_poly *a, const dl_poly *y_hat, unsigned rows,
                             unsigned columns);
void dl_ifma_reduce_tailored(dl_poly *out, const int64_t *z);

#define DL_KERNEL(name) DL_AVX512(name)
#include "kernels/prototypes.h"
#undef DL_KERNEL

#endif
