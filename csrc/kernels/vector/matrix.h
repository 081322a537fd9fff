/* A times NTT(y) in 16-bit multiply-adds, which VNNI accumulates for free. It needs ntt.h.
 *
 * An entry of A is held as the halves of L + 2^13 H. With y = y0 + 2^13 y1, and since
 * 2^26 = 8 (2^13 - 1) modulo q, its product with y is T0 + 2^13 T1 for
 *     T0 = L y0 - 8 H y1       = (L - 8 H) y1 + L (y0 - y1),
 *     T1 = L y1 + H (y0 + 8 y1) = (L - 8 H) y1 + H (y0 + 16 y1).
 * Two columns share an instruction in the second form, and so take three. An odd column takes two
 * in the first. The sums are divided by 2^13, and stay below 2.5e8 for SPLIT_COLUMNS terms.
 *
 * Under half of the instructions multiply, on purpose: see "Intel's clock" in
 * docs/architecture.md. Each pair of vectors is in the unzipped order of the transforms' core. */

enum { SPLIT_COLUMNS = 8 };

/* The low and the high parts of two values below 2^24 in size, side by side. */
DL_INLINE vec_shorts low_parts(vec a, vec b)
{
    return (vec_shorts)vec_pair_halves(a, b) & 8191;
}

#ifdef __AVX512VBMI__
DL_INLINE vec_shorts high_parts(vec a, vec b)
{
    const __m512i from_bit_13 = _mm512_set1_epi64(0x352d352d150d150d);
    return (vec_shorts)_mm512_mask_multishift_epi64_epi8(NATIVE(a >> 13), 0xcccccccccccccccc,
                                                         from_bit_13, NATIVE(b));
}

DL_INLINE vec both_parts(vec a)
{
    const vec at = (VEC_INDEX & 1) * 0x20202020 + 0x150d0800;
    return (vec)_mm512_multishift_epi64_epi8(NATIVE(at), NATIVE(a)) & ~0xe000;
}
#else
DL_INLINE vec_shorts high_parts(vec a, vec b)
{
    return (vec_shorts)vec_blend_halves(a >> 13, (vec)((uvec)b << 3));
}

DL_INLINE vec both_parts(vec a)
{
    return vec_blend_halves(a & 8191, (vec)((uvec)a << 3));
}
#endif

/* Of two columns, the first becomes their L and the second their H. The columns take turns vector
 * by vector: a polynomial apart, they would crowd into a few sets of the cache. */
static void split_row(dl_poly *out, const dl_poly *a, unsigned columns)
{
    for (unsigned column = 0; column < columns; column += 2) {
        DL_UNROLL(8)
        for (size_t n = 0; n < VECS; n += 2) {
            vec first[2], second[2];
            load_unzipped(first, a[column].c + n * VEC);
            if (column + 1 < columns)
                load_unzipped(second, a[column + 1].c + n * VEC);
            DL_UNROLL(2)
            for (unsigned m = 0; m < 2; m++) {
                int32_t *at = (int32_t *)out + ((n + m) * columns + column) * VEC;
                if (column + 1 < columns) {
                    vec_store(at, (vec)low_parts(first[m], second[m]));
                    vec_store(at + VEC, (vec)high_parts(first[m], second[m]));
                } else {
                    vec_store(at, both_parts(first[m]));
                }
            }
        }
    }
}

/* What multiplies L - 8 H, L and H; or for an odd column, (L, H) in T0 and in T1. */
typedef struct {
    vec shared, low, high;
} factors;

DL_INLINE factors factors_of_two(vec a, vec b)
{
    a = vec_fold(a), b = vec_fold(b);
    const vec_shorts y0 = low_parts(a, b), y1 = high_parts(a, b);
    return (factors){(vec)y1, (vec)(y0 - y1), (vec)(y0 + y1 * 16)};
}

DL_INLINE factors factors_of_one(vec y)
{
    const uvec halves = (uvec)both_parts(vec_fold(y)), swapped = halves << 16 | halves >> 16;
    const vec_shorts low = (vec_shorts)halves * (vec_shorts)vec_opaque(-8 * 65536 + 1);
    return (factors){.low = (vec)low,
                     .high = vec_blend_halves((vec)swapped, (vec)((vec_shorts)swapped - low))};
}

DL_INLINE vec load_once(const int32_t *in)
{
    vec a = vec_load(in);
    __asm__("" : "+v"(a));
    return a;
}

/* A row's entries, and what T0 and T1 have of them so far. */
typedef struct {
    vec entries[SPLIT_COLUMNS];
    vec low, high;
} row_sum;

DL_INLINE void start_sum(row_sum *sum, const int32_t *row, const factors *y, unsigned columns)
{
    vec shared = {0}, *entry = sum->entries;
    DL_UNROLL(8)
    for (size_t n = 0; n < SPLIT_COLUMNS; n++) {
        entry[n] = n < columns ? load_once(row + n * VEC) : (vec){0};
        if (n < columns && n % 2) {
            const vec mixed = (vec)((vec_shorts)entry[n - 1] - (vec_shorts)entry[n] * 8);
            shared = n == 1 ? vec_halves(mixed, y->shared)
                            : vec_add_halves(shared, mixed, y[n / 2].shared);
        }
    }
    sum->low = sum->high = shared;
}

DL_INLINE void complete_sum(row_sum *sum, const factors *y, unsigned columns)
{
    DL_UNROLL(4)
    for (size_t n = 0; n < SPLIT_COLUMNS; n += 2)
        if (n < columns) {
            sum->low = vec_add_halves(sum->low, sum->entries[n], y[n / 2].low);
            sum->high =
                vec_add_halves(sum->high, sum->entries[n + (n + 1 < columns)], y[n / 2].high);
        }
}

DL_INLINE vec over_2_13(row_sum sum)
{
    const vec rest = sum.low & 8191; /* over 2^13, it is -1023 times itself */
    vec shifted = rest << 10;
    __asm__("" : "+v"(shifted)); /* or the compiler makes a multiplication of it */
    return sum.high + (sum.low >> 13) + (rest - shifted);
}

DL_INLINE void multiply_columns(dl_poly *w, const dl_poly *a, const dl_poly *y_hat, unsigned rows,
                                unsigned columns)
{
    for (size_t j = 0; j < DL_N; j += VEC) {
        factors y[SPLIT_COLUMNS / 2] = {{{0}, {0}, {0}}};
        DL_UNROLL(4)
        for (size_t n = 0; n < SPLIT_COLUMNS; n += 2)
            if (n + 1 < columns)
                y[n / 2] = factors_of_two(vec_load(y_hat[n].c + j), vec_load(y_hat[n + 1].c + j));
            else if (n < columns)
                y[n / 2] = factors_of_one(vec_load(y_hat[n].c + j));
        /* Where the registers allow it, three rows are under way, so that no step waits long for
         * the one before it. */
        enum { LAG = HELD_VECS == VECS };
        row_sum sums[3] = {0};
        DL_UNROLL(10)
        for (size_t row = 0; row < rows + 2 * LAG; row++) {
            sums[2] = sums[1], sums[1] = sums[0];
            if (row < rows)
                start_sum(&sums[0], (const int32_t *)a + (row * DL_N + j) * columns, y, columns);
            if (row - LAG < rows)
                complete_sum(&sums[LAG], y, columns);
            if (row - 2 * LAG < rows)
                vec_store(w[row - 2 * LAG].c + j, over_2_13(sums[2 * LAG]));
        }
    }
}

__attribute__((noinline)) static void
multiply_matrix(dl_poly *w, const dl_poly *a, const dl_poly *y_hat, unsigned rows, unsigned columns)
{
    if (rows == 4 && columns == 4) /* those of ML-DSA are unrolled */
        multiply_columns(w, a, y_hat, 4, 4);
    else if (rows == 6 && columns == 5)
        multiply_columns(w, a, y_hat, 6, 5);
    else if (rows == 8 && columns == 7)
        multiply_columns(w, a, y_hat, 8, 7);
    else
        multiply_columns(w, a, y_hat, rows, columns);
}
