/* Keccak-f[1600] on four states. */
#include "kernels/avx2/avx2.h"
#include "kernels/avx2/vec.h"

typedef wide __attribute__((may_alias, aligned(8))) keccak_word;

/* A rotation by whole bytes is one shuffle, and a shift by 1 an addition. */
DL_INLINE wide rotate(wide x, unsigned n)
{
    if (n == 0)
        return x;
    if (n % 8)
        return (n == 1 ? x + x : x << n) | x >> (64 - n);
    const uint64_t bytes = 0x0706050403020100, low = bytes << n | bytes >> (64 - n);
    const uint64_t high = low + 0x0808080808080808;
    return (wide)vec_shuffle_bytes((vec)x, (vec)(wide){low, high, low, high});
}

#define KECCAK_ROTATE rotate
/* That makes four of rho's rotations whole bytes, where the standard's have three. */
#define KECCAK_TURN 36
#define KECCAK_CONSTANTS dl_turned_keccak_constants
#ifndef DL_MEMORY_SANITIZER /* for which it would be a use of the word */
#define KECCAK_PIN(word) __asm__ volatile("" : "+x"(word))
#endif
#include "kernels/keccak_round.h"

/* One lane is quicker in the integer registers. */
__attribute__((noinline)) static void permute_one(uint64_t *lane)
{
    uint64_t alone[25];
    EACH (w, 25)
        alone[w] = lane[4 * w];
    dl_avx2_keccak(alone);
    EACH (w, 25)
        lane[4 * w] = alone[w];
}

void dl_avx2_keccak_lanes(uint64_t *state, unsigned busy)
{
    if (__builtin_popcount(busy) == 1)
        permute_one(state + __builtin_ctz(busy));
    else
        keccak_permute((keccak_word *)state);
}

/* Four words from each of four places, transposed. The loads do half of the shuffling. */
DL_INLINE void load_transposed(vec out[4], const uint8_t *const in[4], size_t offset)
{
    DL_UNROLL(2)
    for (unsigned half = 0; half < 2; half++) {
#define PART(n) ((const __m128i *)(in[n] + offset) + half)
        const __m256i even = _mm256_loadu2_m128i(PART(2), PART(0));
        const __m256i odd = _mm256_loadu2_m128i(PART(3), PART(1));
        out[2 * half] = (vec)_mm256_unpacklo_epi64(even, odd);
        out[2 * half + 1] = (vec)_mm256_unpackhi_epi64(even, odd);
    }
}

void dl_avx2_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                           unsigned padded)
{
    static const uint8_t nothing[8 * 17];
#define FROM(n) (fed >> n & 1 ? in[n] : nothing)
    const uint8_t *const from[4] = {FROM(0), FROM(1), FROM(2), FROM(3)};
    const vec kept = (vec)((((wide){1, 2, 4, 8}) & blank) == 0);
    vec words[25] = {{0}};
    DL_UNROLL(25)
    for (unsigned w = 0; w < 25; w++) {
        if (w < 16 && w % 4 == 0)
            load_transposed(words + w, from, 8 * w);
        if (w == 16)
            words[w] = (vec)(wide){dl_load64(from[0] + 128), dl_load64(from[1] + 128),
                                   dl_load64(from[2] + 128), dl_load64(from[3] + 128)};
        if (w == 20)
            words[w] = (vec)(((wide){0} + padded) >> (wide){0, 1, 2, 3} << 63);
        vec_store(state + 4 * w, (vec_load(state + 4 * w) & kept) ^ words[w]);
    }
}

void dl_avx2_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words)
{
    uint8_t *const to[4] = {out[0], out[1], out[2], out[3]};
    const uint8_t *bytes = (const uint8_t *)state;
    for (size_t w = 0; w < words; w += 4) {
        vec lanes[4];
        load_transposed(lanes, (const uint8_t *[]){bytes, bytes + 32, bytes + 64, bytes + 96},
                        32 * w);
        DL_UNROLL(4)
        for (unsigned lane = 0; lane < 4; lane++)
            vec_store(to[lane] + 8 * w, lanes[lane]);
    }
}
