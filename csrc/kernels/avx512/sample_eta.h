/* The sampler of s1 and s2 for VBMI2, which compresses 64 candidates at a time. */

unsigned DL_KERNEL(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                               const dl_eta_rule *rule)
{
    /* Only eta = 2 accepts candidates above 2 eta. */
    const vec values = (int32_t)rule->eta - (rule->eta == 2 ? VEC_INDEX % 5 : VEC_INDEX);
    const __m512i keep = _mm512_set1_epi8((char)rule->keep);
    const __m512i limit = _mm512_set1_epi8((char)rule->limit);
    const __m512i up = _mm512_set1_epi16((short)(8 - rule->high_shift));
    const unsigned room = DL_N - filled;
    _Alignas(DL_ALIGNMENT) uint8_t kept[DL_N + sizeof(vec)];
    unsigned count = 0;

    for (unsigned at = 0; at < bytes && count < room; at += 32) {
        const __m512i wider = _mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)(in + at)));
        const __m512i candidates = (wider | _mm512_sllv_epi16(wider, up)) & keep;
        uint64_t accepted = _mm512_cmplt_epi8_mask(candidates, limit);
        DL_DECLASSIFY(&accepted, sizeof accepted, DL_PUBLIC_ACCEPT_BITS);
        vec_store(kept + count, (vec)_mm512_mask_compress_epi8(candidates, accepted, candidates));
        count += (unsigned)__builtin_popcountll(_bzhi_u64(accepted, DL_MIN(2 * (bytes - at), 64)));
    }
    count = DL_MIN(count, room);
    for (unsigned j = 0; j < count; j += VEC) {
        const vec part = vec_permute(
            values, (vec)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(kept + j))));
        if (j + VEC <= room)
            vec_store(a->c + filled + j, part);
        else
            vec_store_lanes(a->c + filled + j, part, room - j);
    }
    DL_UNROLL(5)
    for (unsigned j = 0; j < DL_N + sizeof(vec); j += sizeof(vec))
        vec_store(kept + j, (vec){0});
    __asm__ volatile("" : : "r"(kept) : "memory"); /* as in dl_wipe */
    return filled + count;
}
