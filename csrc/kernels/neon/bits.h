/* The plans of kernels/vector/bits.h for four fields. If their width is odd, every second vector
 * starts in the middle of a byte, so each plan has a form for those. */

typedef struct {
    vec bytes[2], mask;
    vec shift[2]; /* to the left, so negative */
} reading_plan;

DL_INLINE reading_plan plan_reading(unsigned bits, uint32_t keep)
{
    reading_plan plan = {.mask = vec_all((int32_t)(keep & ((1u << bits) - 1)))};
    EACH (second, 2) {
        const vec at = VEC_INDEX * (int32_t)bits + (int32_t)(second * 4 * bits % 8);
        plan.bytes[second] = (at >> 3) * EACH_BYTE + 0x03020100;
        plan.shift[second] = -(at & 7);
    }
    return plan;
}

DL_INLINE vec read_fields_at(vec packed, const reading_plan *plan, unsigned j)
{
    const vec placed = vec_shuffle_bytes(packed, j % 8 ? plan->bytes[1] : plan->bytes[0]);
    return (vec)vshlq_u32((uint32x4_t)placed, j % 8 ? plan->shift[1] : plan->shift[0]) & plan->mask;
}

/* Two fields make a pair of 64 bits. The pairs share a byte, so they move apart and are or-ed. */
typedef struct {
    unsigned bits;
    wide shift[2];
    vec later[2]; /* the bytes of the second pair */
} writing_plan;

DL_INLINE writing_plan plan_writing(unsigned bits)
{
    writing_plan plan = {.bits = bits};
    EACH (second, 2) {
        const unsigned start = second * 4 * bits % 8, middle = start + 2 * bits;
        const vec_bytes byte = BYTE_INDEX - (int8_t)(middle / 8);
        plan.shift[second] = (wide){start, middle % 8};
        plan.later[second] = (vec)((byte + 8) | (byte < 0));
    }
    return plan;
}

DL_INLINE vec write_fields_at(vec fields, const writing_plan *plan, unsigned j, const uint8_t *out)
{
    const int shares_a_byte = j * plan->bits % 8 != 0;
    const wide both = (wide)fields, shift = shares_a_byte ? plan->shift[1] : plan->shift[0];
    const wide pairs = ((both & UINT32_MAX) | both >> 32 << plan->bits) << shift;
    const vec packed =
        (vec)(pairs & (wide){UINT64_MAX, 0}) |
        vec_shuffle_bytes((vec)pairs, shares_a_byte ? plan->later[1] : plan->later[0]);
    return shares_a_byte ? packed | (vec){*out} : packed;
}

DL_INLINE vec write_fields(vec fields, const writing_plan *plan)
{
    return write_fields_at(fields, plan, 0, NULL);
}
