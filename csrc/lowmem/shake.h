/* SHAKE with no buffer: bytes go into and come out of the state itself. */
#ifndef DL_LOWMEM_SHAKE_H
#define DL_LOWMEM_SHAKE_H

#include "common.h"

enum { DL_RATE_128 = 168, DL_RATE_256 = 136 };

typedef struct {
    uint64_t state[25];
    uint32_t permutations; /* a running total, which dl_shake_start leaves alone */
    uint16_t at, rate;
} dl_shake;

void dl_lowmem_keccak(uint64_t state[25]);

void dl_shake_start(dl_shake *shake, unsigned rate);
void dl_shake_absorb(dl_shake *shake, const uint8_t *in, size_t bytes);
/* Ends the input. The first permutation of the output waits for the first read. */
void dl_shake_finish(dl_shake *shake);
void dl_shake_squeeze(dl_shake *shake, uint8_t *out, size_t bytes);
/* Starts and finishes the stream of a seed and a 16-bit nonce. */
void dl_shake_stream(dl_shake *shake, unsigned rate, const uint8_t *seed, size_t seed_bytes,
                     unsigned nonce);

DL_INLINE uint8_t *dl_shake_byte(dl_shake *shake, unsigned index)
{
    return (uint8_t *)shake->state + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? index ^ 7 : index);
}

DL_INLINE void dl_shake_permute(dl_shake *shake)
{
    shake->permutations++;
    shake->at = 0;
    dl_lowmem_keccak(shake->state);
}

#endif
