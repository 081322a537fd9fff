/* sample_eta of kernels/vector/sample.h, with the candidates in bytes until they are stored. */

/* Appends the bytes of `values` whose bits are set. */
DL_INLINE unsigned append_bytes(dl_poly *a, unsigned filled, int8x8_t values, unsigned accepted,
                                unsigned count)
{
    const int16x8_t kept = vmovl_s8(vtbl1_s8(values, vcreate_s8(dl_neon_set_bits[accepted])));
    const vec halves[2] = {vmovl_s16(vget_low_s16(kept)), vmovl_high_s16(kept)};
    if (__builtin_expect(filled + 2 * VEC <= DL_N, 1)) {
        vec_store(a->c + filled, halves[0]);
        vec_store(a->c + filled + VEC, halves[1]);
        return filled + count;
    }
    vec_store_lanes(a->c + filled, halves[0], DL_N - filled);
    if (filled + VEC < DL_N)
        vec_store_lanes(a->c + filled + VEC, halves[1], DL_N - filled - VEC);
    return DL_MIN(filled + count, DL_N);
}

unsigned DL_KERNEL(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                               const dl_eta_rule *rule)
{
    /* Only eta = 2 accepts candidates above 2 eta. */
    const vec_bytes modulo_five = {0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0};
    const int8x16_t value_of = (int8_t)rule->eta - (rule->eta == 2 ? modulo_five : BYTE_INDEX);
    const int8x16_t shift = (BYTE_INDEX & 1) * (int8_t)-rule->high_shift;
    const uint8x16_t keep = vdupq_n_u8((uint8_t)rule->keep),
                     limit = vdupq_n_u8((uint8_t)rule->limit);
    const uint8x16_t bit = (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    for (const uint8_t *end = in + bytes; in < end && filled < DL_N; in += 8) {
        const uint8x16_t eight = vcombine_u8(vld1_u8(in), vdup_n_u8(0));
        const uint8x16_t b = vshlq_u8(vzip1q_u8(eight, eight), shift) & keep;
        uint8x16_t accepted = vcltq_u8(b, limit) & bit;
        DL_DECLASSIFY(&accepted, sizeof accepted, DL_PUBLIC_ACCEPT_BITS);
        EACH (n, 3)
            accepted = vpaddq_u8(accepted, accepted);
        const uint8x16_t counts = vcntq_u8(accepted);
        const int8x16_t values = vqtbl1q_s8(value_of, b);
        filled = append_bytes(a, filled, vget_low_s8(values), accepted[0], counts[0]);
        filled = append_bytes(a, filled, vget_high_s8(values), accepted[1], counts[1]);
    }
    return filled;
}
