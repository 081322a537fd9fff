/* Keccak-f[1600] on up to eight states, with a register for each of the 25 words. Intel runs
 * narrower registers on three ports in place of two, so few states get those. */
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/logic.h"
#include "kernels/avx512/vec.h"
#include "kernels/keccak_steps.h"

#define EACH(n, count) DL_UNROLL(25) for (unsigned n = 0; n < (count); n++)
#define ROTATE(x, n) ((x) << (n) | (x) >> (-(n) & 63))

/* pi is one cycle through 24 words, so following it backwards needs one spare register. */
#define PERMUTE(word, size, a)                                                                     \
    for (unsigned round = 0; round < 24; round++) {                                                \
        word parity[5];                                                                            \
        EACH (x, 5)                                                                                \
            parity[x] = XOR3(size, XOR3(size, a[x], a[x + 5], a[x + 10]), a[x + 15], a[x + 20]);   \
        EACH (x, 5) {                                                                              \
            const word turned = ROTATE(parity[(x + 1) % 5], 1);                                    \
            EACH (y, 5)                                                                            \
                a[x + 5 * y] = XOR3(size, a[x + 5 * y], parity[(x + 4) % 5], turned);              \
        }                                                                                          \
        word moved[25];                                                                            \
        EACH (y, 5) {                                                                              \
            EACH (x, 5)                                                                            \
                moved[x + 5 * y] =                                                                 \
                    ROTATE(a[KECCAK_SOURCE(x, y)], KECCAK_RHO(KECCAK_SOURCE(x, y)));               \
        }                                                                                          \
        EACH (y, 5) {                                                                              \
            const word *row = moved + 5 * y;                                                       \
            EACH (x, 5)                                                                            \
                a[x + 5 * y] = CHI(size, row[x], row[(x + 1) % 5], row[(x + 2) % 5]);              \
        }                                                                                          \
        a[0] ^= dl_keccak_constants[round];                                                        \
    }

#define PERMUTE_IN_MEMORY(size, state)                                                             \
    do {                                                                                           \
        typedef uint64_t word __attribute__((vector_size(size / 8), may_alias, aligned(8)));       \
        word a[25];                                                                                \
        EACH (w, 25)                                                                               \
            a[w] = *(word *)(state + 8 * w);                                                       \
        PERMUTE(word, size, a)                                                                     \
        EACH (w, 25)                                                                               \
            *(word *)(state + 8 * w) = a[w];                                                       \
    } while (0)

void dl_avx512_keccak_lanes(uint64_t *state, unsigned busy)
{
    if (busy < 16)
        PERMUTE_IN_MEMORY(256, state);
    else
        PERMUTE_IN_MEMORY(512, state);
}

void dl_avx512_keccak(uint64_t state[25])
{
    typedef uint64_t word __attribute__((vector_size(16)));
    word a[25];
    EACH (w, 25)
        a[w] = (word){state[w], 0};
    PERMUTE(word, 128, a)
    EACH (w, 25)
        state[w] = a[w][0];
}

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

void dl_avx512_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned blank)
{
    const uint8_t *const from[8] = {in[0], in[1], in[2], in[3], in[4], in[5], in[6], in[7]};
    const vec kept = (vec)_mm512_movm_epi64((__mmask8)~blank);
    vec words[25] = {{0}};
    EACH (w, 25) {
        if (w < 16 && w % 8 == 0)
            load_transposed(words + w, from, 8 * w);
#define LAST(n) dl_load64(from[n] + 128)
        if (w == 16)
            words[w] =
                (vec)(wide){LAST(0), LAST(1), LAST(2), LAST(3), LAST(4), LAST(5), LAST(6), LAST(7)};
        vec_store(state + 8 * w, (vec_load(state + 8 * w) & kept) ^ words[w]);
    }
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
