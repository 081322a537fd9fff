#include "lowmem/shake.h"

#ifdef DL_STATE_IS_INTERLEAVED
enum { PIECE = 8 }; /* the fewest bytes that are added without a detour */

/* Whole lanes go straight to the kernels, and a part of one by way of `lane`. */
static void add(dl_shake *shake, const uint8_t *in, unsigned at, unsigned count)
{
    while (count) {
        unsigned done = count / 8 * 8;
        if (done && at % 8 == 0) {
            dl_armv7em_keccak_add(shake->state, in, at / 8, done / 8);
        } else {
            uint8_t lane[8] = {0};
            for (done = 0; done < count && at % 8 + done < 8; done++)
                lane[at % 8 + done] = in[done];
            dl_armv7em_keccak_add(shake->state, lane, at / 8, 1);
        }
        in += done, at += done, count -= done;
    }
}

DL_INLINE void read_bytes(uint8_t *out, const dl_shake *shake, unsigned at, unsigned count)
{
    while (count) {
        unsigned done = count / 8 * 8;
        if (done && at % 8 == 0) {
            dl_armv7em_keccak_read(out, shake->state, at / 8, done / 8);
        } else {
            uint8_t lane[8];
            dl_armv7em_keccak_read(lane, shake->state, at / 8, 1);
            for (done = 0; done < count && at % 8 + done < 8; done++)
                out[done] = lane[at % 8 + done];
        }
        out += done, at += done, count -= done;
    }
}
#else
enum { PIECE = 1 };
#define PLACE(index) (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? (index) ^ 7 : (index))

DL_INLINE void add(dl_shake *shake, const uint8_t *in, unsigned at, unsigned count)
{
    for (const unsigned end = at + count; at < end; at++)
        ((uint8_t *)shake->state)[PLACE(at)] ^= *in++;
}

DL_INLINE void read_bytes(uint8_t *out, const dl_shake *shake, unsigned at, unsigned count)
{
    for (const unsigned end = at + count; at < end; at++)
        *out++ = ((const uint8_t *)shake->state)[PLACE(at)];
}
#endif

void dl_shake_start(dl_shake *shake, unsigned rate)
{
#ifdef DL_ARMV7EM
    dl_armv7em_clear(shake->state, sizeof shake->state);
#else
    for (unsigned word = 0; word < 25; word++)
        shake->state[word] = 0;
#endif
    shake->at = 0;
    shake->rate = (uint16_t)rate;
}

void dl_shake_absorb(dl_shake *shake, const uint8_t *in, size_t bytes)
{
    while (bytes) {
        const unsigned at = shake->at, count = (unsigned)DL_MIN(bytes, shake->rate - at);
        add(shake, in, at, count);
        in += count, bytes -= count;
        shake->at = (uint16_t)(at + count);
        if (shake->at == shake->rate)
            dl_shake_permute(shake);
    }
}

enum { FIRST_PADDING = 0x1f };

/* The padding's last bit. */
DL_INLINE void finish_block(dl_shake *shake)
{
    static const uint8_t last[8] = {[7] = 0x80};
    add(shake, last + 8 - PIECE, shake->rate - PIECE, PIECE);
    shake->at = shake->rate;
}

void dl_shake_finish(dl_shake *shake)
{
    static const uint8_t first = FIRST_PADDING;
    add(shake, &first, shake->at, 1);
    finish_block(shake);
}

void dl_shake_squeeze(dl_shake *shake, uint8_t *out, size_t bytes)
{
    while (bytes) {
        if (shake->at == shake->rate)
            dl_shake_permute(shake);
        const unsigned at = shake->at, count = (unsigned)DL_MIN(bytes, shake->rate - at);
        shake->at = (uint16_t)(at + count);
        read_bytes(out, shake, at, count);
        out += count, bytes -= count;
    }
}

void dl_shake_stream(dl_shake *shake, unsigned rate, const uint8_t *seed, size_t seed_bytes,
                     unsigned nonce)
{
    assert(seed_bytes + 8 < rate);
    const uint8_t end[PIECE < 3 ? 3 : PIECE] = {(uint8_t)nonce, (uint8_t)(nonce >> 8),
                                                FIRST_PADDING};
    dl_shake_start(shake, rate);
    add(shake, seed, 0, (unsigned)seed_bytes);
    add(shake, end, (unsigned)seed_bytes, sizeof end);
    finish_block(shake);
}
