/* The NTT in two passes: two layers across the quarters, and six within each quarter's eight
 * registers. The three innermost work on pairs of registers, which are shuffled so that partners
 * share a lane. */
#include "kernels/avx2/avx2.h"
#include "kernels/avx2/vec.h"

#include "kernels/vector/butterflies.h"

#define FOR_EACH_PAIR(n) DL_UNROLL(4) for (unsigned n = 0; n < 8; n += 2)
enum { QUARTER = DL_N / 4 };

DL_INLINE void swap_halves(vec pair[2])
{
    const __m256i a = NATIVE(pair[0]), b = NATIVE(pair[1]);
    pair[0] = (vec)_mm256_permute2x128_si256(a, b, 0x20);
    pair[1] = (vec)_mm256_permute2x128_si256(a, b, 0x31);
}

/* Within each 128 bits. Three zips restore the order. */
DL_INLINE void zip(vec pair[2])
{
    const __m256i a = NATIVE(pair[0]), b = NATIVE(pair[1]);
    pair[0] = (vec)_mm256_unpacklo_epi32(a, b);
    pair[1] = (vec)_mm256_unpackhi_epi32(a, b);
}

DL_INLINE void unzip(vec pair[2])
{
    const __m256 a = (__m256)pair[0], b = (__m256)pair[1];
    pair[0] = (vec)_mm256_shuffle_ps(a, b, 0x88);
    pair[1] = (vec)_mm256_shuffle_ps(a, b, 0xdd);
}

/* For the pair at coefficient j, in the layer whose partners are `distance` apart. */
DL_INLINE twiddle twiddles(const dl_ntt_constants *constants, unsigned j, unsigned distance)
{
    const unsigned at = (distance == 4 ? 0 : DL_N / 2) + j / 2;
    if (distance == 1)
        return (twiddle){vec_load(constants->low + at), vec_load(constants->high + at)};
    return (twiddle){vec_load(constants->spread_low + at), vec_load(constants->spread_high + at)};
}

DL_INLINE void forward_across(dl_poly *out, const dl_poly *a, dl_first_layer form)
{
    DL_UNROLL(2)
    for (unsigned j = 0; j < QUARTER; j += VEC) {
        vec v[4];
        for (unsigned n = 0; n < 4; n++)
            v[n] = vec_load(a->c + j + n * QUARTER);
        first_layer(&v[0], &v[2], form);
        first_layer(&v[1], &v[3], form);
        LAYER(forward, dl_forward_constants, v, 4, 1, 2);
        for (unsigned n = 0; n < 4; n++)
            vec_store(out->c + j + n * QUARTER, v[n]);
    }
}

DL_INLINE void forward_within(dl_poly *a, unsigned quarter)
{
    const unsigned start = quarter * QUARTER, m = 4 + quarter;
    vec v[8];
    DL_UNROLL(8)
    for (unsigned n = 0; n < 8; n++)
        v[n] = vec_load(a->c + start + n * VEC);
    LAYER(forward, dl_forward_constants, v, 8, 4, m);
    LAYER(forward, dl_forward_constants, v, 8, 2, 2 * m);
    LAYER(forward, dl_forward_constants, v, 8, 1, 4 * m);
    DL_UNROLL(3)
    for (unsigned layer = 0; layer < 3; layer++) {
        FOR_EACH_PAIR (n) {
            if (layer == 0)
                swap_halves(v + n);
            forward(&v[n], &v[n + 1], twiddles(&dl_forward_constants, start + n * VEC, 4 >> layer));
            zip(v + n);
        }
    }
    FOR_EACH_PAIR (n) {
        swap_halves(v + n);
        store_forward(a, start + n * VEC, v[n]);
        store_forward(a, start + (n + 1) * VEC, v[n + 1]);
    }
}

void dl_avx2_ntt(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    if (first == DL_FIRST_FULL)
        forward_across(out, a, DL_FIRST_FULL);
    else if (first == DL_FIRST_LAZY)
        forward_across(out, a, DL_FIRST_LAZY);
    else
        forward_across(out, a, DL_FIRST_TAILORED);
    for (unsigned quarter = 0; quarter < 4; quarter++)
        forward_within(out, quarter);
}

DL_INLINE void backward_within(dl_poly *a, unsigned quarter)
{
    const unsigned start = quarter * QUARTER, m = 4 + quarter;
    vec v[8];
    FOR_EACH_PAIR (n) {
        v[n] = vec_load(a->c + start + n * VEC);
        v[n + 1] = vec_load(a->c + start + (n + 1) * VEC);
        swap_halves(v + n);
    }
    DL_UNROLL(3)
    for (unsigned layer = 0; layer < 3; layer++) {
        FOR_EACH_PAIR (n) {
            unzip(v + n);
            backward_in_layer(layer + 1, &v[n], &v[n + 1],
                              twiddles(&dl_inverse_constants, start + n * VEC, 1 << layer));
            if (layer == 2)
                swap_halves(v + n);
        }
    }
    LAYER(backward, dl_inverse_constants, v, 8, 1, 4 * m);
    LAYER(backward, dl_inverse_constants, v, 8, 2, 2 * m);
    LAYER(backward, dl_inverse_constants, v, 8, 4, m);
    DL_UNROLL(8)
    for (unsigned n = 0; n < 8; n++)
        vec_store(a->c + start + n * VEC, v[n]);
}

/* The inverse's last layer, for coefficient j. */
DL_INLINE void last_layer(dl_poly *out, unsigned j, vec low, vec high)
{
    backward(&low, &high, (twiddle){vec_all(dl_scale.low[1]), vec_all(dl_scale.high[1])});
    low = times(low, (twiddle){vec_all(dl_scale.low[0]), vec_all(dl_scale.high[0])});
    vec_store(out->c + j, vec_fold(low + vec_load(dl_scale.correction + j)) - (1 << 22));
    j += DL_N / 2;
    vec_store(out->c + j, vec_fold(high + vec_load(dl_scale.correction + j)) - (1 << 22));
}

void dl_avx2_inverse_ntt(dl_poly *a)
{
    for (unsigned quarter = 0; quarter < 4; quarter++)
        backward_within(a, quarter);
    DL_UNROLL(2)
    for (unsigned j = 0; j < QUARTER; j += VEC) {
        vec v[4];
        for (unsigned n = 0; n < 4; n++)
            v[n] = vec_load(a->c + j + n * QUARTER);
        LAYER(backward, dl_inverse_constants, v, 4, 1, 2);
        last_layer(a, j, v[0], v[2]);
        last_layer(a, j + QUARTER, v[1], v[3]);
    }
}

void dl_avx2_reduce_tailored(dl_poly *out, const int64_t *z)
{
    reduce_tailored(out, z);
}
