/* AES-256 in counter mode, with the AES instructions. */
#include "kernels/neon/neon.h"
#include "kernels/neon/vec.h"

DL_INLINE uint8x16_t round_key(const dl_aes_key *key, unsigned round)
{
    return (uint8x16_t)vec_load(key->words[round]);
}

/* FIPS 197, Algorithm 2, four words at a time. With equal columns ShiftRows does nothing, so aese
 * with a key of zeros is SubWord. */
void dl_neon_aes_expand(dl_aes_key *key, const uint8_t bytes[32])
{
    const uint8x16_t zero = vdupq_n_u8(0);
    vec_store(key->words[0], vec_load(bytes));
    vec_store(key->words[1], vec_load(bytes + 16));
    DL_UNROLL(13)
    for (unsigned round = 2; round < 15; round++) {
        const vec last_word = vec_shuffle_bytes((vec)round_key(key, round - 1),
                                                vec_all(round % 2 ? 0x0f0e0d0c : 0x0c0f0e0d));
        const vec fresh =
            (vec)vaeseq_u8((uint8x16_t)last_word, zero) ^ (round % 2 ? 0 : 1 << (round / 2 - 1));
        uint8x16_t sums = round_key(key, round - 2);
        sums ^= vextq_u8(zero, sums, 12);
        sums ^= vextq_u8(zero, sums, 8);
        vec_store(key->words[round], (vec)sums ^ fresh);
    }
}

void dl_neon_aes_ctr(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                     unsigned blocks)
{
    uint8x16_t keys[15];
    EACH (round, 15)
        keys[round] = round_key(key, round);
    for (; blocks; blocks -= 4, first += 4, out += 64) {
        uint8x16_t block[4];
        EACH (n, 4)
            block[n] = (uint8x16_t)(uvec){nonce & 0xffff, 0, 0, __builtin_bswap32(first + n)};
        EACH (round, 13)
            EACH (n, 4)
                block[n] = vaesmcq_u8(vaeseq_u8(block[n], keys[round]));
        EACH (n, 4)
            vst1q_u8(out + 16 * n, vaeseq_u8(block[n], keys[13]) ^ keys[14]);
    }
}
