/* The AVX2 operations that the code in kernels/vector/ is written in. */
#ifndef DL_VEC_H
#define DL_VEC_H

#include "kernels/vector/tables.h"

#include <immintrin.h>

#define VEC 8 /* 32-bit lanes */
#include "kernels/vector/types.h"

#define VEC_INDEX ((vec){0, 1, 2, 3, 4, 5, 6, 7})
#define NATIVE(v) ((__m256i)(v))

DL_INLINE vec vec_min_unsigned(vec a, vec b)
{
    return (vec)_mm256_min_epu32(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_max_unsigned(vec a, vec b)
{
    return (vec)_mm256_max_epu32(NATIVE(a), NATIVE(b));
}

/* Bit j is set where a[j] > b[j]. */
DL_INLINE unsigned vec_above(vec a, vec b)
{
    return (unsigned)_mm256_movemask_ps((__m256)(a > b));
}

/* a.low * b.low + a.high * b.high, on the signed 16-bit halves of each lane. */
DL_INLINE vec vec_halves(vec a, vec b)
{
    return (vec)_mm256_madd_epi16(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_add_halves(vec total, vec a, vec b)
{
    return total + vec_halves(a, b);
}

/* The products of signed 16-bit lanes over 2^16, rounded down; and over 2^15, to the nearest. */
DL_INLINE vec vec_high_products(vec a, vec b)
{
    return (vec)_mm256_mulhi_epi16(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_rounded_products(vec a, vec b)
{
    return (vec)_mm256_mulhrs_epi16(NATIVE(a), NATIVE(b));
}

/* In each lane, the low half of a and then the high half of b; or the low half of b. */
DL_INLINE vec vec_blend_halves(vec a, vec b)
{
    return (vec)_mm256_blend_epi16(NATIVE(a), NATIVE(b), 0xaa);
}

DL_INLINE vec vec_pair_halves(vec a, vec b)
{
    return vec_blend_halves(a, (vec)((uvec)b << 16));
}

/* The even 64-bit words of a, and the odd ones of b. */
DL_INLINE vec vec_blend_words(vec a, vec b)
{
    return (vec)_mm256_blend_epi32(NATIVE(a), NATIVE(b), 0xcc);
}

/* The lanes of `first`, then those of `second`, in 16 bits each. In: 0 <= a[j] < 2^16. */
DL_INLINE vec vec_to_shorts(vec first, vec second)
{
    return (vec)_mm256_permute4x64_epi64(_mm256_packus_epi32(NATIVE(first), NATIVE(second)), 0xd8);
}

DL_INLINE vec vec_load_as_shorts(const int8_t *in)
{
    return (vec)_mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)in));
}

/* a - amount in the lanes where a >= limit. */
DL_INLINE vec vec_less_if_reached(vec a, int32_t limit, int32_t amount)
{
    return a - ((vec)_mm256_cmpgt_epi32(NATIVE(a), NATIVE(vec_all(limit - 1))) & amount);
}

/* The 64-bit products of the even lanes. */
DL_INLINE wide vec_multiply_even(vec a, vec b)
{
    return (wide)_mm256_mul_epi32(NATIVE(a), NATIVE(b));
}

/* The odd lanes, in the even places too. */
DL_INLINE vec vec_odd(vec a)
{
    return (vec)_mm256_movehdup_ps((__m256)a);
}

/* The high or low halves of `even` and `odd`, in turn. */
DL_INLINE vec vec_high_halves(wide even, wide odd)
{
    return (vec)_mm256_blend_epi32(NATIVE(vec_odd((vec)even)), NATIVE(odd), 0xaa);
}

DL_INLINE vec vec_low_halves(wide even, wide odd)
{
    return (vec)_mm256_blend_epi32(NATIVE(even), NATIVE(odd << 32), 0xaa);
}

/* The low halves of `first`, then those of `second`. */
DL_INLINE vec vec_narrow(wide first, wide second)
{
    const __m256 mixed = _mm256_shuffle_ps((__m256)first, (__m256)second, 0x88);
    return (vec)_mm256_permute4x64_epi64(NATIVE(mixed), 0xd8);
}

/* a[index[j] mod VEC]. */
DL_INLINE vec vec_permute(vec a, vec index)
{
    return (vec)_mm256_permutevar8x32_epi32(NATIVE(a), NATIVE(index));
}

/* Bytes by index within each 128 bits, or 0 where the index is negative. */
DL_INLINE vec vec_shuffle_bytes(vec a, vec index)
{
    return (vec)_mm256_shuffle_epi8(NATIVE(a), NATIVE(index));
}

/* The lanes whose bit is set, moved to the front. The bits are public. */
DL_INLINE vec vec_compress(vec a, unsigned bits)
{
    const __m128i index = _mm_loadl_epi64((const __m128i *)&dl_set_lanes[bits]);
    return vec_permute(a, (vec)_mm256_cvtepu8_epi32(index));
}

/* The same where the values are public too, and mostly all are kept. */
DL_INLINE vec vec_compress_public(vec a, unsigned bits)
{
    return bits == 0xff ? a : vec_compress(a, bits);
}

/* Four vectors of fields of at most 6 bits as one, with four consecutive fields to a lane. */
DL_INLINE vec vec_merge_fields(vec a, vec b, vec c, vec d, unsigned bits)
{
    const __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(NATIVE(a), NATIVE(b)),
                                              _mm256_packs_epi32(NATIVE(c), NATIVE(d)));
    const vec pairs = (vec)_mm256_maddubs_epi16(bytes, _mm256_set1_epi16((short)(1 | 256 << bits)));
    return vec_permute(vec_halves(pairs, vec_all(1 | 65536 << 2 * bits)),
                       (vec){0, 4, 1, 5, 2, 6, 3, 7});
}

/* Reads a table of whole vectors from any 32-bit word but its first. */
typedef const uint32_t *vec_reader;

DL_INLINE vec_reader vec_reader_at(const void *table, size_t word)
{
    return (const uint32_t *)table + word;
}

DL_INLINE vec vec_read(vec_reader *reader)
{
    return vec_load((*reader += VEC) - VEC);
}

/* Four bytes, in each of the eight lanes that their nibbles go to. */
DL_INLINE vec vec_load_for_nibbles(const uint8_t *in)
{
    return (vec)_mm256_broadcastd_epi32(_mm_loadu_si32(in));
}

DL_INLINE vec vec_load_blocks(const uint8_t *low, const uint8_t *high)
{
    return (vec)_mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
}

/* The last `count` bytes of an array of at least 32, and anything after them. */
DL_INLINE vec vec_load_last(const uint8_t *in, unsigned count)
{
    const unsigned skip = 32 - count;
    const vec last = vec_load(in - skip), index = VEC_INDEX + (int32_t)(skip / 4);
    const uvec low = (uvec)vec_permute(last, index), high = (uvec)vec_permute(last, index + 1);
    return (vec)(low >> 8 * (skip % 4) | high << 1 << (31 - 8 * (skip % 4)));
}

DL_INLINE void vec_store_bytes(uint8_t *out, vec a, unsigned count)
{
    memcpy(out, &a, count);
}

DL_INLINE void vec_store_lanes(int32_t *out, vec a, unsigned count)
{
    _mm256_maskstore_epi32(out, NATIVE(VEC_INDEX < (int32_t)count), NATIVE(a));
}

/* Zheng et al., Algorithm 8, corrected. Only the low half of each result counts. */
DL_INLINE wide vec_tailored(wide z)
{
    return z - vec_multiply_even((vec)(z >> 23), vec_all(DL_Q));
}

#include "kernels/avx2/pairs.h"

#endif
