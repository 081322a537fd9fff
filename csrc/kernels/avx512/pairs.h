/* The shuffles of AVX-512 for the transforms. kernels/avx2/pairs.h says what each one does.
 *
 * Zipping a pair rotates the five bits of its coefficients' index, so each zip brings the next
 * layer's partners into the same lane, and the fifth restores the order. The factors then repeat
 * along the lanes. */
#include "kernels/vector/tables.h"

enum { HELD_VECS = VECS };

DL_INLINE void rearrange(vec pair[2], vec index, int32_t second)
{
    const vec first = vec_permute2(pair[0], pair[1], index);
    pair[1] = vec_permute2(pair[0], pair[1], index + second);
    pair[0] = first;
}

DL_INLINE void zip(vec pair[2])
{
    rearrange(pair, VEC_INDEX >> 1 | (VEC_INDEX & 1) << 4, 8);
}

DL_INLINE void unzip(vec pair[2])
{
    rearrange(pair, 2 * VEC_INDEX, 1);
}

#define pair_inward(pair, distance) zip(pair)
#define pair_outward(pair, distance) unzip(pair)

DL_INLINE vec pair_factors(const dl_ntt_words *words, size_t j, unsigned distance)
{
    const int32_t *values = words->plain + (DL_N + j) / (2 * distance);
    if (distance == 8)
        return (vec)_mm512_set1_epi64((long long)dl_load64((const uint8_t *)values));
    if (distance == 4)
        return (vec)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)values));
    if (distance == 2)
        return (vec)_mm512_broadcast_i32x8(_mm256_loadu_si256((const __m256i *)values));
    return vec_load(values);
}

DL_INLINE void pair_swap_lanes(vec pair[2], unsigned bit)
{
    const int32_t place = 1 << bit;
    rearrange(pair, (VEC_INDEX & ~place) | (((VEC_INDEX & place) != 0) & VEC), place);
}

DL_INLINE void pair_swap_halves(vec pair[2])
{
    const vec a = pair[0], b = pair[1];
    pair[0] = vec_pair_halves(a, b);
    pair[1] = (vec)_mm512_mask_shuffle_epi8(NATIVE(b), 0x3333333333333333, NATIVE(a),
                                            NATIVE((VEC_INDEX & 3) * 0x0404 + 0x0302));
}
