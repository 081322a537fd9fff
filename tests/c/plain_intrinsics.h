/* Included before every file of the MemorySanitizer build, to restate the vector instructions that
 * the sanitizer cannot follow in terms that it can. */
#if defined(__AVX2__) && !defined(DL_TEST_PLAIN_INTRINSICS_H)
#define DL_TEST_PLAIN_INTRINSICS_H

#include <immintrin.h>
#include <string.h>

/* The kernels' empty statements only steer the compiler, but count as a use of their operands. */
#define __asm__(...) ((void)0)

#ifdef __AVX512BW__

/* It would report any secret that enters one of these. Their AVX2 forms do the same to a half. */
#define HALF(name, a, b, n)                                                                        \
    _mm256_##name(_mm512_extracti64x4_epi64(a, n), _mm512_extracti64x4_epi64(b, n))
#define BY_HALVES(name, a, b)                                                                      \
    _mm512_inserti64x4(_mm512_zextsi256_si512(HALF(name, a, b, 0)), HALF(name, a, b, 1), 1)

#define _mm512_madd_epi16(a, b) BY_HALVES(madd_epi16, a, b)
#define _mm512_maddubs_epi16(a, b) BY_HALVES(maddubs_epi16, a, b)
#define _mm512_packs_epi32(a, b) BY_HALVES(packs_epi32, a, b)
#define _mm512_packus_epi32(a, b) BY_HALVES(packus_epi32, a, b)
#define _mm512_packus_epi16(a, b) BY_HALVES(packus_epi16, a, b)

/* It would leave the marks where they were, while this moves words between public and secret
 * sponges. */
static inline __m512i permute_words(__m512i first, __m512i index, __m512i second)
{
    __m512i out = {0};
    for (int n = 0; n < 8; n++)
        out[n] = index[n] & 8 ? second[index[n] & 7] : first[index[n] & 7];
    return out;
}

#define _mm512_permutex2var_epi64 permute_words

/* The same for those that move bytes. */
typedef unsigned char plain_bytes __attribute__((vector_size(64)));

static inline __m512i permute_bytes(__m512i index, __m512i a)
{
    plain_bytes out = {0};
    for (int n = 0; n < 64; n++)
        out[n] = ((plain_bytes)a)[((plain_bytes)index)[n] & 63];
    return (__m512i)out;
}

static inline __m512i select_bits(__m512i starts, __m512i a)
{
    plain_bytes out = {0};
    for (int n = 0; n < 64; n++)
        out[n] = (unsigned char)__builtin_rotateright64(a[n / 8], ((plain_bytes)starts)[n]);
    return (__m512i)out;
}

static inline __m512i compress_bytes(__m512i rest, __mmask64 kept, __m512i a)
{
    plain_bytes out = (plain_bytes)rest;
    for (int n = 0; kept; kept &= kept - 1)
        out[n++] = ((plain_bytes)a)[__builtin_ctzll(kept)];
    return (__m512i)out;
}

#define _mm512_permutexvar_epi8 permute_bytes
#define _mm512_multishift_epi64_epi8 select_bits
#define _mm512_mask_multishift_epi64_epi8(rest, mask, starts, a)                                   \
    _mm512_mask_mov_epi8(rest, mask, select_bits(starts, a))
#define _mm512_mask_compress_epi8 compress_bytes

#endif
#endif
