/* Keccak-f[1600] on one or two states, with the SHA3 instructions. */
#include "kernels/neon/keccak.h"

/* clang-format off */
#define ON_BYTES(name, to, a, b, c) name " " BYTES(to) ", " BYTES(a) ", " BYTES(b) ", " BYTES(c) "\n"

#define PARITY(to, a, b, c, d, e) ON_BYTES("eor3", to, a, b, c) ON_BYTES("eor3", to, to, d, e)
#define GAIN(to, before, after) "rax1 " WORDS(to) ", " WORDS(before) ", " WORDS(after) "\n"
#define TURN(to, a, gain, by) "xar " WORDS(to) ", " WORDS(a) ", " WORDS(gain) ", #(64 - " #by ")\n"
#define CHI(to, a, b, c, spare) ON_BYTES("bcax", to, a, c, b)
/* clang-format on */

void dl_neon_sha3_keccak(uint64_t state[25])
{
    KECCAK_PERMUTE(state, ".1d", "8");
}

void dl_neon_sha3_keccak_lanes(uint64_t *state, unsigned busy)
{
    (void)busy;
    KECCAK_PERMUTE(state, ".2d", "16");
}
