/* The number-theoretic transform, in two passes over eight vectors at a time.
 *
 * A product is Barrett's: with w' = round(2^31 w / q), it is a w - q round(a w' / 2^31). That takes
 * three instructions, and is at most q/2 + |a| q / 2^32 in size, so below q for any a. */
#include "kernels/neon/neon.h"
#include "kernels/neon/vec.h"
#include "kernels/tables.h"
#include "kernels/vector/field.h"

enum { PART = 8 * VEC }; /* coefficients */

/* Eight factors with their quotients, which the instructions take straight from their lanes. */
typedef struct {
    vec two[4];
} eight_factors;

DL_INLINE eight_factors load_eight(const int32_t pairs[8][2])
{
    eight_factors w;
    vec_load_four(w.two, pairs);
    return w;
}

DL_INLINE vec times_one_of(vec a, const eight_factors *w, unsigned m)
{
    const vec two = w->two[m / 2];
#define TIMES(lane)                                                                                \
    vec_less_multiple((vec)vmulq_laneq_u32((uint32x4_t)a, (uint32x4_t)two, lane),                  \
                      vqrdmulhq_laneq_s32(a, two, lane + 1))
    return m % 2 ? TIMES(2) : TIMES(0);
}

DL_INLINE vec times_each(vec a, const int32_t w[2][4])
{
    return vec_less_multiple((vec)((uvec)a * (uvec)vec_load(w[0])),
                             vqrdmulhq_s32(a, vec_load(w[1])));
}

/* Cooley-Tukey, given the product. */
DL_INLINE void combine(vec *low, vec *high, vec product)
{
    *high = *low - product;
    *low += product;
}

/* Gentleman-Sande, but for the product. */
DL_INLINE vec separate(vec *low, vec high)
{
    const vec difference = high - *low;
    *low += high;
    return difference;
}

DL_INLINE void forward_layer(vec v[8], unsigned distance, const eight_factors *w)
{
    EACH (n, 8)
        if (!(n & distance))
            combine(&v[n], &v[n + distance],
                    times_one_of(v[n + distance], w, (8 + n) / (2 * distance)));
}

DL_INLINE void backward_layer(vec v[8], unsigned distance, const eight_factors *w)
{
    EACH (n, 8)
        if (!(n & distance))
            v[n + distance] =
                times_one_of(separate(&v[n], v[n + distance]), w, (8 + n) / (2 * distance));
}

DL_INLINE void transpose(vec v[4])
{
    const int64x2_t a = (int64x2_t)vtrn1q_s32(v[0], v[1]), b = (int64x2_t)vtrn2q_s32(v[0], v[1]);
    const int64x2_t c = (int64x2_t)vtrn1q_s32(v[2], v[3]), d = (int64x2_t)vtrn2q_s32(v[2], v[3]);
    v[0] = (vec)vtrn1q_s64(a, c), v[1] = (vec)vtrn1q_s64(b, d);
    v[2] = (vec)vtrn2q_s64(a, c), v[3] = (vec)vtrn2q_s64(b, d);
}

DL_INLINE vec first_product(vec a, const eight_factors *w, dl_first_layer form)
{
    const vec zeta = vec_opaque(DL_ZETA_FIRST);
    if (form == DL_FIRST_FULL)
        return times_one_of(a, w, 1);
    if (form == DL_FIRST_LAZY)
        return a * zeta;
    return vec_tailored(vmull_s32(vget_low_s32(a), vget_low_s32(zeta)), vmull_high_s32(a, zeta));
}

DL_INLINE void first_three_layers(dl_poly *out, const dl_poly *a, dl_first_layer form)
{
    const eight_factors w = load_eight(dl_neon_forward.outer);
    for (size_t j = 0; j < PART; j += VEC) {
        vec v[8];
        EACH (n, 8)
            v[n] = vec_load(a->c + j + n * PART);
        EACH (n, 4)
            combine(&v[n], &v[n + 4], first_product(v[n + 4], &w, form));
        forward_layer(v, 2, &w);
        forward_layer(v, 1, &w);
        EACH (n, 8)
            vec_store(out->c + j + n * PART, v[n]);
    }
}

/* Each layer but a tailored or lazy first adds less than q. */
void dl_neon_ntt(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    if (first == DL_FIRST_FULL)
        first_three_layers(out, a, DL_FIRST_FULL);
    else if (first == DL_FIRST_LAZY)
        first_three_layers(out, a, DL_FIRST_LAZY);
    else
        first_three_layers(out, a, DL_FIRST_TAILORED);

    for (size_t part = 0; part < DL_N / PART; part++) {
        const eight_factors w = load_eight(dl_neon_forward.part[part].middle);
        int32_t *at = out->c + part * PART;
        vec v[8];
        EACH (half, 2)
            vec_load_four(v + 4 * half, at + 16 * half);
        EACH (layer, 3)
            forward_layer(v, 4 >> layer, &w);
        EACH (half, 2) {
            const int32_t(*inner)[2][4] = dl_neon_forward.part[part].inner[half];
            vec *u = v + 4 * half;
            transpose(u);
            EACH (n, 2)
                combine(&u[n], &u[n + 2], times_each(u[n + 2], inner[0]));
            EACH (n, 2)
                combine(&u[2 * n], &u[2 * n + 1], times_each(u[2 * n + 1], inner[1 + n]));
            vst4q_s32(at + 16 * half, ((int32x4x4_t){{u[0], u[1], u[2], u[3]}}));
        }
    }
}

/* From 2.5e8, two layers leave sums of four inputs, which are reduced, and sums of two products,
 * below 1.24 q. Six more layers take those to 80 q, whose product is below 0.66 q. */
void dl_neon_inverse_ntt(dl_poly *a)
{
    for (size_t part = 0; part < DL_N / PART; part++) {
        int32_t *at = a->c + part * PART;
        vec v[8];
        EACH (half, 2) {
            const int32_t(*inner)[2][4] = dl_neon_inverse.part[part].inner[half];
            const int32x4x4_t loaded = vld4q_s32(at + 16 * half);
            vec *u = v + 4 * half;
            EACH (n, 4)
                u[n] = loaded.val[n];
            EACH (n, 2)
                u[2 * n + 1] = times_each(separate(&u[2 * n], u[2 * n + 1]), inner[1 + n]);
            EACH (n, 2)
                u[n + 2] = times_each(separate(&u[n], u[n + 2]), inner[0]);
            u[0] = vec_reduce(u[0]);
            transpose(u);
        }
        const eight_factors w = load_eight(dl_neon_inverse.part[part].middle);
        EACH (layer, 3)
            backward_layer(v, 1 << layer, &w);
        EACH (n, 8)
            vec_store(at + n * VEC, v[n]);
    }

    const eight_factors w = load_eight(dl_neon_inverse.outer);
    for (size_t j = 0; j < PART; j += VEC) {
        vec v[8];
        EACH (n, 8)
            v[n] = vec_load(a->c + j + n * PART);
        EACH (layer, 3)
            backward_layer(v, 1 << layer, &w);
        EACH (n, 8)
            vec_store(a->c + j + n * PART, n < 4 ? times_one_of(v[n], &w, 0) : v[n]);
    }
}
