/* Moving bytes into and out of eight interleaved Keccak states. */
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/vec.h"

/* Eight words from each of eight places, transposed. The loads do a third of the shuffling. */
DL_INLINE void load_transposed(vec out[8], const uint8_t *const in[8], size_t offset)
{
    const __m512i low = {0, 1, 8, 9, 4, 5, 12, 13}, high = low + 2;
    EACH (half, 2) {
        __m512i both[4];
        EACH (n, 4) {
#define PART(n) _mm256_loadu_si256((const __m256i *)(in[n] + offset) + half)
            both[n] = _mm512_inserti64x4(_mm512_castsi256_si512(PART(n)), PART(n + 4), 1);
        }
        const __m512i even01 = _mm512_unpacklo_epi64(both[0], both[1]);
        const __m512i even23 = _mm512_unpacklo_epi64(both[2], both[3]);
        const __m512i odd01 = _mm512_unpackhi_epi64(both[0], both[1]);
        const __m512i odd23 = _mm512_unpackhi_epi64(both[2], both[3]);
        out[4 * half] = (vec)_mm512_permutex2var_epi64(even01, low, even23);
        out[4 * half + 1] = (vec)_mm512_permutex2var_epi64(odd01, low, odd23);
        out[4 * half + 2] = (vec)_mm512_permutex2var_epi64(even01, high, even23);
        out[4 * half + 3] = (vec)_mm512_permutex2var_epi64(odd01, high, odd23);
    }
}

enum { RATE = 17, LAST_WORD_128 = 20 };

DL_INLINE void blank_past_rate(uint64_t *state, vec kept, unsigned padded)
{
    const vec padding = (vec)_mm512_maskz_set1_epi64((__mmask8)padded, INT64_MIN);
    DL_UNROLL(8)
    for (unsigned w = RATE; w < 25; w++)
        vec_store(state + 8 * w,
                  (vec_load(state + 8 * w) & kept) ^ (w == LAST_WORD_128 ? padding : (vec){0}));
}

/* Apart from the other way, or the compiler runs out of registers and spills seeds. */
__attribute__((noinline)) static void add_transposed(uint64_t *state, const uint8_t *const in[],
                                                     unsigned fed, vec kept)
{
    static const uint8_t nothing[8 * RATE];
    const uint8_t *from[8];
    vec words[RATE];
    EACH (lane, 8)
        from[lane] = fed >> lane & 1 ? in[lane] : nothing;
    EACH (w, RATE) {
        if (w < 16 && w % 8 == 0)
            load_transposed(words + w, from, 8 * w);
#define LAST(n) dl_load64(from[n] + 128)
        if (w == 16)
            words[w] =
                (vec)(wide){LAST(0), LAST(1), LAST(2), LAST(3), LAST(4), LAST(5), LAST(6), LAST(7)};
        vec_store(state + 8 * w, (vec_load(state + 8 * w) & kept) ^ words[w]);
    }
}

DL_INLINE void add_lane_by_lane(uint64_t *state, const uint8_t *const in[], unsigned fed, vec kept)
{
    __m512i words[RATE];
    EACH (w, RATE)
        words[w] = NATIVE(vec_load(state + 8 * w) & kept);
    for (; fed; fed &= fed - 1) {
        const uint8_t *block = in[__builtin_ctz(fed)];
        EACH (w, RATE) {
            const __m512i word = _mm512_set1_epi64((long long)dl_load64(block + 8 * w));
            words[w] = _mm512_mask_xor_epi64(words[w], (__mmask8)(fed & -fed), words[w], word);
        }
    }
    EACH (w, RATE)
        vec_store(state + 8 * w, (vec)words[w]);
}

void dl_avx512_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed,
                             unsigned blank, unsigned padded)
{
    const vec kept = (vec)_mm512_movm_epi64((__mmask8)~blank);
    if (blank)
        blank_past_rate(state, kept, padded);
    if (__builtin_popcount(fed) > 3)
        add_transposed(state, in, fed, kept);
    else
        add_lane_by_lane(state, in, fed, kept);
}

void dl_avx512_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words)
{
    uint8_t *const to[8] = {out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]};
    if (words % 8 == 1) { /* SHAKE256's seventeenth word is not worth a transposition */
        words--;
        EACH (lane, 8)
            dl_store64(to[lane] + 8 * words, state[8 * words + lane]);
    }
    for (size_t w = 0; w < words; w += 8) {
        const uint8_t *rows[8];
        vec lanes[8];
        EACH (n, 8)
            rows[n] = (const uint8_t *)(state + 8 * n);
        load_transposed(lanes, rows, 64 * w);
        EACH (lane, 8)
            vec_store(to[lane] + 8 * w, lanes[lane]);
    }
}
