/* The kernels of the streaming code. They are chosen when it is compiled, so that firmware links
 * only one of each: those of kernels/armv7em if DL_ARMV7EM is defined, or else portable C. */
#ifndef DL_LOWMEM_KERNELS_H
#define DL_LOWMEM_KERNELS_H

#include "kernels/ref/ref.h"
#include "product/short.h"

#ifdef DL_ARMV7EM
#include "kernels/armv7em/armv7em.h"
#endif

enum { DL_GROUPS = DL_N / 8 }; /* fields are read and written eight at a time */

/* A polynomial of w in 24 bits a coefficient, |.| < 2^23. In two planes, a coefficient takes two
 * aligned loads on every core. */
typedef struct {
    uint8_t low[DL_N];
    int16_t high[DL_N];
} dl_row;

DL_INLINE int32_t dl_row_get(const dl_row *row, unsigned j)
{
    return row->high[j] * 256 + row->low[j];
}

DL_INLINE void dl_row_set(dl_row *row, unsigned j, int32_t value)
{
    row->low[j] = (uint8_t)value;
    row->high[j] = (int16_t)(value >> 8);
}

/* One group of fields, each top - value, or the value itself if top is 0. dl_put_group overwrites
 * its input. */
void dl_get_group(int32_t value[8], const uint8_t *in, unsigned bits, int32_t top);
void dl_put_group(uint8_t *out, int32_t value[8], unsigned bits, int32_t top);

/* All 256. The fields may lie at the end of `a` for dl_lowmem_unpack, and at its start for
 * dl_lowmem_pack, which takes top = 0. */
void dl_lowmem_unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top);
void dl_lowmem_unpack_short(dl_short *out, const uint8_t *in, unsigned bits, int32_t top);
void dl_lowmem_pack(uint8_t *out, dl_poly *a, unsigned bits);

/* Replaces w by w1. In: |w| < q. */
void dl_lowmem_high_bits(dl_poly *w, const dl_params *p);

/* Takes up to `count` candidates for an entry of A, of three bytes each (FIPS 204, Algorithm 30).
 * Each that is accepted is the entry's coefficient j, and w[j] += 2^-32 candidate v_hat[j]. Returns
 * the next j. One byte past the candidates may be read. In: j < 256, |v_hat| < 10 q. */
typedef unsigned dl_candidate_adder(dl_row *w, unsigned j, const uint8_t *in, const dl_poly *v_hat,
                                    unsigned count);
dl_candidate_adder dl_lowmem_add_candidates, dl_armv7em_add_candidates;

/* sum += X^(first + position) (value[0] + ... + value[7] X^7), for each of the positions.
 * In: first <= 248, count > 0. */
void dl_lowmem_add_shifts(dl_poly *sum, const uint8_t *positions, unsigned first,
                          const int32_t value[8], unsigned count);

#ifdef DL_ARMV7EM
enum { DL_TUNED = 1 };
#define DL_HOT __attribute__((flatten)) /* inlines what it calls, even when built for size */
#define DL_ADD_CANDIDATES dl_armv7em_add_candidates
#define DL_ADD_SHIFTS dl_armv7em_add_shifts
#define DL_UNPACK dl_armv7em_unpack
#define DL_UNPACK_SHORT dl_armv7em_unpack_short
#define DL_PACK(out, a, bits) dl_armv7em_pack(out, a, bits, 0)
#define DL_HIGH_BITS(w, p) dl_armv7em_decompose(w, w, w, p)
#define DL_NTT dl_armv7em_ntt
#define DL_INVERSE_NTT dl_armv7em_inverse_ntt
#define DL_SMALL_NTT(a, bound) dl_armv7em_small_ntt(a)
#define DL_SMALL_NTT_OF_CHALLENGE DL_SMALL_NTT
#define DL_SMALL_MULTIPLY(a, c_hat, bound) dl_armv7em_small_multiply(a, a, c_hat)
#else
enum { DL_TUNED = 0 };
#define DL_HOT
#define DL_ADD_CANDIDATES dl_lowmem_add_candidates
#define DL_ADD_SHIFTS dl_lowmem_add_shifts
#define DL_UNPACK dl_lowmem_unpack
#define DL_UNPACK_SHORT dl_lowmem_unpack_short
#define DL_PACK dl_lowmem_pack
#define DL_HIGH_BITS dl_lowmem_high_bits
#define DL_NTT(a) dl_ref_ntt(a, a, DL_FIRST_FULL)
#define DL_INVERSE_NTT dl_ref_inverse_ntt
#define DL_SMALL_NTT(a, bound) dl_small_ntt(a, dl_small_field_for(bound))
#define DL_SMALL_NTT_OF_CHALLENGE(c, bound) dl_small_ntt_of_challenge(c, dl_small_field_for(bound))
#define DL_SMALL_MULTIPLY(a, c_hat, bound)                                                         \
    dl_small_ntt_multiply(a, a, c_hat, dl_small_field_for(bound))
#endif

#endif
