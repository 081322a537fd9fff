/* SHAKE with no buffer: bytes go into and come out of the state itself. */
#ifndef DL_LOWMEM_SHAKE_H
#define DL_LOWMEM_SHAKE_H

#include "dilithium_lab_lowmem_research.h"
#include "lowmem/kernels.h"

enum { DL_RATE_128 = 168, DL_RATE_256 = 136 };

typedef struct {
    uint64_t state[25];
    uint32_t permutations; /* a running total, which dl_shake_start leaves alone */
    uint16_t at, rate;
} dl_shake;

void dl_lowmem_keccak(uint64_t state[25]);

/* The tuned permutation keeps the state in a form of its own. */
#if defined(DL_KECCAK_HOOK)
#define DL_PERMUTE dl_keccak_hook
#elif defined(DL_ARMV7EM)
#define DL_PERMUTE dl_armv7em_keccak_permute
#define DL_STATE_IS_INTERLEAVED
#elif DL_HAS_VECTORS /* a host, which has the registers and the stack for the quicker form */
#define DL_PERMUTE dl_ref_keccak
#else
#define DL_PERMUTE dl_lowmem_keccak
#endif

#if !defined(DL_STATE_IS_INTERLEAVED) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define DL_STATE_IS_BYTES
#endif

void dl_shake_start(dl_shake *shake, unsigned rate);
void dl_shake_absorb(dl_shake *shake, const uint8_t *in, size_t bytes);
/* Ends the input. The first permutation of the output waits for the first read. */
void dl_shake_finish(dl_shake *shake);
void dl_shake_squeeze(dl_shake *shake, uint8_t *out, size_t bytes);
/* Starts and finishes the stream of a seed and a 16-bit nonce. */
void dl_shake_stream(dl_shake *shake, unsigned rate, const uint8_t *seed, size_t seed_bytes,
                     unsigned nonce);

/* For a state that cannot be read as bytes. */
#ifdef DL_STATE_IS_INTERLEAVED
#define dl_shake_read_lanes(out, shake, first, count)                                              \
    dl_armv7em_keccak_read(out, (shake)->state, first, count)
#else
DL_INLINE void dl_shake_read_lanes(uint8_t *out, const dl_shake *shake, unsigned first,
                                   unsigned count)
{
    for (unsigned n = 0; n < count; n++)
        dl_store64(out + 8 * n, shake->state[first + n]);
}
#endif

DL_INLINE void dl_shake_permute(dl_shake *shake)
{
    shake->permutations++;
    shake->at = 0;
    DL_PERMUTE(shake->state);
}

#endif
