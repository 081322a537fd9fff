/* Entries of A, straight from the Keccak state. */
#include "kernels/avx2/avx2.h"
#include "kernels/avx2/vec.h"

unsigned dl_avx2_keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                   unsigned last, uint8_t *unused)
{
    /* Three words hold eight candidates. With the second word twice, each half has four. */
    const vec spread = (VEC_INDEX & 3) * 0x030303 + (VEC_INDEX & 4) * 0x010101 + 0x020100;
    uint8_t *to[4];
    vec most[4] = {{0}};
    EACH (part, 7) {
        if (part == 0 || part == 4)
            EACH (lane, 4)
                to[lane] = (part ? lanes & ~last : lanes) >> lane & 1 ? out[lane] : unused;
#define WORD(n) NATIVE(vec_load(state + (3 * part + (n)) * 4))
        const __m256i a = WORD(0), b = WORD(1), c = WORD(2);
        const __m256i low[2] = {_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)};
        const __m256i high[2] = {_mm256_unpacklo_epi64(b, c), _mm256_unpackhi_epi64(b, c)};
        EACH (lane, 4) {
            const __m256i words =
                lane < 2 ? _mm256_permute2x128_si256(low[lane % 2], high[lane % 2], 0x20)
                         : _mm256_permute2x128_si256(low[lane % 2], high[lane % 2], 0x31);
            const vec candidates = vec_shuffle_bytes((vec)words, spread) & ((1 << 23) - 1);
            most[lane] = vec_max_unsigned(most[lane], candidates);
            vec_store(to[lane] + part * sizeof(vec), candidates);
        }
    }
    unsigned refused = 0;
    EACH (lane, 4)
        refused |= (vec_above(most[lane], vec_all(DL_Q - 1)) + 255) >> 8 << lane;
    return refused & lanes;
}
