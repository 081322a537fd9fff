/* The AVX-512 operations that the code in kernels/vector/ is written in. kernels/avx2/vec.h says
 * what each one does. */
#ifndef DL_VEC_H
#define DL_VEC_H

#include <immintrin.h>

#define VEC 16
#include "kernels/vector/types.h"

#define VEC_INDEX ((vec){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define NATIVE(v) ((__m512i)(v))

DL_INLINE vec vec_min_unsigned(vec a, vec b)
{
    return (vec)_mm512_min_epu32(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_max_unsigned(vec a, vec b)
{
    return (vec)_mm512_max_epu32(NATIVE(a), NATIVE(b));
}

DL_INLINE unsigned vec_above(vec a, vec b)
{
    return _mm512_cmpgt_epi32_mask(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_halves(vec a, vec b)
{
    return (vec)_mm512_madd_epi16(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_add_halves(vec total, vec a, vec b)
{
#ifdef __AVX512VNNI__
    return (vec)_mm512_dpwssd_epi32(NATIVE(total), NATIVE(a), NATIVE(b));
#else
    return total + vec_halves(a, b);
#endif
}

DL_INLINE wide vec_multiply_even(vec a, vec b)
{
    return (wide)_mm512_mul_epi32(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_odd(vec a)
{
    return (vec)_mm512_movehdup_ps((__m512)a);
}

DL_INLINE vec vec_high_halves(wide even, wide odd)
{
    return (vec)_mm512_mask_movehdup_ps((__m512)odd, 0x5555, (__m512)even);
}

DL_INLINE vec vec_low_halves(wide even, wide odd)
{
    return (vec)_mm512_mask_moveldup_ps((__m512)even, 0xaaaa, (__m512)odd);
}

/* Lanes by index from `first` followed by `second`. */
DL_INLINE vec vec_permute2(vec first, vec second, vec index)
{
    return (vec)_mm512_permutex2var_epi32(NATIVE(first), NATIVE(index), NATIVE(second));
}

DL_INLINE vec vec_narrow(wide first, wide second)
{
    return vec_permute2((vec)first, (vec)second, 2 * VEC_INDEX);
}

DL_INLINE vec vec_permute(vec a, vec index)
{
    return (vec)_mm512_permutexvar_epi32(NATIVE(index), NATIVE(a));
}

DL_INLINE vec vec_high_products(vec a, vec b)
{
    return (vec)_mm512_mulhi_epi16(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_rounded_products(vec a, vec b)
{
    return (vec)_mm512_mulhrs_epi16(NATIVE(a), NATIVE(b));
}

DL_INLINE vec vec_blend_halves(vec a, vec b)
{
    return (vec)_mm512_mask_mov_epi16(NATIVE(a), 0xaaaaaaaa, NATIVE(b));
}

DL_INLINE vec vec_blend_words(vec a, vec b)
{
    return (vec)_mm512_mask_mov_epi64(NATIVE(a), 0xaa, NATIVE(b));
}

DL_INLINE vec vec_to_shorts(vec first, vec second)
{
    const __m512i mixed = _mm512_packus_epi32(NATIVE(first), NATIVE(second));
    return vec_permute((vec)mixed, (VEC_INDEX & 1) | (VEC_INDEX & 6) << 1 | (VEC_INDEX & 8) >> 2);
}

DL_INLINE vec vec_load_as_shorts(const int8_t *in)
{
    return (vec)_mm512_cvtepi8_epi16(_mm256_loadu_si256((const __m256i *)in));
}

DL_INLINE vec vec_less_if_reached(vec a, int32_t limit, int32_t amount)
{
    const __mmask16 reached = _mm512_cmpge_epi32_mask(NATIVE(a), NATIVE(vec_all(limit)));
    return (vec)_mm512_mask_sub_epi32(NATIVE(a), reached, NATIVE(a), NATIVE(vec_all(amount)));
}

DL_INLINE vec vec_pair_halves(vec a, vec b)
{
    return (vec)_mm512_mask_shuffle_epi8(NATIVE(a), 0xcccccccccccccccc, NATIVE(b),
                                         NATIVE((VEC_INDEX & 3) * 0x04040000 + 0x01000000));
}

DL_INLINE vec vec_shuffle_bytes(vec a, vec index)
{
    return (vec)_mm512_shuffle_epi8(NATIVE(a), NATIVE(index));
}

#ifdef __AVX512VBMI__
DL_INLINE vec vec_permute_bytes(vec a, vec index)
{
    return (vec)_mm512_permutexvar_epi8(NATIVE(index), NATIVE(a));
}
#endif

DL_INLINE vec vec_compress_public(vec a, unsigned bits)
{
    return (vec)_mm512_mask_compress_epi32(NATIVE(a), (__mmask16)bits, NATIVE(a));
}

/* Compressing the public indices, and not the values, lets MemorySanitizer follow the secrets. */
DL_INLINE vec vec_compress(vec a, unsigned bits)
{
    return vec_permute(a, vec_compress_public(VEC_INDEX, bits));
}

DL_INLINE vec vec_merge_fields(vec a, vec b, vec c, vec d, unsigned bits)
{
    const __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(NATIVE(a), NATIVE(b)),
                                              _mm512_packs_epi32(NATIVE(c), NATIVE(d)));
    const vec pairs = (vec)_mm512_maddubs_epi16(bytes, _mm512_set1_epi16((short)(1 | 256 << bits)));
    return vec_permute(vec_halves(pairs, vec_all(1 | 65536 << 2 * bits)),
                       (VEC_INDEX & 3) << 2 | VEC_INDEX >> 2);
}

/* A load across two cache lines costs more than an aligned one and a shuffle. */
typedef struct {
    const uint32_t *line;
    vec low, index;
} vec_reader;

DL_INLINE vec_reader vec_reader_at(const void *table, size_t word)
{
    const size_t start = (word - 1) / VEC * VEC;
    const uint32_t *line = (const uint32_t *)table + start;
    return (vec_reader){line, vec_load(line), VEC_INDEX + (int32_t)(word - start)};
}

DL_INLINE vec vec_read(vec_reader *reader)
{
    vec high = vec_load(reader->line += VEC);
    __asm__("" : "+v"(high)); /* loaded once, though used twice */
    const vec next = vec_permute2(reader->low, high, reader->index);
    reader->low = high;
    return next;
}

DL_INLINE vec vec_load_for_nibbles(const uint8_t *in)
{
    int32_t words[2];
    __builtin_memcpy(words, in, sizeof words);
    return (vec)_mm512_mask_set1_epi32(_mm512_set1_epi32(words[0]), 0xff00, words[1]);
}

DL_INLINE vec vec_load_last(const uint8_t *in, unsigned count)
{
    return (vec)_mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, count), in);
}

DL_INLINE void vec_store_bytes(uint8_t *out, vec a, unsigned count)
{
    _mm512_mask_storeu_epi8(out, _bzhi_u64(UINT64_MAX, count), NATIVE(a));
}

DL_INLINE void vec_store_lanes(int32_t *out, vec a, unsigned count)
{
    _mm512_mask_storeu_epi32(out, (__mmask16)_bzhi_u32(0xffff, count), NATIVE(a));
}

/* With IFMA it takes two instructions (Zheng et al., Algorithm 9, corrected): add -q (z >> 23). */
DL_INLINE wide vec_tailored(wide z)
{
#ifdef __AVX512IFMA__
    return (wide)_mm512_madd52lo_epu64(NATIVE(z), NATIVE(z >> 23), _mm512_set1_epi64(-DL_Q));
#else
    return z - vec_multiply_even((vec)(z >> 23), vec_all(DL_Q));
#endif
}

#include "kernels/avx512/pairs.h"

#endif
