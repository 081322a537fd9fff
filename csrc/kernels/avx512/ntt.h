/* The NTT with all eight layers in sixteen registers.
 *
 * The four innermost layers work on pairs of registers. Zipping a pair rotates the five bits of
 * its coefficients' index, so each zip brings the next layer's partners into the same lane, and
 * the fifth restores the order. The factors then repeat along the lanes. */
#include "kernels/vector/butterflies.h"

#define FOR_EACH_PAIR(n) DL_UNROLL(8) for (unsigned n = 0; n < VECS; n += 2)

DL_INLINE void rearrange(vec pair[2], vec index, int32_t second)
{
    const vec first = vec_permute2(pair[0], pair[1], index);
    pair[1] = vec_permute2(pair[0], pair[1], index + second);
    pair[0] = first;
}

DL_INLINE void zip(vec pair[2])
{
    rearrange(pair, VEC_INDEX >> 1 | (VEC_INDEX & 1) << 4, 8);
}

DL_INLINE void unzip(vec pair[2])
{
    rearrange(pair, 2 * VEC_INDEX, 1);
}

DL_INLINE void load_all(vec v[VECS], const dl_poly *a)
{
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++)
        v[n] = vec_load(a->c + n * VEC);
}

DL_INLINE void load_unzipped(vec pair[2], const int32_t *in)
{
    pair[0] = vec_load(in);
    pair[1] = vec_load(in + VEC);
    unzip(pair);
}

DL_INLINE vec repeated(const int32_t *values, unsigned count)
{
    if (count == 2)
        return (vec)_mm512_set1_epi64((long long)dl_load64((const uint8_t *)values));
    if (count == 4)
        return (vec)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)values));
    if (count == 8)
        return (vec)_mm512_broadcast_i32x8(_mm256_loadu_si256((const __m256i *)values));
    return vec_load(values);
}

/* For the pair at v[n], in the layer that has `blocks` blocks to a pair. */
DL_INLINE twiddle twiddles(const dl_ntt_constants *constants, unsigned n, unsigned blocks)
{
    const unsigned m = (8 + n / 2) * blocks;
    return (twiddle){repeated(constants->low + m, blocks), repeated(constants->high + m, blocks)};
}

/* All of the transform but its last zip and its correction. */
DL_INLINE void forward_layers(vec v[VECS], dl_first_layer form)
{
    DL_UNROLL(8)
    for (unsigned n = 0; n < VECS / 2; n++)
        first_layer(&v[n], &v[n + 8], form);
    LAYER(forward, dl_forward_constants, v, VECS, 4, 2);
    LAYER(forward, dl_forward_constants, v, VECS, 2, 4);
    LAYER(forward, dl_forward_constants, v, VECS, 1, 8);
    DL_UNROLL(4)
    for (unsigned layer = 1; layer <= 4; layer++) {
        FOR_EACH_PAIR (n) {
            zip(v + n);
            forward(&v[n], &v[n + 1], twiddles(&dl_forward_constants, n, 1u << layer));
        }
    }
}

DL_INLINE void transform(dl_poly *out, const dl_poly *a, dl_first_layer form)
{
    vec v[VECS];
    load_all(v, a);
    forward_layers(v, form);
    FOR_EACH_PAIR (n) {
        zip(v + n);
        store_forward(out, n * VEC, v[n]);
        store_forward(out, (n + 1) * VEC, v[n + 1]);
    }
}

/* Apart, or the compiler hoists the loads that they share until it runs out of registers. */
#define TRANSFORM(name, form)                                                                      \
    __attribute__((noinline)) static void name(dl_poly *out, const dl_poly *a)                     \
    {                                                                                              \
        transform(out, a, form);                                                                   \
    }
TRANSFORM(full, DL_FIRST_FULL)
TRANSFORM(lazy, DL_FIRST_LAZY)
TRANSFORM(tailored, DL_FIRST_TAILORED)

void DL_KERNEL(ntt)(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    (first == DL_FIRST_FULL ? full : first == DL_FIRST_LAZY ? lazy : tailored)(out, a);
}

/* From unzipped pairs, up to the last two layers. */
DL_INLINE void backward_layers(vec v[VECS])
{
    DL_UNROLL(4)
    for (unsigned layer = 1; layer <= 4; layer++) {
        FOR_EACH_PAIR (n) {
            backward_in_layer(layer, &v[n], &v[n + 1],
                              twiddles(&dl_inverse_constants, n, 32 >> layer));
            unzip(v + n);
        }
    }
    LAYER(backward, dl_inverse_constants, v, VECS, 1, 8);
    LAYER(backward, dl_inverse_constants, v, VECS, 2, 4);
}

/* The last two layers, on v[n], v[n + 4], v[n + 8] and v[n + 12]. Each result is one or two
 * products with a single division, and sums start from the correction and `offset` for free. Out:
 * within 12.1 q of `offset`. */
DL_INLINE void last_layers(vec v[VECS], unsigned n, const dl_ntt_ending *ending, int32_t offset)
{
    const vec left = v[n] + v[n + 4], right = v[n + 8] + v[n + 12];
    const vec inputs[4] = {left + right, right - left, v[n + 4] - v[n], v[n + 12] - v[n + 8]};
    static const uint8_t first_factor[4] = {0, 2, 1, 4};
    DL_UNROLL(4)
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        vec low = vec_load(ending->correction + (n + 4 * quarter) * VEC), high = vec_all(offset);
        DL_UNROLL(2)
        for (unsigned term = 0; term <= quarter % 2; term++) {
            const unsigned m = first_factor[quarter] + term;
            const vec halves = inputs[quarter % 2 ? 2 + term : m] ^ 0x8000;
            low = vec_add_halves(low, halves, vec_all(ending->low[m]));
            high = vec_add_halves(high, halves, vec_all(ending->high[m]));
        }
        v[n + 4 * quarter] = add_over_2_13(high, low);
    }
}

DL_INLINE void inverse_from_unzipped(vec v[VECS])
{
    backward_layers(v);
    DL_UNROLL(4)
    for (unsigned n = 0; n < 4; n++) {
        last_layers(v, n, &dl_times_2_32, 1 << 22);
        DL_UNROLL(4)
        for (unsigned m = n; m < VECS; m += 4)
            v[m] = vec_fold(v[m]) - (1 << 22); /* with that offset, vec_reduce */
    }
}

DL_INLINE void load_inverse(vec v[VECS], const dl_poly *a)
{
    FOR_EACH_PAIR (n)
        load_unzipped(v + n, a->c + n * VEC);
    inverse_from_unzipped(v);
}

void DL_KERNEL(inverse_ntt)(dl_poly *a)
{
    vec v[VECS];
    load_inverse(v, a);
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++)
        vec_store(a->c + n * VEC, v[n]);
}

void DL_KERNEL(reduce_tailored)(dl_poly *out, const int64_t *z)
{
    reduce_tailored(out, z);
}
