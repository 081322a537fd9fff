/* Stands in for the compiler's header when DL_EMULATE_AVX512 is set, so that the AVX-512 kernels
 * run on a CPU with AVX2. SIMDe has most of the instructions, and the rest are written out here. */
#ifndef DL_TEST_EMULATED_IMMINTRIN_H
#define DL_TEST_EMULATED_IMMINTRIN_H

#include_next <immintrin.h>

#define SIMDE_NO_CHECK_IMMEDIATE_CONSTANT
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <string.h>

/* SIMDe 0.7.4 gives the first two the wrong arguments, and the third cannot take a literal. */
#undef _mm512_madd_epi16
#undef _mm512_mask_cmple_epu8_mask
#undef _mm512_permutex2var_epi64
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_mask_cmple_epu8_mask simde_mm512_mask_cmple_epu8_mask
#define _mm512_permutex2var_epi64 simde_mm512_permutex2var_epi64

#define EMULATE static inline __attribute__((unused))
#define LANES(type) type __attribute__((vector_size(64)))
#define EACH_OF(type) for (unsigned n = 0; n < 64 / sizeof(type); n++)

#define EMULATE_FOR(type, size)                                                                    \
    EMULATE __m512i compress##size(__m512i rest, uint64_t mask, __m512i a)                         \
    {                                                                                              \
        LANES(type) out = (LANES(type))rest;                                                       \
        unsigned next = 0;                                                                         \
        EACH_OF (type)                                                                             \
            if (mask >> n & 1)                                                                     \
                out[next++] = ((LANES(type))a)[n];                                                 \
        return (__m512i)out;                                                                       \
    }                                                                                              \
    EMULATE __m512i expand##size(__m512i rest, uint64_t mask, __m512i a)                           \
    {                                                                                              \
        LANES(type) out = (LANES(type))rest;                                                       \
        unsigned next = 0;                                                                         \
        EACH_OF (type)                                                                             \
            if (mask >> n & 1)                                                                     \
                out[n] = ((LANES(type))a)[next++];                                                 \
        return (__m512i)out;                                                                       \
    }                                                                                              \
    EMULATE __m512i load##size(uint64_t mask, const void *in)                                      \
    {                                                                                              \
        __m512i out = {0};                                                                         \
        EACH_OF (type)                                                                             \
            if (mask >> n & 1)                                                                     \
                memcpy((char *)&out + n * size / 8, (const char *)in + n * size / 8, size / 8);    \
        return out;                                                                                \
    }                                                                                              \
    EMULATE void store##size(void *out, uint64_t mask, __m512i a)                                  \
    {                                                                                              \
        EACH_OF (type)                                                                             \
            if (mask >> n & 1)                                                                     \
                memcpy((char *)out + n * size / 8, (const char *)&a + n * size / 8, size / 8);     \
    }
EMULATE_FOR(uint8_t, 8)
EMULATE_FOR(uint32_t, 32)
EMULATE_FOR(uint64_t, 64)

#define NOTHING ((__m512i){0})
#define _mm512_mask_compress_epi8 compress8
#define _mm512_maskz_compress_epi8(mask, a) compress8(NOTHING, mask, a)
#define _mm512_mask_expand_epi8 expand8
#define _mm512_maskz_expand_epi8(mask, a) expand8(NOTHING, mask, a)
#define _mm512_maskz_expand_epi64(mask, a) expand64(NOTHING, mask, a)
#define _mm512_maskz_loadu_epi8 load8
#define _mm512_maskz_loadu_epi64 load64
#define _mm512_mask_storeu_epi8 store8
#define _mm512_mask_storeu_epi32 store32
#define _mm512_mask_storeu_epi64 store64

#define WIDEN(from, to, a)                                                                         \
    (__m512i) __builtin_convertvector((from __attribute__((vector_size(sizeof(a)))))(a), LANES(to))
#define _mm512_cvtepu8_epi16(a) WIDEN(uint8_t, uint16_t, a)
#define _mm512_cvtepu8_epi32(a) WIDEN(uint8_t, uint32_t, a)
#define _mm512_zextsi128_si512(a) ((__m512i){(a)[0], (a)[1]})
#define _mm512_broadcast_i32x8(a) _mm512_broadcast_i64x4(a)

#define SHIFT_PAIR(type, a, b, n)                                                                  \
    (__m512i)((LANES(type))(a) >> (n) | (LANES(type))(b) << (8 * sizeof(type) - (n)))
#define _mm512_shrdi_epi32(a, b, n) SHIFT_PAIR(uint32_t, a, b, n)

#define WORDS(a) ((LANES(uint64_t))(a))
#define TWICE(low_halves) (__m512)((low_halves) | (low_halves) << 32)
#define _mm512_movehdup_ps(a) TWICE(WORDS(a) >> 32)
#define _mm512_mask_movehdup_ps(rest, mask, a) _mm512_mask_mov_ps(rest, mask, _mm512_movehdup_ps(a))
#define _mm512_mask_moveldup_ps(rest, mask, a)                                                     \
    _mm512_mask_mov_ps(rest, mask, TWICE(WORDS(a) & UINT32_MAX))
#define _mm512_madd52lo_epu64(total, a, b)                                                         \
    (__m512i)(WORDS(total) + (WORDS(a) * WORDS(b) & UINT64_MAX >> 12))

/* The kernels' empty statements only steer the compiler, and name registers that are not there. */
#define __asm__(...) ((void)0)

#ifdef DL_EMULATE_IFMA
#define __AVX512IFMA__
#define __AVX512VNNI__
#define __AVX512VBMI__
#define __AVX512VBMI2__
#endif

#endif
