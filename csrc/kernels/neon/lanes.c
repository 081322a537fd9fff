/* Bytes into and out of two Keccak states, where a register holds the same word of both. */
#include "kernels/neon/neon.h"
#include "kernels/neon/vec.h"

DL_INLINE vec zip_words(vec a, vec b, unsigned high)
{
    return (vec)(high ? vzip2q_s64((int64x2_t)a, (int64x2_t)b)
                      : vzip1q_s64((int64x2_t)a, (int64x2_t)b));
}

void dl_neon_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                           unsigned padded)
{
    static const uint8_t nothing[8 * 17];
    const uint8_t *first = fed & 1 ? in[0] : nothing, *second = fed & 2 ? in[1] : nothing;
    const vec kept = (vec)(((wide){1, 2} & blank) == 0);
    vec words[25] = {{0}};
    EACH (w, 16)
        words[w] = zip_words(vec_load(first + w / 2 * 16), vec_load(second + w / 2 * 16), w % 2);
    words[16] = (vec)(wide){dl_load64(first + 128), dl_load64(second + 128)};
    words[20] = (vec)((wide){padded, padded >> 1} << 63);
    EACH (w, 25)
        vec_store(state + 2 * w, (vec_load(state + 2 * w) & kept) ^ words[w]);
}

void dl_neon_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words)
{
    uint8_t *const to[2] = {out[0], out[1]};
    EACH (pair, 11) {
        if (2 * pair >= words)
            break;
        const vec even = vec_load(state + 4 * pair), odd = vec_load(state + 4 * pair + 2);
        EACH (lane, 2)
            vec_store(to[lane] + 16 * pair, zip_words(even, odd, lane));
    }
}

unsigned dl_neon_keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                   unsigned last, uint8_t *unused)
{
    /* Three words hold eight candidates: four in the first two, and four in the last two. */
    const vec spread = VEC_INDEX * 0x030303 + 0x020100;
    uint8_t *to[2];
    vec most[2] = {{0}};
    EACH (part, 7) {
        if (part == 0 || part == 4)
            EACH (lane, 2)
                to[lane] = (part ? lanes & ~last : lanes) >> lane & 1 ? out[lane] : unused;
        vec words[3];
        EACH (n, 3)
            words[n] = vec_load(state + 2 * (3 * part + n));
        EACH (lane, 2)
            EACH (half, 2) {
                const vec bytes = zip_words(words[half], words[half + 1], lane);
                const vec candidates =
                    vec_shuffle_bytes(bytes, spread + (int32_t)half * 0x040404) & ((1 << 23) - 1);
                most[lane] = vec_max_unsigned(most[lane], candidates);
                vec_store(to[lane] + (2 * part + half) * sizeof(vec), candidates);
            }
    }
    const unsigned refused = (vmaxvq_s32(most[0]) >= DL_Q) | (vmaxvq_s32(most[1]) >= DL_Q) << 1;
    return refused & lanes;
}
