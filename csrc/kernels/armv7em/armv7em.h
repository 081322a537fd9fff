/* Kernels for ARMv7E-M (Cortex-M4 and M7), and for ARMv8-M with the DSP extension (Cortex-M33).
 * A build has them if it defines DL_ARMV7EM. They use no floating-point register, and need
 * unaligned loads and stores of single words, which these cores allow unless told to trap. */
#ifndef DL_ARMV7EM_H
#define DL_ARMV7EM_H

#include "product/short.h"

#if !defined(__ARM_FEATURE_DSP) || !defined(__thumb2__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "DL_ARMV7EM needs a little-endian Thumb-2 core with the DSP instructions"
#endif

typedef uint32_t __attribute__((may_alias, aligned(1))) dl_loose_word;

/* Zeroes words. In: bytes is a multiple of 4, and at least 64. */
void dl_armv7em_clear(void *memory, size_t bytes);

/* Keccak-f[1600] on a state in a form of its own, in which zeros are zeros. Lanes are added to it
 * and read from it as bytes, at any alignment. In: count > 0. */
void dl_armv7em_keccak_permute(uint64_t state[25]);
void dl_armv7em_keccak_add(uint64_t state[25], const uint8_t *in, unsigned first, unsigned count);
void dl_armv7em_keccak_read(uint8_t *out, const uint64_t state[25], unsigned first, unsigned count);

/* In place, and otherwise as in kernels.h. */
void dl_armv7em_ntt(dl_poly *a);
void dl_armv7em_inverse_ntt(dl_poly *a);

/* As in kernels.h. If r1 is r0, it ends up as r1. */
void dl_armv7em_dot(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count);
void dl_armv7em_decompose(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p);

/* Replaces w by w0, and packs w1. In: |w| < 0.751 q. */
void dl_armv7em_decompose_row(dl_poly *w, uint8_t *w1, const dl_params *p);

/* As in kernels.h. The output may start where the input does in `pack`, and end where it does in
 * `unpack`. */
void dl_armv7em_pack(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top);
void dl_armv7em_unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top);
/* The same for fields of at most 14 bits. In: top >= 0. */
void dl_armv7em_unpack_short(dl_short out[DL_N], const uint8_t *in, unsigned bits, int32_t top);

/* The 16-bit NTT, in place, for |a| <= 7, and the exact product of two transforms if it is at most
 * 1664 in size. `out` may be `a_hat`. All are aligned to 4 bytes. */
void dl_armv7em_small_ntt(dl_short a[DL_N]);
void dl_armv7em_small_multiply(dl_short out[DL_N], const dl_short a_hat[DL_N],
                               const dl_short c_hat[DL_N]);

#endif
