/* The kernels of the streaming code. They are chosen when it is compiled, so that firmware links
 * only one of each: those of kernels/armv7em if DL_ARMV7EM is defined, or else portable C. */
#ifndef DL_LOWMEM_KERNELS_H
#define DL_LOWMEM_KERNELS_H

#include "dilithium_lab_lowmem_research.h"
#include "kernels/ref/ref.h"
#include "product/short.h"

#ifdef DL_ARMV7EM
#include "kernels/armv7em/armv7em.h"
#endif

enum { DL_GROUPS = DL_N / 8 }; /* fields are read and written eight at a time */

/* A polynomial of w in 24 bits a coefficient, |.| < 2^23. In two planes, a coefficient takes two
 * aligned loads on every core. */
typedef struct {
    _Alignas(4) uint8_t low[DL_N];
    int16_t high[DL_N];
} dl_row;

DL_INLINE int32_t dl_row_get(const dl_row *row, size_t j)
{
    return row->high[j] * 256 + row->low[j];
}

DL_INLINE void dl_row_set(dl_row *row, size_t j, int32_t value)
{
    row->low[j] = (uint8_t)value;
    row->high[j] = (int16_t)(value >> 8);
}

/* The challenge in 68 bytes: the positions of its coefficients -1, and then of those that are 1. */
typedef struct {
    union {
        uint8_t signs[8]; /* only while it is sampled */
        uint8_t negative; /* how many */
    };
    uint8_t position[DL_LOWMEM_MAX_TAU];
} dl_sparse;
_Static_assert(offsetof(dl_sparse, position) == 8, "armv7em/shifts.S reads it");

/* A polynomial a, which follows a negated copy of its last eight coefficients. So any eight
 * consecutive coefficients of X^n a lie side by side here, up to a common sign. */
typedef struct {
    _Alignas(4) dl_short wrapped[8];
    dl_short c[DL_N];
} __attribute__((may_alias)) dl_shift_table;

/* One group of fields, each top - value, or the value itself if top is 0. dl_put_group overwrites
 * its input. */
void dl_get_group(int32_t value[8], const uint8_t *in, unsigned bits, int32_t top);
void dl_put_group(uint8_t *out, int32_t value[8], unsigned bits, int32_t top);

/* All 256. The fields may lie at the end of `a` for dl_lowmem_unpack, and at its start for
 * dl_lowmem_pack, which takes top = 0. */
void dl_lowmem_unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top);
void dl_lowmem_unpack_short(dl_short *out, const uint8_t *in, unsigned bits, int32_t top);
void dl_lowmem_pack(uint8_t *out, dl_poly *a, unsigned bits);

/* Decomposes w. It leaves w1 packed at the start of w, and 2 w0 - (w1 != 0) in `row`, which is all
 * that the checks and the hints need. In: |w| < 0.751 q. */
typedef void dl_row_splitter(dl_row *row, dl_poly *w, const dl_params *p);
dl_row_splitter dl_lowmem_split_row, dl_armv7em_split_row;

/* Takes up to `count` candidates for an entry of A, of three bytes each (FIPS 204, Algorithm 30).
 * Each that is accepted is the entry's coefficient j, and w[j] += 2^-32 candidate v_hat[j]. Returns
 * the next j. One byte past the candidates may be read. In: j < 256, |v_hat| < 10 q. */
typedef unsigned dl_candidate_adder(dl_row *w, unsigned j, const uint8_t *in, const dl_poly *v_hat,
                                    unsigned count);
dl_candidate_adder dl_lowmem_add_candidates, dl_armv7em_add_candidates;
/* The same for the first lanes of the tuned Keccak's state, of which three hold eight candidates.
 * In: triples > 0, j + 8 triples <= 256. */
unsigned dl_armv7em_add_lanes(dl_row *w, unsigned j, const uint64_t state[25], const dl_poly *v_hat,
                              unsigned triples);
/* The same for 256 candidates that have been accepted before. */
void dl_armv7em_add_entry(dl_row *w, const uint8_t entry[3 * DL_N], const dl_poly *v_hat);

/* Coefficients `first` to first + 7 of c a, by the schoolbook method. In: first <= 248. */
typedef void dl_shift_summer(int32_t sum[8], const dl_shift_table *a, const dl_sparse *c,
                             unsigned tau, unsigned first);
dl_shift_summer dl_lowmem_sum_shifts, dl_armv7em_sum_shifts;

#ifdef DL_ARMV7EM
enum { DL_TUNED = 1 };
#define DL_HOT __attribute__((flatten)) /* inlines what it calls, even when built for size */
#define DL_HOT_UNROLL DL_ALWAYS_UNROLL
#define DL_ADD_CANDIDATES dl_armv7em_add_candidates
#define DL_CLEAR dl_armv7em_clear
#define DL_ADD_ENTRY dl_armv7em_add_entry
#define DL_SUM_SHIFTS dl_armv7em_sum_shifts
#define DL_UNPACK dl_armv7em_unpack
#define DL_UNPACK_SHORT dl_armv7em_unpack_short
#define DL_PACK(out, a, bits) dl_armv7em_pack(out, a, bits, 0)
#define DL_SPLIT_ROW dl_armv7em_split_row
#define DL_NTT dl_armv7em_ntt
#define DL_INVERSE_NTT dl_armv7em_inverse_ntt
#define DL_SMALL_NTT(a, bound) dl_armv7em_small_ntt(a)
#define DL_SMALL_NTT_OF_CHALLENGE DL_SMALL_NTT
#define DL_SMALL_MULTIPLY(a, c_hat, bound) dl_armv7em_small_multiply(a, a, c_hat)
#else
enum { DL_TUNED = 0 };
#define DL_HOT
#define DL_HOT_UNROLL(times)
#define DL_ADD_CANDIDATES dl_lowmem_add_candidates
#define DL_CLEAR(memory, bytes) memset(memory, 0, bytes)
#define DL_ADD_ENTRY(w, entry, v_hat) dl_lowmem_add_candidates(w, 0, entry, v_hat, DL_N)
#define DL_SUM_SHIFTS dl_lowmem_sum_shifts
#define DL_UNPACK dl_lowmem_unpack
#define DL_UNPACK_SHORT dl_lowmem_unpack_short
#define DL_PACK dl_lowmem_pack
#define DL_SPLIT_ROW dl_lowmem_split_row
#define DL_NTT(a) dl_ref_ntt(a, a, DL_FIRST_FULL)
#define DL_INVERSE_NTT dl_ref_inverse_ntt
#define DL_SMALL_NTT(a, bound) dl_small_ntt(a, dl_small_field_for(bound))
#define DL_SMALL_NTT_OF_CHALLENGE(c, bound) dl_small_ntt_of_challenge(c, dl_small_field_for(bound))
#define DL_SMALL_MULTIPLY(a, c_hat, bound)                                                         \
    dl_small_ntt_multiply(a, a, c_hat, dl_small_field_for(bound))
#endif

#endif
