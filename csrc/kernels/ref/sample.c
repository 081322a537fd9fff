/* Rejection sampling, in portable C. */
#include "kernels/ref/bits.h"
#include "kernels/ref/ref.h"

DL_INLINE unsigned sample_width(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                                dl_field_rule rule, unsigned bits)
{
    /* Refusals are rare, so first hope for none. The last group has no slack. */
    for (; DL_64_BIT && bits >= DL_GROUP_SLACK && groups > 1 && filled + 8 <= DL_N;
         groups--, in += bits, filled += 8) {
        int32_t field[8];
        uint32_t accepted = UINT32_MAX; /* in the top bit */
        dl_read_words(field, in, bits);
        DL_UNROLL(8)
        for (unsigned j = 0; j < 8; j++) {
            const uint32_t candidate = (uint32_t)field[j] & rule.keep;
            accepted &= candidate - rule.limit;
            a->c[filled + j] = dl_from_top((int32_t)candidate, rule.top);
        }
        if (!dl_declassified(accepted >> 31, DL_PUBLIC_ACCEPT_BITS))
            break;
    }
    for (; groups && filled < DL_N; groups--, in += bits) {
        int32_t field[8];
        dl_read_group(field, in, bits);
        DL_UNROLL(8)
        for (unsigned j = 0; j < 8; j++) {
            const uint32_t candidate = (uint32_t)field[j] & rule.keep;
            if (dl_declassified(candidate < rule.limit, DL_PUBLIC_ACCEPT_BITS) && filled < DL_N)
                a->c[filled++] = dl_from_top((int32_t)candidate, rule.top);
        }
    }
    return filled;
}

unsigned DL_REF(sample_fields)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                               const dl_field_rule *rule)
{
    if (DL_64_BIT && rule->bits == 24 && rule->keep == 0x7fffff && rule->limit == DL_Q &&
        !rule->top)
        return sample_width(a, filled, in, groups, (dl_field_rule){24, 0x7fffff, DL_Q, 0}, 24);
#define SAMPLE(width) sample_width(a, filled, in, groups, *rule, width)
    return DL_WITH_WIDTH(rule->bits, SAMPLE);
}

unsigned DL_REF(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                            const dl_eta_rule *rule)
{
    /* floor(b / 5) = 205 b >> 10 for b < 16. Only eta = 2 accepts candidates above 2 eta. */
    const unsigned fifth = rule->eta == 2 ? 205 : 0;
    for (unsigned i = 0; i < 2 * bytes && filled < DL_N; i++) {
        const unsigned b = (in[i / 2] >> (i % 2 * rule->high_shift)) & rule->keep;
        a->c[filled] = (int32_t)rule->eta - (int32_t)(b - 5 * (b * fifth >> 10));
        filled += dl_declassified(b < rule->limit, DL_PUBLIC_ACCEPT_BITS);
    }
    return filled;
}

unsigned DL_REF(drop_refused)(dl_poly *a)
{
    unsigned filled = 0;
    for (unsigned j = 0; j < DL_N; j++)
        if (a->c[j] < DL_Q)
            a->c[filled++] = a->c[j];
    return filled;
}

#ifndef DL_PLAIN

void dl_ref_edge_cutoffs(uint64_t cutoffs[2], const int32_t uniform[8], const uint32_t *weights,
                         unsigned count)
{
    cutoffs[0] = cutoffs[1] = 0;
    for (unsigned n = 0; n < 8; n++) {
        uint32_t cutoff = 0;
        for (unsigned j = 0; j < count; j++)
            cutoff += ((uint32_t)uniform[n] - weights[j]) >> 31;
        cutoffs[n / 4] |= (uint64_t)cutoff << 16 * (n % 4);
    }
}

unsigned dl_ref_thin(dl_poly *a, unsigned kept, unsigned end, uint64_t cutoffs[2], int32_t inner)
{
    uint64_t low = cutoffs[0], high = cutoffs[1];
    for (unsigned j = kept; j < end; j++) {
        const int32_t value = a->c[j], sign = value >> 31;
        const int32_t depth = (value ^ sign) - sign - inner;
        a->c[kept] = value;
        kept += dl_declassified((uint32_t)(depth - (int32_t)(low & 0xffff)) >> 31,
                                DL_PUBLIC_ACCEPT_BITS);
        const uint64_t on_edge = (uint64_t)(int64_t)(~depth >> 31);
        const uint64_t next_low = low >> 16 | high << 48, next_high = high >> 16 | low << 48;
        low ^= (low ^ next_low) & on_edge;
        high ^= (high ^ next_high) & on_edge;
    }
    cutoffs[0] = low, cutoffs[1] = high;
    return kept;
}

#endif
