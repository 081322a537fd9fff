/* Rejection sampling: compare a vector of candidates, and compress the accepted ones. */
#include "kernels/vector/bits.h"

enum { ALL_LANES = (1 << VEC) - 1 };

DL_INLINE unsigned append(dl_poly *a, unsigned filled, vec values, unsigned count)
{
    if (filled + VEC <= DL_N) {
        vec_store(a->c + filled, values);
        return filled + count;
    }
    vec_store_lanes(a->c + filled, values, DL_N - filled);
    return DL_MIN(filled + count, DL_N);
}

DL_INLINE unsigned below(vec candidates, uint32_t limit)
{
    return dl_declassified(vec_above(vec_all((int32_t)limit), candidates), DL_PUBLIC_ACCEPT_BITS);
}

DL_INLINE unsigned sample_width(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                                dl_field_rule rule, unsigned bits, int32_t top)
{
    const reading_plan plan = plan_reading(bits, rule.keep);
    for (int left = 8 * (int)groups; left > 0 && filled < DL_N; left -= VEC, in += VEC * bits / 8) {
        const vec candidates = read_fields(vec_load(in), &plan), values = from_top(candidates, top);
        unsigned accepted = below(candidates, rule.limit);
        /* Refusals are rare, and predicting none keeps `filled` off the critical path. */
        if (__builtin_expect(accepted == ALL_LANES && left >= VEC, 1)) {
            filled = append(a, filled, values, VEC);
        } else {
            accepted = _bzhi_u32(accepted, (unsigned)DL_MIN(left, VEC));
            filled = append(a, filled, vec_compress(values, accepted),
                            (unsigned)__builtin_popcount(accepted));
        }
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

unsigned DL_KERNEL(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                               const dl_eta_rule *given)
{
    const dl_eta_rule rule = *given;
    /* floor(b / 5) = 205 b >> 10 for b < 16. Only eta = 2 accepts candidates above 2 eta. */
    const vec fifth = vec_all(rule.eta == 2 ? 205 : 0);
    for (const uint8_t *end = in + bytes; in < end && filled < DL_N; in += VEC / 2) {
        const wide spread = vec_load_spread_bytes(in);
        const vec b = vec_low_halves(spread, spread >> rule.high_shift) & (int32_t)rule.keep;
        const vec values =
            vec_add_halves((int32_t)rule.eta - b, vec_halves(b, fifth) >> 10, vec_all(5));
        const unsigned accepted = below(b, rule.limit);
        filled = append(a, filled, vec_compress(values, accepted),
                        (unsigned)__builtin_popcount(accepted));
    }
    return filled;
}
