/* The sampler of s1 and s2 for VBMI2, which compresses 64 candidates at a time. */

unsigned DL_KERNEL(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                               const dl_eta_rule *rule)
{
    /* Only eta = 2 accepts candidates above 2 eta. */
    const vec values = (int32_t)rule->eta - (rule->eta == 2 ? VEC_INDEX % 5 : VEC_INDEX);
    const __m512i places = NATIVE(VEC_INDEX * (4 * EACH_BYTE) + 0x03020100);
    const __m512i keep = _mm512_set1_epi8((char)rule->keep);
    const __m512i limit = _mm512_set1_epi8((char)rule->limit);
    const vec_shorts up = (vec_shorts)_mm512_set1_epi16((short)(8 - rule->high_shift));

    for (unsigned at = 0; at < bytes; at += 32) {
        const __m512i wider = _mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)(in + at)));
        const __m512i candidates = (wider | _mm512_sllv_epi16(wider, NATIVE(up))) & keep;
        uint64_t accepted =
            _bzhi_u64(_mm512_cmplt_epi8_mask(candidates, limit), DL_MIN(2 * (bytes - at), 64));
        DL_DECLASSIFY(&accepted, sizeof accepted, DL_PUBLIC_ACCEPT_BITS);

        const vec kept = vec_permute_bytes(
            (vec)candidates, (vec)_mm512_mask_compress_epi8(places, accepted, places));
        const unsigned count = DL_MIN((unsigned)__builtin_popcountll(accepted), DL_N - filled);
        const uint64_t lanes = _bzhi_u64(UINT64_MAX, count);
        DL_UNROLL(4)
        for (unsigned n = 0; n < 64; n += VEC) {
            const vec part = vec_permute(values, vec_permute_bytes(kept, VEC_INDEX + (int32_t)n));
            _mm512_mask_storeu_epi32((int32_t *)a + filled + n, (__mmask16)(lanes >> n),
                                     NATIVE(part));
        }
        filled += count;
    }
    return filled;
}
