/* AES-256 in counter mode (FIPS 197), bitsliced so that no address depends on the key.
 *
 * Four blocks are held in eight planes. Plane i has bit i of every byte, and the byte in row r
 * and column c of block b sits at bit 16 r + 4 c + b. */
#include "kernels/ref/ref.h"

typedef uint64_t plane;

/* Applies the GF(2)-linear map that sends bit i to image[i]. */
DL_INLINE void linear(plane *restrict out, const plane *in, const uint8_t *image, unsigned bits)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < bits; j++) {
        out[j] = 0;
        DL_UNROLL(8)
        for (unsigned i = 0; i < bits; i++)
            if (image[i] >> j & 1)
                out[j] ^= in[i];
    }
}

/* In GF(16) = GF(2)[x] / (x^4 + x + 1). */
DL_INLINE void multiply16(plane *out, const plane *a, const plane *b)
{
    plane t[7] = {0};
    DL_UNROLL(16)
    for (unsigned n = 0; n < 16; n++)
        t[n / 4 + n % 4] ^= a[n / 4] & b[n % 4];
    out[0] = t[0] ^ t[4];
    out[1] = t[1] ^ t[4] ^ t[5];
    out[2] = t[2] ^ t[5] ^ t[6];
    out[3] = t[3] ^ t[6];
}

/* Inverts in the tower GF(16)[y] / (y^2 + y + x^3), where x and y are the AES field's 0x5c and
 * 0xa2: 1 / (a y + b) = (a y + a + b) / n, with the norm n = x^3 a^2 + b (a + b) and 1/n = n^14. */
static void substitute(plane state[8])
{
    static const uint8_t to_tower[8] = {0x01, 0x20, 0x46, 0x4c, 0x3c, 0xd5, 0x34, 0xe5};
    static const uint8_t back_and_affine[8] = {0x1f, 0xb2, 0xab, 0x36, 0x52, 0x3e, 0x65, 0x60};
    static const uint8_t square[4] = {1, 4, 3, 12}, square_times_x3[4] = {8, 6, 11, 10};
    plane tower[8], sum[4], n[4], n2[4], n4[4], n8[4];
    plane *b = tower, *a = tower + 4;

    linear(tower, state, to_tower, 8);
    for (unsigned i = 0; i < 4; i++)
        sum[i] = a[i] ^ b[i];
    multiply16(n, b, sum);
    linear(n2, a, square_times_x3, 4);
    for (unsigned i = 0; i < 4; i++)
        n[i] ^= n2[i];
    linear(n2, n, square, 4);
    linear(n4, n2, square, 4);
    linear(n8, n4, square, 4);
    multiply16(n, n2, n4);
    multiply16(n, n, n8);
    multiply16(a, a, n);
    multiply16(b, sum, n);
    linear(state, tower, back_and_affine, 8);
    for (unsigned i = 0; i < 8; i++)
        state[i] ^= -(plane)(0x63 >> i & 1);
}

/* Turns row r of each block by r columns. */
static inline plane shift_rows(plane x)
{
    const plane even_turn = UINT64_C(0x00ff00ff00000000), rows13 = UINT64_C(0xffff0000ffff0000);
    const plane swapped = (x ^ x >> 8) & even_turn;
    x ^= swapped | swapped << 8;
    return (x & ~rows13) | (x >> 4 & UINT64_C(0x0fff00000fff0000)) |
           (x << 12 & UINT64_C(0xf0000000f0000000));
}

/* Row r becomes 2 (a[r] + a[r+1]) + a[r+1] + a[r+2] + a[r+3]. */
static void mix_columns(plane state[8])
{
    plane pair[8];
    for (unsigned i = 0; i < 8; i++) {
        const plane next = state[i] >> 16 | state[i] << 48;
        pair[i] = state[i] ^ next;
        state[i] = next ^ (pair[i] >> 32 | pair[i] << 32);
    }
    DL_UNROLL(8)
    for (unsigned i = 0; i < 8; i++)
        state[i] ^= (i ? pair[i - 1] : 0) ^ (0x1b >> i & 1 ? pair[7] : 0);
}

/* Exchanges the index of the word with the index of the bit within each byte. */
static void transpose(plane w[8])
{
    static const plane low[3] = {UINT64_C(0x5555555555555555), UINT64_C(0x3333333333333333),
                                 UINT64_C(0x0f0f0f0f0f0f0f0f)};
    DL_UNROLL(24)
    for (unsigned n = 0; n < 24; n++) {
        const unsigned step = 1u << n / 8, i = n % 8;
        if (i & step)
            continue;
        const plane swapped = (w[i] >> step ^ w[i + step]) & low[n / 8];
        w[i + step] ^= swapped;
        w[i] ^= swapped << step;
    }
}

static inline unsigned place(unsigned byte)
{
    return 16 * (byte % 4) + 4 * (byte / 4 % 4) + byte / 16;
}

/* `block_mask` is 63 for four blocks, or 15 for one block repeated. */
DL_INLINE void to_planes(plane state[8], const uint8_t *bytes, unsigned block_mask)
{
    memset(state, 0, 8 * sizeof *state);
    DL_UNROLL(64)
    for (unsigned n = 0; n < 64; n++)
        state[place(n) % 8] |= (plane)bytes[n & block_mask] << place(n) / 8 * 8;
    transpose(state);
}

static void substitute_word(uint8_t word[4])
{
    plane state[8] = {word[0], word[1], word[2], word[3]};
    transpose(state);
    substitute(state);
    transpose(state);
    for (unsigned i = 0; i < 4; i++)
        word[i] = (uint8_t)state[i];
}

void dl_ref_aes_expand(dl_aes_key *key, const uint8_t bytes[32])
{
    uint8_t schedule[15 * 16];
    memcpy(schedule, bytes, 32);
    for (unsigned at = 32; at < sizeof schedule; at += 4) {
        uint8_t *word = schedule + at;
        const uint8_t *previous = word - 4, *earlier = word - 32;
        const unsigned turn = at % 32 == 0;
        for (unsigned i = 0; i < 4; i++)
            word[i] = previous[(i + turn) % 4];
        if (at % 16 == 0)
            substitute_word(word);
        word[0] ^= (uint8_t)(turn << (at / 32 - 1));
        for (unsigned i = 0; i < 4; i++)
            word[i] ^= earlier[i];
    }
    for (unsigned round = 0; round < 15; round++)
        to_planes(key->words[round], schedule + 16 * round, 15);
    dl_wipe(schedule, sizeof schedule);
}

void dl_ref_aes_ctr(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                    unsigned blocks)
{
    plane state[8];
    for (uint32_t counter = first; counter < first + blocks; counter += 4, out += 64) {
        memset(out, 0, 64);
        for (unsigned b = 0; b < 4; b++) {
            out[16 * b] = (uint8_t)nonce;
            out[16 * b + 1] = (uint8_t)(nonce >> 8);
            for (unsigned i = 0; i < 4; i++)
                out[16 * b + 15 - i] = (uint8_t)((counter + b) >> 8 * i);
        }
        to_planes(state, out, 63);
        for (unsigned round = 0; round < 15; round++) {
            if (round > 0) {
                substitute(state);
                for (unsigned i = 0; i < 8; i++)
                    state[i] = shift_rows(state[i]);
                if (round < 14)
                    mix_columns(state);
            }
            for (unsigned i = 0; i < 8; i++)
                state[i] ^= key->words[round][i];
        }
        transpose(state);
        DL_UNROLL(64)
        for (unsigned n = 0; n < 64; n++)
            out[n] = (uint8_t)(state[place(n) % 8] >> place(n) / 8 * 8);
    }
    dl_wipe(state, sizeof state);
}
