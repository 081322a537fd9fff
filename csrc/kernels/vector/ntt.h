/* The NTT, in four passes of two layers. It needs a back end's pairs.h.
 *
 * A pass works on HELD_VECS vectors at a time. AVX-512 holds them all, so there the passes join up
 * in the registers. AVX2 goes through memory, since a short pass leaves the CPU more to overlap
 * than a long one. The layers whose partners lie within a vector work on pairs of registers. */
#include "kernels/vector/butterflies.h"

enum { QUARTER = VECS / 4, STRIPE = HELD_VECS / 4 };

#define FOR_EACH_PAIR(n) DL_UNROLL(8) for (size_t n = 0; n < HELD_VECS; n += 2)
/* The groups of consecutive vectors, and the stripes that the four quarters have in a group. */
#define FOR_EACH_GROUP(first) DL_UNROLL(1) for (size_t first = 0; first < VECS; first += HELD_VECS)
#define FOR_EACH_STRIPE(first) DL_UNROLL(1) for (size_t first = 0; first < QUARTER; first += STRIPE)
#define ACROSS(first, n) ((first) + (n) % STRIPE + (n) / STRIPE * QUARTER)

DL_INLINE void copy_group(vec *out, const vec *in)
{
    EACH (n, HELD_VECS)
        out[n] = in[n];
}

DL_INLINE void load_group(vec held[HELD_VECS], const dl_poly *a, size_t first)
{
    EACH (n, HELD_VECS)
        held[n] = vec_load(a->c + (first + n) * VEC);
}

DL_INLINE void load_unzipped(vec pair[2], const int32_t *in)
{
    pair[0] = vec_load(in);
    pair[1] = vec_load(in + VEC);
    unzip(pair);
}

/* The factor of the butterfly whose first vector is number n of the group at `first`. */
DL_INLINE twiddle factor_for(const dl_ntt_constants *constants, size_t first, size_t n,
                             unsigned distance)
{
    if (distance >= VEC)
        return twiddle_at(constants,
                          (VECS + first) / (2 * distance / VEC) + n / (2 * distance / VEC));
    return (twiddle){pair_factors(&constants->low, (first + n) * VEC, distance),
                     pair_factors(&constants->high, (first + n) * VEC, distance)};
}

/* One layer on a group, between coefficients that are `distance` apart. */
DL_INLINE void forward_layer(vec held[HELD_VECS], size_t first, unsigned distance)
{
    const unsigned apart = (distance + VEC - 1) / VEC;
    EACH (n, HELD_VECS)
        if (!(n & apart)) {
            if (distance < VEC)
                pair_inward(held + n, distance);
            forward(&held[n], &held[n + apart],
                    factor_for(&dl_forward_constants, first, n, distance));
        }
}

/* The sums double in each layer. From 2.5e8 they last for three and are folded there, and what is
 * left then, below 6.6e7, lasts for the other five. */
DL_INLINE void backward_layer(vec held[HELD_VECS], size_t first, unsigned distance)
{
    const unsigned apart = (distance + VEC - 1) / VEC;
    EACH (n, HELD_VECS)
        if (!(n & apart)) {
            backward(&held[n], &held[n + apart],
                     factor_for(&dl_inverse_constants, first, n, distance));
            if (distance == 4)
                held[n] = vec_fold(held[n]);
            if (distance < VEC)
                pair_outward(held + n, distance);
        }
}

/* A pass of two such layers, from `distance` on. */
#define PASS(layer, v, distance, next)                                                             \
    FOR_EACH_GROUP (first) {                                                                       \
        vec held[HELD_VECS];                                                                       \
        copy_group(held, v + first);                                                               \
        layer(held, first, distance);                                                              \
        layer(held, first, next);                                                                  \
        copy_group(v + first, held);                                                               \
    }

/* ---- Forward ---- */

DL_INLINE void transform(dl_poly *out, const dl_poly *a, dl_first_layer form, int unzipped)
{
    vec v[VECS], group[HELD_VECS];
    FOR_EACH_STRIPE (first) {
        EACH (n, HELD_VECS)
            group[n] = vec_load(a->c + ACROSS(first, n) * VEC);
        EACH (n, 2 * STRIPE)
            first_layer(&group[n], &group[n + 2 * STRIPE], form);
        EACH (n, HELD_VECS)
            if (!(n & STRIPE))
                forward(&group[n], &group[n + STRIPE],
                        twiddle_at(&dl_forward_constants, 2 + n / (2 * STRIPE)));
        EACH (n, HELD_VECS)
            v[ACROSS(first, n)] = group[n];
    }
    PASS(forward_layer, v, 32, 16);
    PASS(forward_layer, v, 8, 4);
    const int32_t *correction = unzipped ? dl_unzipped_correction[VEC / 16] : dl_forward_correction;
    FOR_EACH_GROUP (first) {
        copy_group(group, v + first);
        forward_layer(group, first, 2);
        forward_layer(group, first, 1);
        EACH (n, HELD_VECS) {
            if (!unzipped && n % 2 == 0)
                zip(group + n);
            const size_t j = (first + n) * VEC;
            vec_store(out->c + j, group[n] + vec_load(correction + j));
        }
    }
}

/* Apart, or the compiler hoists the loads that they share until it runs out of registers. */
#define TRANSFORM(name, form)                                                                      \
    __attribute__((noinline)) static void name(dl_poly *out, const dl_poly *a)                     \
    {                                                                                              \
        transform(out, a, form, 0);                                                                \
    }
TRANSFORM(full, DL_FIRST_FULL)
TRANSFORM(lazy, DL_FIRST_LAZY)
TRANSFORM(tailored, DL_FIRST_TAILORED)

void DL_KERNEL(ntt)(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    (first == DL_FIRST_FULL ? full : first == DL_FIRST_LAZY ? lazy : tailored)(out, a);
}

/* ---- Inverse: start_inverse on each group, middle_layers, and last_layers on each stripe ---- */

/* Takes unzipped pairs. */
DL_INLINE void start_inverse(vec v[VECS], vec group[HELD_VECS], size_t first)
{
    backward_layer(group, first, 1);
    backward_layer(group, first, 2);
    copy_group(v + first, group);
}

DL_INLINE void middle_layers(vec v[VECS])
{
    PASS(backward_layer, v, 4, 8);
    PASS(backward_layer, v, 16, 32);
}

/* The last two layers, on vector n of each quarter. Each result is one or two products with a
 * single division, and sums start from the correction and `offset`. Out: within 12.1 q of that. */
DL_INLINE void last_layers(vec out[4], const vec v[VECS], size_t n, const dl_ntt_ending *ending,
                           int32_t offset)
{
    const vec a = v[n], b = v[n + QUARTER], c = v[n + 2 * QUARTER], d = v[n + 3 * QUARTER];
    const vec left = a + b, right = c + d;
    const vec inputs[4] = {left + right, right - left, b - a, d - c};
    static const uint8_t first_factor[4] = {0, 2, 1, 4};
    EACH (quarter, 4) {
        vec low = vec_load(ending->correction + (n + QUARTER * quarter) * VEC);
        vec high = vec_all(offset);
        EACH (term, 1 + quarter % 2) {
            const unsigned m = first_factor[quarter] + term;
            const vec halves = inputs[quarter % 2 ? 2 + term : m] ^ 0x8000;
            low = vec_add_halves(low, halves, vec_all(ending->low[m]));
            high = vec_add_halves(high, halves, vec_all(ending->high[m]));
        }
        out[quarter] = add_over_2_13(high, low);
    }
}

#define FOR_EACH_IN_QUARTER(n)                                                                     \
    FOR_EACH_STRIPE (stripe)                                                                       \
    DL_UNROLL(4) for (size_t in_stripe = 0, n = stripe; in_stripe < STRIPE; in_stripe++, n++)

/* last_layers, for the values of `inverse_ntt`. */
DL_INLINE void end_inverse(vec out[4], const vec v[VECS], size_t n)
{
    last_layers(out, v, n, &dl_times_2_32, 1 << 22);
    EACH (quarter, 4)
        out[quarter] = vec_fold(out[quarter]) - (1 << 22); /* with that offset, vec_reduce */
}

DL_INLINE void inverse(dl_poly *out, const dl_poly *a)
{
    vec v[VECS], group[HELD_VECS], four[4];
    FOR_EACH_GROUP (first) {
        FOR_EACH_PAIR (n)
            load_unzipped(group + n, a->c + (first + n) * VEC);
        start_inverse(v, group, first);
    }
    middle_layers(v);
    FOR_EACH_IN_QUARTER (n) {
        end_inverse(four, v, n);
        EACH (quarter, 4)
            vec_store(out->c + (n + quarter * QUARTER) * VEC, four[quarter]);
    }
}

void DL_KERNEL(inverse_ntt)(dl_poly *a)
{
    inverse(a, a);
}

void DL_KERNEL(reduce_tailored)(dl_poly *out, const int64_t *z)
{
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, vec_narrow(vec_tailored((wide)vec_load(z + j)),
                                         vec_tailored((wide)vec_load(z + j + VEC / 2))));
}
