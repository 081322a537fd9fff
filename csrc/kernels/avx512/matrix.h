/* A times NTT(y) in 16-bit multiply-adds, which VNNI accumulates for free: two instructions for a
 * term, where 64-bit products take four.
 *
 * An entry of A is held as the halves (L, H) of L + 2^13 H. With y = y0 + 2^13 y1, and since
 * 2^26 = 8 (2^13 - 1) modulo q, its product with y is T0 + 2^13 T1 for
 *     T0 = L y0 - 8 H y1,    T1 = L y1 + H (y0 + 8 y1).
 * The factors of L and H serve all rows. The sums are divided by 2^13 as in butterflies.h, and
 * stay below 2.5e8 for up to DL_SPLIT_COLUMNS terms. */
#include "kernels/avx512/ntt.h"

/* In: |a| < 2^28. */
DL_INLINE vec split_at_13(vec a)
{
    return (a & 8191) | ((vec)((uvec)a << 3) & -65536);
}

void DL_KERNEL(split_matrix)(dl_poly *a, unsigned count)
{
    for (const dl_poly *end = a + count; a < end; a++) {
        FOR_EACH_VECTOR (j)
            vec_store(a->c + j, split_at_13(vec_load(a->c + j)));
    }
}

DL_INLINE twiddle factors_of(vec y)
{
    const vec_shorts halves = (vec_shorts)split_at_13(vec_fold(y));
    const vec_shorts low = halves * (vec_shorts)vec_opaque(-8 * 65536 + 1);
    const vec_shorts swapped = (vec_shorts)((uvec)halves << 16 | (uvec)halves >> 16);
    const __m512i high =
        _mm512_mask_sub_epi16(NATIVE(swapped), 0xaaaaaaaa, NATIVE(swapped), NATIVE(low));
    return (twiddle){(vec)low, (vec)high};
}

DL_INLINE void multiply_columns(dl_poly *w, const dl_poly *a, const dl_poly *y_hat, unsigned rows,
                                unsigned columns)
{
    for (size_t j = 0; j < DL_N; j += VEC) {
        twiddle y[DL_SPLIT_COLUMNS] = {{{0}, {0}}};
        DL_UNROLL(8)
        for (size_t n = 0; n < DL_SPLIT_COLUMNS; n++)
            if (n < columns)
                y[n] = factors_of(vec_load(y_hat[n].c + j));
        const dl_poly *row = a;
        for (dl_poly *out = w; out < w + rows; out++, row += columns) {
            vec low = {0}, high = vec_all(4); /* what the flip of bit 15 takes off */
            DL_UNROLL(8)
            for (size_t n = 0; n < DL_SPLIT_COLUMNS; n++)
                if (n < columns) {
                    vec entry = vec_load(row[n].c + j);
                    __asm__("" : "+v"(entry)); /* loaded once, though used twice */
                    low = vec_add_halves(low, entry, y[n].low);
                    high = vec_add_halves(high, entry, y[n].high);
                }
            vec_store(out->c + j, add_over_2_13(high, low));
        }
    }
}

void DL_KERNEL(multiply_matrix)(dl_poly *w, const dl_poly *a, const dl_poly *y_hat, unsigned rows,
                                unsigned columns)
{
    if (columns == 4) /* those of ML-DSA are unrolled */
        multiply_columns(w, a, y_hat, rows, 4);
    else if (columns == 5)
        multiply_columns(w, a, y_hat, rows, 5);
    else if (columns == 7)
        multiply_columns(w, a, y_hat, rows, 7);
    else
        multiply_columns(w, a, y_hat, rows, columns);
    for (unsigned row = 0; row < rows; row++)
        inverse(&w[row], &dl_scale_split);
}
