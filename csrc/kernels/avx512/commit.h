/* From y to w0 and the packed w1. The inverse NTT, Decompose and the packing of w1 run without
 * leaving the registers. It needs ntt.h. */
#include "kernels/avx512/matrix.h"

__attribute__((noinline)) static void transform_unzipped(dl_poly *out, const dl_poly *a)
{
    vec v[VECS];
    forward_layers(v, a, DL_FIRST_FULL);
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++)
        vec_store(out->c + n * VEC, v[n] + vec_load(dl_unzipped_correction + n * VEC));
}

/* times(a, w) + correction / 2^13 + offset, where both additions are free. */
DL_INLINE vec times_plus(vec a, twiddle w, vec correction, vec offset)
{
    const vec halves = a ^ 0x8000;
    return add_over_2_13(vec_add_halves(offset, halves, w.high),
                         vec_add_halves(correction, halves, w.low));
}

/* Decompose on 16-bit multiply-adds, for 2 gamma2 = odd * 2^shift = (q - 1) / values.
 *
 * With r taken in [-gamma2, q - gamma2), x = r + gamma2 + 2^shift - 1 gives r1 by the formula of
 * kernels/ref/field.h, and the corner needs no case of its own. That leaves r1 at bit 20. With
 * the bits below replaced, the lane is (2^shift - 1, 16 r1 + 8), which one more multiply-add turns
 * into what parts x from r0. */
typedef struct {
    int32_t values, shift;
} rounding;

DL_INLINE int32_t least_x(rounding by)
{
    return (1 << by.shift) - 1;
}

DL_INLINE int32_t gamma2_of(rounding by)
{
    return (DL_Q - 1) / (2 * by.values);
}

/* In: x modulo q, from 2^23 to 2^28. Stores r0, and returns r1 at bit 20. */
DL_INLINE vec round_off(int32_t *r0, vec x, rounding by)
{
    const int32_t step = 2 * gamma2_of(by), magic = ((1 << 20) - 1) / (step >> by.shift);
    x = vec_fold(x);
    const __mmask16 over = _mm512_cmpge_epi32_mask(NATIVE(x), NATIVE(vec_all(DL_Q + least_x(by))));
    x = (vec)_mm512_mask_sub_epi32(NATIVE(x), over, NATIVE(x), NATIVE(vec_all(DL_Q)));
    const vec r1 = (vec_halves(x >> by.shift, vec_all(magic)) & -(1 << 20)) | 8 << 16 | least_x(by);
    vec_store(r0, vec_add_halves(x, r1, vec_all(-step / 16 * 65536 + 0xffff)));
    return r1;
}

/* Four vectors of what round_off returns. */
DL_INLINE void pack_rounded(uint8_t *out, const vec r1[4], unsigned bits)
{
    const __m512i from_bit_20 = _mm512_set1_epi64(0x3434343414141414);
    __m512i bytes = _mm512_multishift_epi64_epi8(from_bit_20, NATIVE(r1[0]));
    DL_UNROLL(3)
    for (unsigned n = 1; n < 4; n++)
        bytes = _mm512_mask_multishift_epi64_epi8(bytes, 0x1111111111111111u << n, from_bit_20,
                                                  NATIVE(r1[n]));
    const vec in_order = vec_permute_bytes(
        (vec)bytes, ((VEC_INDEX & 3) * 16 + (VEC_INDEX >> 2)) * 0x01010101 + 0x0c080400);
    const vec pairs =
        (vec)_mm512_maddubs_epi16(NATIVE(in_order), _mm512_set1_epi16((short)(1 | 256 << bits)));
    if (bits == 4) {
        _mm256_storeu_si256((__m256i *)out, _mm512_cvtepi16_epi8(NATIVE(pairs)));
        return;
    }
#define THREE_OF_FOUR(n) (4 * VEC_INDEX + (n)) * 4 / 3 << 8 * (n)
    const vec dense = THREE_OF_FOUR(0) | THREE_OF_FOUR(1) | THREE_OF_FOUR(2) | THREE_OF_FOUR(3);
    vec_store_bytes(out, vec_permute_bytes(vec_halves(pairs, vec_all(1 | 65536 << 12)), dense), 48);
}

DL_INLINE void finish_row(dl_poly *w, uint8_t *w1, rounding by, unsigned bits)
{
    const dl_ntt_scale *scale = &dl_scale_split;
    const vec offset = vec_all(16 * DL_Q + gamma2_of(by) + least_x(by));
    vec v[VECS];
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++)
        v[n] = vec_load(w->c + n * VEC);
    backward_layers(v);
    DL_UNROLL(8)
    for (unsigned n = 0; n < VECS / 2; n++) {
        const vec difference = v[n + 8] - v[n];
        v[n] += v[n + 8];
        v[n + 8] = difference;
    }
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++) {
        const unsigned half = n / 8;
        const twiddle factor = {vec_all(scale->low[half]), vec_all(scale->high[half])};
        const vec x = times_plus(v[n], factor, vec_load(scale->correction + n * VEC), offset);
        v[n] = round_off(w->c + n * VEC, x, by);
        if (n % 4 == 3)
            pack_rounded(w1 + n / 4 * 8 * bits, v + n - 3, bits);
    }
}

__attribute__((noinline)) static void finish_row_of_16(dl_poly *w, uint8_t *w1)
{
    finish_row(w, w1, (rounding){.values = 16, .shift = 9}, 4);
}

__attribute__((noinline)) static void finish_row_of_44(dl_poly *w, uint8_t *w1)
{
    finish_row(w, w1, (rounding){.values = 44, .shift = 11}, 6);
}

static void commit(dl_poly *w0, uint8_t *w1, const dl_poly *a, const dl_poly *y, dl_poly *y_hat,
                   const dl_params *p)
{
    for (unsigned j = 0; j < p->l; j++)
        transform_unzipped(&y_hat[j], &y[j]);
    multiply_matrix(w0, a, y_hat, p->k, p->l);
    for (unsigned row = 0; row < p->k; row++, w1 += 32 * p->w1_bits)
        (p->w1_values == 16 ? finish_row_of_16 : finish_row_of_44)(&w0[row], w1);
}
