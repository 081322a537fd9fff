/* SampleInBall with its refusals found 64 at a time, for VBMI2. Everything here is public. */

/* The first tau accepted bytes of 128. Returns 0 if there are fewer. */
DL_INLINE int accept_bytes(__m512i *accepted, const uint8_t *bytes, unsigned tau)
{
    const __m512i places = NATIVE(VEC_INDEX * (4 * EACH_BYTE) + 0x03020100);
    unsigned count = 0;
    *accepted = _mm512_setzero_si512();
    for (unsigned at = 0; at < 128 && count < tau; at += 64) {
        const __m512i next = NATIVE(vec_load(bytes + at));
        const __m512i limits =
            _mm512_adds_epu8(places, _mm512_set1_epi8((char)(DL_N - tau + count)));
        /* Each refusal lowers the limits after it, which may refuse more, but never fewer. */
        uint64_t kept = _mm512_cmple_epu8_mask(next, limits), before;
#define REFUSE_MORE                                                                                \
    kept = _mm512_mask_cmple_epu8_mask(kept, next, _mm512_maskz_expand_epi8(kept, limits))
        REFUSE_MORE;
        do {
            before = kept;
            REFUSE_MORE;
        } while (kept != before);
        *accepted = _mm512_mask_expand_epi8(*accepted, UINT64_MAX << count,
                                            _mm512_maskz_compress_epi8(kept, next));
        count += (unsigned)__builtin_popcountll(kept);
    }
    return count >= tau;
}

static int sample_ball(dl_challenge *c, const uint8_t block[136], unsigned tau)
{
    __m512i accepted;
    if (!accept_bytes(&accepted, block + 8, tau))
        return 0;
    /* The shuffle of kernels/unfused.c. moved[63] takes the moves of zeros. */
    _Alignas(DL_ALIGNMENT) uint8_t drawn[64], entry[DL_N], moved[128];
    vec_store(drawn, (vec)accepted);
    vec_store(moved + 64, (vec)accepted);
    DL_UNROLL(4)
    for (unsigned j = 0; j < DL_N; j += sizeof(vec))
        vec_store(entry + j, (vec){0});
    DL_UNROLL(4)
    for (size_t n = 0, i = DL_N - tau; i < DL_N; i++) {
        const size_t j = drawn[n];
        moved[63 + (size_t)(entry[i] = entry[j])] = (uint8_t)i;
        entry[j] = (uint8_t)++n;
    }
    vec_store(c->position, vec_load(moved + 64));
    c->signs = dl_load64(block);
    c->count = tau;
    return 1;
}
