/* From y to w0 and the packed w1. The inverse NTT, Decompose and the packing of w1 run without
 * leaving the registers. It needs ntt.h. */
#include "kernels/avx512/matrix.h"

/* With `bits`, y is still packed in fields of that width, and is unpacked in place. */
DL_INLINE void transform_mask(dl_poly *out, dl_poly *y, unsigned bits)
{
    vec v[VECS];
    if (bits) {
        const reading_plan plan = plan_reading(bits, UINT32_MAX);
        DL_UNROLL(16)
        for (unsigned n = 0; n < VECS; n++)
            v[n] = (1 << (bits - 1)) - read_fields(vec_load((uint8_t *)y + 2 * bits * n), &plan);
        DL_UNROLL(16)
        for (unsigned n = 0; n < VECS; n++)
            vec_store(y->c + n * VEC, v[n]);
    } else {
        load_all(v, y);
    }
    forward_layers(v, DL_FIRST_FULL);
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++)
        vec_store(out->c + n * VEC, v[n] + vec_load(dl_unzipped_correction + n * VEC));
}

#define TRANSFORM_MASK(bits)                                                                       \
    __attribute__((noinline)) static void transform_mask_##bits(dl_poly *out, dl_poly *y)          \
    {                                                                                              \
        transform_mask(out, y, bits);                                                              \
    }
TRANSFORM_MASK(0)
TRANSFORM_MASK(18)
TRANSFORM_MASK(20)

/* The x from 2^23 to 2^28, modulo q in [least, least + q), for 0 <= least <= 8191. */
DL_INLINE vec exactly(vec x, int32_t least)
{
    x = vec_fold(x);
    const __mmask16 over = _mm512_cmpge_epi32_mask(NATIVE(x), NATIVE(vec_all(DL_Q + least)));
    return (vec)_mm512_mask_sub_epi32(NATIVE(x), over, NATIVE(x), NATIVE(vec_all(DL_Q)));
}

/* Decompose where w1 has 16 values. Since 32 gamma2 = -1 modulo q, the centred residue of 16 r is
 * 16 r0 - r1, the corner included. The transform supplies the factor. Stores r0, and returns the
 * complement of r1 in the lowest four bits. */
enum { GAMMA2_16 = (DL_Q - 1) / 32, OFFSET_16 = 16 * GAMMA2_16 + 15 };

DL_INLINE vec round_to_16(int32_t *r0, vec x)
{
    x = exactly(x, 15);
    vec_store(r0, (x >> 4) - GAMMA2_16);
    return x;
}

/* Decompose where w1 has 44 values, and 2 gamma2 = 93 * 2^11.
 *
 * With r taken in [-gamma2, q - gamma2), x = r + gamma2 + 2047 gives r1 by the formula of
 * kernels/ref/field.h, and the corner needs no case of its own. That leaves r1 at bit 20. With the
 * bits below replaced, the lane's halves are 2047 and 16 r1 + 8, which one multiply-add turns into
 * what parts x from r0. Stores r0, and returns that lane. */
enum { GAMMA2_44 = (DL_Q - 1) / 88, OFFSET_44 = GAMMA2_44 + 2047 };

DL_INLINE vec round_to_44(int32_t *r0, vec x)
{
    x = exactly(x, 2047);
    const vec quotient = vec_halves(x >> 11, vec_all(((1 << 20) - 1) / 93));
    const vec r1 = (quotient & -(1 << 20)) | 8 << 16 | 2047;
    vec_store(r0, vec_add_halves(x, r1, vec_all(-GAMMA2_44 / 8 * 65536 + 0xffff)));
    return r1;
}

/* Eight results of round_to_16. Each lane gathers its own eight fields, and then trades every other
 * one with its neighbour. */
DL_INLINE void pack_16(uint8_t *out, const vec x[8])
{
    __m512i fields = NATIVE(x[0] << 28);
    DL_UNROLL(7)
    for (unsigned n = 1; n < 8; n++)
        fields = _mm512_shrdi_epi32(fields, NATIVE(x[n]), 4);
    const wide both = (wide)fields, traded = (both >> 4 ^ both >> 32) & 0x0f0f0f0f;
    const vec pairs = (vec) ~(both ^ traded << 4 ^ traded << 32);
    const vec places = (VEC_INDEX & 1) * 32 + (VEC_INDEX >> 1 & 1) * 4 + (VEC_INDEX >> 2);
    vec_store(out, vec_permute_bytes(pairs, places * EACH_BYTE + 0x18100800));
}

/* Four results of round_to_44. */
DL_INLINE void pack_44(uint8_t *out, const vec r1[4])
{
    const __m512i from_bit_20 = _mm512_set1_epi64(0x3434343414141414);
    __m512i bytes = _mm512_multishift_epi64_epi8(from_bit_20, NATIVE(r1[0]));
    DL_UNROLL(3)
    for (unsigned n = 1; n < 4; n++)
        bytes = _mm512_mask_multishift_epi64_epi8(bytes, 0x1111111111111111u << n, from_bit_20,
                                                  NATIVE(r1[n]));
    const vec places = ((VEC_INDEX & 3) * 16 + (VEC_INDEX >> 2)) * EACH_BYTE + 0x0c080400;
    const vec pairs = (vec)_mm512_maddubs_epi16(NATIVE(vec_permute_bytes((vec)bytes, places)),
                                                _mm512_set1_epi16(1 | 256 << 6));
#define THREE_OF_FOUR(n) (4 * VEC_INDEX + (n)) * 4 / 3 << 8 * (n)
    const vec dense = THREE_OF_FOUR(0) | THREE_OF_FOUR(1) | THREE_OF_FOUR(2) | THREE_OF_FOUR(3);
    vec_store_bytes(out, vec_permute_bytes(vec_halves(pairs, vec_all(1 | 65536 << 12)), dense), 48);
}

DL_INLINE void finish_row(dl_poly *w, uint8_t *w1, unsigned values)
{
    vec v[VECS];
    load_all(v, w);
    backward_layers(v);
    DL_UNROLL(4)
    for (unsigned n = 0; n < 4; n++) {
        last_layers(v, n, values == 16 ? &dl_times_2_17 : &dl_times_2_13,
                    16 * DL_Q + (values == 16 ? OFFSET_16 : OFFSET_44));
        DL_UNROLL(4)
        for (unsigned m = n; m < VECS; m += 4)
            v[m] = values == 16 ? round_to_16(w->c + m * VEC, v[m])
                                : round_to_44(w->c + m * VEC, v[m]);
    }
    DL_UNROLL(4)
    for (unsigned n = 0; n < VECS; n += values == 16 ? 8 : 4)
        if (values == 16)
            pack_16(w1 + 8 * n, v + n);
        else
            pack_44(w1 + 12 * n, v + n);
}

__attribute__((noinline)) static void finish_row_of_16(dl_poly *w, uint8_t *w1)
{
    finish_row(w, w1, 16);
}

__attribute__((noinline)) static void finish_row_of_44(dl_poly *w, uint8_t *w1)
{
    finish_row(w, w1, 44);
}

static int can_fuse_commit(const dl_params *p)
{
    return p->l <= SPLIT_COLUMNS && (p->w1_values == 16 || p->w1_values == 44);
}

static void prepare_row(dl_poly *row, const dl_params *p)
{
    if (can_fuse_commit(p))
        split_row(row, row + p->l, p->l);
    else
        memcpy(row, row + p->l, p->l * sizeof *row);
}

static void commit(const dl_kernels *k, dl_poly *w0, uint8_t *w1, const dl_poly *a,
                   const dl_masks *masks, dl_poly *scratch, const dl_params *p)
{
    if (!can_fuse_commit(p)) {
        dl_unfused_commit(k, w0, w1, a, masks, scratch, p);
        return;
    }
    dl_poly *y = masks->y, *y_hat = masks->y_hat;
    const int packed = masks->packed;
    for (unsigned j = 0; j < p->l; j++)
        if (packed && p->z_bits == 18) {
            transform_mask_18(&y_hat[j], &y[j]);
        } else if (packed && p->z_bits == 20) {
            transform_mask_20(&y_hat[j], &y[j]);
        } else {
            if (packed)
                DL_KERNEL(unpack)(&y[j], (uint8_t *)&y[j], p->z_bits, p->mask_top);
            transform_mask_0(&y_hat[j], &y[j]);
        }
    multiply_matrix(w0, a, y_hat, p->k, p->l);
    for (unsigned row = 0; row < p->k; row++, w1 += 32 * p->w1_bits)
        (p->w1_values == 16 ? finish_row_of_16 : finish_row_of_44)(&w0[row], w1);
}
