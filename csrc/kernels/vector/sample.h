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
    return vec_above(candidates, vec_all((int32_t)limit - 1));
}

DL_INLINE unsigned sample_width(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                                dl_field_rule rule, unsigned bits, int32_t top)
{
    const reading_plan plan = plan_reading(bits, rule.keep);
    if (filled == 0 && groups >= DL_N / 8) { /* refusals are rare, so first hope for none */
        vec most = {0};
        DL_UNROLL(16)
        for (unsigned j = 0; j < DL_N; j += VEC) {
            const vec candidates = load_fields(in + BYTE_OF_FIELD(j, bits), &plan, j);
            most = vec_max_unsigned(most, candidates);
            vec_store(a->c + j, from_top(candidates, top));
        }
        if (!dl_declassified(refused(most, rule.limit) != 0, DL_PUBLIC_ACCEPT_BITS))
            return DL_N;
    }
    for (unsigned j = 0; j < 8 * groups && filled < DL_N; in += BYTES_TO_NEXT(j, bits), j += VEC) {
        const vec candidates = load_fields(in, &plan, j);
        const unsigned accepted = dl_declassified(
            LOW_BITS32(~refused(candidates, rule.limit), DL_MIN(8 * groups - j, VEC)),
            DL_PUBLIC_ACCEPT_BITS);
        filled = append(a, filled, from_top(candidates, top), accepted);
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

unsigned DL_KERNEL(drop_refused)(dl_poly *a)
{
    unsigned filled = 0;
    FOR_EACH_VECTOR (j) {
        const vec candidates = vec_load(a->c + j);
        const unsigned accepted = vec_above(vec_all(DL_Q), candidates);
        vec_store(a->c + filled, vec_compress_public(candidates, accepted));
        filled += (unsigned)__builtin_popcount(accepted);
    }
    return filled;
}

DL_INLINE void store_cutoffs(uint64_t cutoffs[2], const vec all[VECS_IN_EIGHT])
{
    uint16_t narrow[8];
    for (unsigned n = 0; n < 8; n++)
        narrow[n] = (uint16_t)all[n / VEC][n % VEC];
    memcpy(cutoffs, narrow, sizeof narrow);
}

void DL_KERNEL(edge_cutoffs)(uint64_t cutoffs[2], const int32_t uniform[8], const uint32_t *weights,
                             unsigned count)
{
    vec drawn[VECS_IN_EIGHT] = {{0}}, total[VECS_IN_EIGHT] = {{0}};
    memcpy(drawn, uniform, 8 * sizeof *uniform);
    DL_UNROLL(8)
    for (unsigned j = 0; j < count; j++)
        for (unsigned n = 0; n < VECS_IN_EIGHT; n++)
            total[n] -= vec_all((int32_t)weights[j]) > drawn[n];
    store_cutoffs(cutoffs, total);
}

/* Lane j becomes the sum of lanes 0 to j. */
DL_INLINE vec running_sum(vec a)
{
    DL_UNROLL(4)
    for (int32_t step = 1; step < VEC; step *= 2)
        a += vec_permute(a, VEC_INDEX - step) & (VEC_INDEX >= step);
    return a;
}

/* Cut-off number index[j] mod 8. */
DL_INLINE vec cutoff_at(const vec all[VECS_IN_EIGHT], vec index)
{
    const vec first = vec_permute(all[0], index);
    if (VECS_IN_EIGHT == 1)
        return first;
    return first ^ ((first ^ vec_permute(all[VECS_IN_EIGHT - 1], index)) & ((index & 4) != 0));
}

/* Which candidates are on the edge is secret, so each finds its cut-off by a permutation within a
 * register, at the number of edge candidates before it. */
unsigned DL_KERNEL(thin)(dl_poly *a, unsigned kept, unsigned end, uint64_t cutoffs[2],
                         int32_t inner)
{
    uint16_t narrow[8];
    memcpy(narrow, cutoffs, sizeof narrow);
    vec all[VECS_IN_EIGHT] = {{0}}, used = {0};
    for (unsigned n = 0; n < VECS_IN_EIGHT * VEC; n++)
        all[n / VEC][n % VEC] = narrow[n % 8];
    for (unsigned j = kept; j < end; j += VEC) {
        const unsigned count = DL_MIN(end - j, VEC), from = DL_MIN(j, DL_N - VEC);
        vec values = vec_load(a->c + from);
        if (count < VEC)
            values =
                vec_permute(values, VEC_INDEX + (int32_t)(j - from)) & (VEC_INDEX < (int32_t)count);
        const vec sign = values >> 31, depth = (values ^ sign) - sign - inner;
        const vec on_edge = (vec)((uvec)~depth >> 31), so_far = running_sum(on_edge);
        const vec cutoff = cutoff_at(all, used + so_far - on_edge);
        used += vec_permute(so_far, vec_all(VEC - 1));
        const unsigned accepted =
            dl_declassified(LOW_BITS32(vec_above(cutoff, depth), count), DL_PUBLIC_ACCEPT_BITS);
        if (accepted == (1u << VEC) - 1) {
            vec_store(a->c + kept, values);
            kept += VEC;
        } else {
            kept = append(a, kept, values, accepted);
        }
    }
    vec turned[VECS_IN_EIGHT];
    for (int32_t n = 0; n < VECS_IN_EIGHT; n++)
        turned[n] = cutoff_at(all, used + n * VEC + VEC_INDEX);
    store_cutoffs(cutoffs, turned);
    return kept;
}

#ifdef __AVX512VBMI2__
#include "kernels/avx512/sample_eta.h"
#elif defined(__ARM_NEON)
#include "kernels/neon/sample_eta.h"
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
