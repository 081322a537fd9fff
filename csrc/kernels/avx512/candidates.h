/* Entries of A, straight from the Keccak state. It needs vector/bits.h. */

/* Three words of each state hold eight candidates, which come out two to a word. */
DL_INLINE void cut_candidates(wide out[4], const uint64_t *state, vec *most)
{
    const wide a = (wide)vec_load(state), b = (wide)vec_load(state + 8);
    const wide c = (wide)vec_load(state + 16);
    const wide from[4] = {a, a >> 48 | b << 16, b >> 32 | c << 32, c};
    const vec spread =
        (VEC_INDEX & 1) * (3 * EACH_BYTE) + (VEC_INDEX & 2) * (4 * EACH_BYTE) + 0x020100;
    EACH (n, 4) {
        const vec both = vec_shuffle_bytes((vec)from[n], spread + (n == 3 ? 2 * EACH_BYTE : 0)) &
                         ((1 << 23) - 1);
        *most = vec_max_unsigned(*most, both);
        out[n] = (wide)both;
    }
}

/* Four words of eight states. Half h of out[n] gets those of state n + 4 h. */
DL_INLINE void gather_fours(wide out[4], const wide words[4])
{
    const __m512i low = {0, 1, 8, 9, 4, 5, 12, 13};
    EACH (odd, 2) {
#define ZIP(a, b)                                                                                  \
    (odd ? _mm512_unpackhi_epi64(NATIVE(a), NATIVE(b))                                             \
         : _mm512_unpacklo_epi64(NATIVE(a), NATIVE(b)))
        const __m512i first = ZIP(words[0], words[1]), second = ZIP(words[2], words[3]);
        out[odd] = (wide)_mm512_permutex2var_epi64(first, low, second);
        out[odd + 2] = (wide)_mm512_permutex2var_epi64(first, low + 2, second);
    }
}

static unsigned keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                  unsigned last, uint8_t *unused)
{
    uint8_t *to[8];
    vec most = {0};
    EACH (part, 7) {
        if (part == 0 || part == 4)
            EACH (lane, 8)
                to[lane] = (part ? lanes & ~last : lanes) >> lane & 1 ? out[lane] : unused;
        wide words[4], fours[4];
        cut_candidates(words, state + 24 * part, &most);
        gather_fours(fours, words);
        EACH (n, 4) {
            _mm256_storeu_si256((__m256i *)to[n] + part, _mm512_castsi512_si256(NATIVE(fours[n])));
            _mm256_storeu_si256((__m256i *)to[n + 4] + part,
                                _mm512_extracti64x4_epi64(NATIVE(fours[n]), 1));
        }
    }
    const vec refused = most >= DL_Q;
    return _mm512_mask_test_epi64_mask((__mmask8)lanes, NATIVE(refused), NATIVE(refused));
}
