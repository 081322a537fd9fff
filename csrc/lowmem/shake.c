#include "lowmem/shake.h"

void dl_shake_start(dl_shake *shake, unsigned rate)
{
    for (unsigned word = 0; word < 25; word++)
        shake->state[word] = 0;
    shake->at = 0;
    shake->rate = (uint16_t)rate;
}

void dl_shake_absorb(dl_shake *shake, const uint8_t *in, size_t bytes)
{
    while (bytes) {
        unsigned at = shake->at;
        const unsigned count = (unsigned)DL_MIN(bytes, shake->rate - at), end = at + count;
        while (at < end)
            *dl_shake_byte(shake, at++) ^= *in++;
        bytes -= count;
        shake->at = (uint16_t)end;
        if (end == shake->rate)
            dl_shake_permute(shake);
    }
}

void dl_shake_finish(dl_shake *shake)
{
    *dl_shake_byte(shake, shake->at) ^= 0x1f;
    *dl_shake_byte(shake, shake->rate - 1u) ^= 0x80;
    shake->at = shake->rate;
}

void dl_shake_squeeze(dl_shake *shake, uint8_t *out, size_t bytes)
{
    while (bytes) {
        if (shake->at == shake->rate)
            dl_shake_permute(shake);
        unsigned at = shake->at;
        const unsigned count = (unsigned)DL_MIN(bytes, shake->rate - at), end = at + count;
        while (at < end)
            *out++ = *dl_shake_byte(shake, at++);
        bytes -= count;
        shake->at = (uint16_t)end;
    }
}

void dl_shake_stream(dl_shake *shake, unsigned rate, const uint8_t *seed, size_t seed_bytes,
                     unsigned nonce)
{
    assert(seed_bytes + 2 < rate);
    dl_shake_start(shake, rate);
    dl_shake_absorb(shake, seed, seed_bytes);
    *dl_shake_byte(shake, shake->at++) = (uint8_t)nonce;
    *dl_shake_byte(shake, shake->at++) = (uint8_t)(nonce >> 8);
    dl_shake_finish(shake);
}
