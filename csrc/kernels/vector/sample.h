/* Rejection sampling: compare a vector of candidates, and compress the accepted ones. */
#include "kernels/vector/bits.h"

DL_INLINE unsigned append(dl_poly *a, unsigned filled, vec values, unsigned accepted)
{
    const unsigned total = filled + (unsigned)__builtin_popcount(accepted);
    values = vec_compress(values, accepted);
    if (filled + VEC <= DL_N) {
        vec_store(a->c + filled, values);
        return total;
    }
    vec_store_lanes(a->c + filled, values, DL_N - filled);
    return DL_MIN(total, DL_N);
}

DL_INLINE unsigned refused(vec candidates, uint32_t limit)
{
    return dl_declassified(vec_above(candidates, vec_all((int32_t)limit - 1)),
                           DL_PUBLIC_ACCEPT_BITS);
}

DL_INLINE unsigned sample_width(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                                dl_field_rule rule, unsigned bits, int32_t top)
{
    const reading_plan plan = plan_reading(bits, rule.keep);
    for (size_t left = 8 * groups; left && filled < DL_N;) {
        /* Refusals are rare, and predicting none keeps `filled` off the critical path. */
        const size_t whole = DL_MIN(left, DL_N - filled) / VEC * VEC;
        int32_t *out = a->c + filled;
        size_t j = 0;
        DL_UNROLL(4)
        for (; j < whole; j += VEC, in += VEC * bits / 8) {
            const vec candidates = read_fields(vec_load(in), &plan);
            if (__builtin_expect(refused(candidates, rule.limit), 0))
                break;
            vec_store(out + j, from_top(candidates, top));
        }
        filled += (unsigned)j;
        left -= j;
        if (!left || filled == DL_N)
            break;
        const vec candidates = read_fields(vec_load(in), &plan);
        const unsigned count = (unsigned)DL_MIN(left, VEC);
        filled = append(a, filled, from_top(candidates, top),
                        _bzhi_u32(~refused(candidates, rule.limit), count));
        in += VEC * bits / 8;
        left -= count;
    }
    return filled;
}

unsigned DL_KERNEL(sample_fields)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                                  const dl_field_rule *rule)
{
    if (rule->bits == 24 && !rule->top) /* the matrix */
        return sample_width(a, filled, in, groups, *rule, 24, 0);
    return sample_width(a, filled, in, groups, *rule, rule->bits, rule->top);
}

#ifdef __AVX512VBMI2__
#include "kernels/avx512/sample_eta.h"
#else

DL_INLINE unsigned sample_short(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                                dl_eta_rule rule, int modulo_five)
{
    const uvec shift =
        (uvec)((VEC_INDEX >> 1 & 3) * 8 + (VEC_INDEX & 1) * (int32_t)rule.high_shift);
    for (const uint8_t *end = in + bytes; in < end && filled < DL_N; in += VEC / 2) {
        const vec b = (vec)((uvec)vec_load_for_nibbles(in) >> shift) & (int32_t)rule.keep;
        const unsigned accepted = vec_above(vec_all((int32_t)rule.limit), b);
        vec values = (int32_t)rule.eta - b;
        if (modulo_five) /* floor(b / 5) = 205 b >> 10 for b < 16 */
            values = vec_add_halves(values, vec_halves(b, vec_all(205)) >> 10, vec_all(5));
        filled = append(a, filled, values, dl_declassified(accepted, DL_PUBLIC_ACCEPT_BITS));
    }
    return filled;
}

/* Only eta = 2 accepts candidates above 2 eta. */
unsigned DL_KERNEL(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                               const dl_eta_rule *rule)
{
    return rule->eta == 2 ? sample_short(a, filled, in, bytes, *rule, 1)
                          : sample_short(a, filled, in, bytes, *rule, 0);
}

#endif
