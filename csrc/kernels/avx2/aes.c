/* AES-256 in counter mode with AES-NI, for both vector back ends. */
#include "kernels/avx2/avx2.h"

#include <immintrin.h>

static __m128i round_key(const dl_aes_key *key, unsigned round)
{
    return _mm_loadu_si128((const __m128i *)key->words[round]);
}

/* FIPS 197, Algorithm 2, four words at a time. With equal columns ShiftRows does nothing, so a
 * last round is SubWord and the round constant. */
void dl_aesni_expand(dl_aes_key *key, const uint8_t bytes[32])
{
    memcpy(key->words[0], bytes, 16);
    memcpy(key->words[1], bytes + 16, 16);
    DL_UNROLL(13)
    for (unsigned round = 2; round < 15; round++) {
        const __m128i last_word = _mm_set1_epi32(round % 2 ? 0x0f0e0d0c : 0x0c0f0e0d);
        const __m128i constant = _mm_set1_epi32(round % 2 ? 0 : 1 << (round / 2 - 1));
        const __m128i fresh =
            _mm_aesenclast_si128(_mm_shuffle_epi8(round_key(key, round - 1), last_word), constant);
        __m128i sums = round_key(key, round - 2);
        sums ^= _mm_slli_si128(sums, 4);
        sums ^= _mm_slli_si128(sums, 8);
        _mm_storeu_si128((__m128i *)key->words[round], sums ^ fresh);
    }
}

DL_INLINE void encrypt(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                       unsigned count)
{
    const __m128i start = round_key(key, 0) ^ _mm_cvtsi32_si128(nonce & 0xffff);
    __m128i block[8];
    DL_UNROLL(8)
    for (unsigned n = 0; n < count; n++)
        block[n] = start ^ _mm_set_epi32((int)__builtin_bswap32(first + n), 0, 0, 0);
    for (unsigned round = 1; round < 14; round++) {
        DL_UNROLL(8)
        for (unsigned n = 0; n < count; n++)
            block[n] = _mm_aesenc_si128(block[n], round_key(key, round));
    }
    DL_UNROLL(8)
    for (unsigned n = 0; n < count; n++)
        _mm_storeu_si128((__m128i *)out + n, _mm_aesenclast_si128(block[n], round_key(key, 14)));
}

void dl_aesni_ctr(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                  unsigned blocks)
{
    for (; blocks >= 8; blocks -= 8, first += 8, out += 128)
        encrypt(out, key, nonce, first, 8);
    if (blocks)
        encrypt(out, key, nonce, first, 4);
}
