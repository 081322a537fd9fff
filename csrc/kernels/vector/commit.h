/* From y to w0 and the packed w1. The transforms leave their pairs unzipped for the product with A,
 * and the inverse's last layers go straight into Decompose. It needs ntt.h and pack.h. */
#include "kernels/vector/matrix.h"

/* With `bits`, y is still packed in fields of that width, and is unpacked in place. */
DL_INLINE void transform_mask(dl_poly *out, dl_poly *y, unsigned bits)
{
    if (bits)
        unpack_width(y, (uint8_t *)y, bits, 1 << (bits - 1));
    transform(out, y, DL_FIRST_FULL, 1);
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
    return vec_less_if_reached(vec_fold(x), DL_Q + least, DL_Q);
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

#ifdef __AVX512VBMI2__
#include "kernels/avx512/pack_w1.h"
#else

/* Eight results of round_to_16. */
DL_INLINE void pack_16(uint8_t *out, const vec x[8])
{
    const vec first = vec_merge_fields(x[0] & 15, x[1] & 15, x[2] & 15, x[3] & 15, 4);
    const vec second = vec_merge_fields(x[4] & 15, x[5] & 15, x[6] & 15, x[7] & 15, 4);
    vec_store(out, ~vec_to_shorts(first, second));
}

/* Four results of round_to_44, for a row that ends at `end`. */
DL_INLINE void pack_44(uint8_t *out, const uint8_t *end, const vec r1[4])
{
    const writing_plan plan = plan_writing(24);
    const vec merged = vec_merge_fields(r1[0] >> 20, r1[1] >> 20, r1[2] >> 20, r1[3] >> 20, 6);
    store_before(out, end, write_fields(merged, &plan), 3 * VEC);
}

#endif

DL_INLINE void finish_row(dl_poly *w, uint8_t *w1, unsigned values)
{
    vec v[VECS], group[HELD_VECS], four[4];
    FOR_EACH_GROUP (first) {
        load_group(group, w, first);
        start_inverse(v, group, first);
    }
    middle_layers(v);
    FOR_EACH_IN_QUARTER (n) {
        last_layers(four, v, n, values == 16 ? &dl_times_2_17 : &dl_times_2_13,
                    16 * DL_Q + (values == 16 ? OFFSET_16 : OFFSET_44));
        EACH (quarter, 4) {
            const size_t m = n + quarter * QUARTER;
            v[m] = values == 16 ? round_to_16(w->c + m * VEC, four[quarter])
                                : round_to_44(w->c + m * VEC, four[quarter]);
        }
    }
    if (values == 16)
        EACH (n, VECS / 8)
            pack_16(w1 + 4 * VEC * n, v + 8 * n);
    else
        EACH (n, VECS / 4)
            pack_44(w1 + 3 * VEC * n, w1 + 32 * 6, v + 4 * n);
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
