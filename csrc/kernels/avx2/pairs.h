/* The shuffles of AVX2 that the transforms in kernels/vector/ are written in. Each rearranges the
 * 2 VEC coefficients in a pair of registers. A pair is unzipped when the first register holds the
 * even ones, and the second the odd ones. */
#include "kernels/vector/tables.h"

enum { HELD_VECS = 8 }; /* that a pass of a transform keeps in registers */

DL_INLINE void swap_blocks(vec pair[2])
{
    const __m256i a = NATIVE(pair[0]), b = NATIVE(pair[1]);
    pair[0] = (vec)_mm256_inserti128_si256(a, _mm256_castsi256_si128(b), 1);
    pair[1] = (vec)_mm256_permute2x128_si256(a, b, 0x31);
}

DL_INLINE void zip_in_blocks(vec pair[2])
{
    const __m256i a = NATIVE(pair[0]), b = NATIVE(pair[1]);
    pair[0] = (vec)_mm256_unpacklo_epi32(a, b);
    pair[1] = (vec)_mm256_unpackhi_epi32(a, b);
}

DL_INLINE void unzip_in_blocks(vec pair[2])
{
    const __m256 a = (__m256)pair[0], b = (__m256)pair[1];
    pair[0] = (vec)_mm256_shuffle_ps(a, b, 0x88);
    pair[1] = (vec)_mm256_shuffle_ps(a, b, 0xdd);
}

/* From where coefficients 2 * distance apart share a lane, to where those `distance` apart do; and
 * back. At a distance of VEC the pair is in order, and at 1 it is unzipped. */
DL_INLINE void pair_inward(vec pair[2], unsigned distance)
{
    if (distance == 4)
        swap_blocks(pair);
    else
        zip_in_blocks(pair);
}

DL_INLINE void pair_outward(vec pair[2], unsigned distance)
{
    if (distance == 4)
        swap_blocks(pair);
    else
        unzip_in_blocks(pair);
}

DL_INLINE void zip(vec pair[2])
{
    zip_in_blocks(pair);
    swap_blocks(pair);
}

DL_INLINE void unzip(vec pair[2])
{
    swap_blocks(pair);
    unzip_in_blocks(pair);
}

/* One of the two words of the factors, for the pair at coefficient j and that distance. */
DL_INLINE vec pair_factors(const dl_ntt_words *words, size_t j, unsigned distance)
{
    return vec_load((distance == 1 ? words->plain : words->spread) +
                    (distance == 4 ? 0 : DL_N / 2) + j / 2);
}

/* Trades the registers' bit of the index for that bit of the lane's number. */
DL_INLINE void pair_swap_lanes(vec pair[2], unsigned bit)
{
    const __m256i a = NATIVE(pair[0]), b = NATIVE(pair[1]);
    if (bit == 2) {
        swap_blocks(pair);
    } else if (bit == 1) {
        pair[0] = (vec)_mm256_unpacklo_epi64(a, b);
        pair[1] = (vec)_mm256_unpackhi_epi64(a, b);
    } else {
        pair[0] = vec_low_halves((wide)a, (wide)b);
        pair[1] = vec_high_halves((wide)a, (wide)b);
    }
}

/* The same for the two 16-bit halves of each lane. */
DL_INLINE void pair_swap_halves(vec pair[2])
{
    const vec a = pair[0], b = pair[1];
    pair[0] = vec_pair_halves(a, b);
    pair[1] = (vec)_mm256_blend_epi16(NATIVE((uvec)a >> 16), NATIVE(b), 0xaa);
}
