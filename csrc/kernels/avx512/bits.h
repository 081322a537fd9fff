/* The plans of kernels/vector/bits.h for VBMI, which moves bytes across the whole register. */

typedef struct {
    vec bytes, mask;
    uvec shift;
} reading_plan;

DL_INLINE reading_plan plan_reading(unsigned bits, uint32_t keep)
{
    const vec at = VEC_INDEX * (int32_t)bits;
    return (reading_plan){.bytes = (at >> 3) * EACH_BYTE + 0x03020100,
                          .mask = vec_all((int32_t)(keep & ((1u << bits) - 1))),
                          .shift = (uvec)at & 7};
}

DL_INLINE vec read_fields(vec packed, const reading_plan *plan)
{
    return (vec)((uvec)vec_permute_bytes(packed, plan->bytes) >> plan->shift) & plan->mask;
}

/* A byte comes from the field that has its lowest bit and the one that has its highest. That needs
 * a width of 4, or of 7 and up. */
typedef struct {
    uvec shift;
    vec bytes[2];
} writing_plan;

DL_INLINE writing_plan plan_writing(unsigned bits)
{
    writing_plan plan = {.shift = (uvec)VEC_INDEX * bits & 7};
    DL_UNROLL(8)
    for (unsigned n = 0; n < 8; n++) {
        const uvec byte = 4 * (uvec)VEC_INDEX + n / 2;
        const uvec field = (8 * byte + 7 * (n % 2)) * (65535 / bits + 1) >> 16;
        plan.bytes[n % 2] |= (vec)(((4 * field + byte - (field * bits >> 3)) & 63) << n / 2 * 8);
    }
    return plan;
}

DL_INLINE vec write_fields(vec fields, const writing_plan *plan)
{
    const vec shifted = (vec)((uvec)fields << plan->shift);
    return vec_permute_bytes(shifted, plan->bytes[0]) | vec_permute_bytes(shifted, plan->bytes[1]);
}
