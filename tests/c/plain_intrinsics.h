/* Included before every file of the MemorySanitizer build, to restate the AVX-512 instructions that
 * the sanitizer cannot follow in terms that it can. */
#if defined(__AVX512BW__) && !defined(DL_TEST_PLAIN_INTRINSICS_H)
#define DL_TEST_PLAIN_INTRINSICS_H

#include <immintrin.h>
#include <string.h>

/* The kernels' empty statements only steer the compiler, but count as a use of their operands. */
#define __asm__(...) ((void)0)

/* It would report any secret that enters one of these. Their AVX2 forms do the same to a half. */
#define HALF(name, a, b, n)                                                                        \
    _mm256_##name(_mm512_extracti64x4_epi64(a, n), _mm512_extracti64x4_epi64(b, n))
#define BY_HALVES(name, a, b)                                                                      \
    _mm512_inserti64x4(_mm512_zextsi256_si512(HALF(name, a, b, 0)), HALF(name, a, b, 1), 1)

#define _mm512_madd_epi16(a, b) BY_HALVES(madd_epi16, a, b)
#define _mm512_maddubs_epi16(a, b) BY_HALVES(maddubs_epi16, a, b)
#define _mm512_packs_epi32(a, b) BY_HALVES(packs_epi32, a, b)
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

#endif
