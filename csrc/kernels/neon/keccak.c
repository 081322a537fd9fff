/* Keccak-f[1600] on two states, for CPUs without the SHA3 instructions. */
#include "kernels/neon/keccak.h"

/* clang-format off */
#define INSERT(to, a, by) "sri " WORDS(to) ", " WORDS(a) ", #(64 - " #by ")\n"

#define PARITY(to, a, b, c, d, e) ADD(to, a, b) ADD(to, to, c) ADD(to, to, d) ADD(to, to, e)
/* More ports add than shift. */
#define GAIN(to, before, after) \
    "add " WORDS(to) ", " WORDS(after) ", " WORDS(after) "\n" INSERT(to, after, 1) ADD(to, to, before)
#define TURN(to, a, gain, by) \
    ADD(a, a, gain) "shl " WORDS(to) ", " WORDS(a) ", #" #by "\n" INSERT(to, a, by)
#define CHI(to, a, b, c, spare) \
    "bic " BYTES(spare) ", " BYTES(c) ", " BYTES(b) "\n" ADD(to, a, spare)
/* clang-format on */

void dl_neon_keccak_lanes(uint64_t *state, unsigned busy)
{
    (void)busy;
    KECCAK_PERMUTE(state, ".2d", "16");
}
