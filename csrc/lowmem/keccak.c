/* Keccak-f[1600] (FIPS 202, section 3.2) in place. The portable kernel alternates between two
 * copies of the state, which takes 450 bytes of stack on a Cortex-M4. */
#include "kernels/tables.h"
#include "lowmem/shake.h"

/* Column parities and chi treat every bit alike, so they run on halves of words, which halves the
 * registers that they need on a 32-bit core. */
typedef uint32_t __attribute__((may_alias)) half_word;

#define ROTATE(x, n) ((x) << (n) | (x) >> (64 - (n)))

/* Pi moves the words but the first along one cycle: (x, y) goes to (y, 2 x + 3 y). Step t of it
 * rotates by (t + 1)(t + 2) / 2. */
#define STEP(t, to)                                                                                \
    do {                                                                                           \
        const uint64_t displaced = state[to] ^ d[to % 5];                                          \
        state[to] = ROTATE(moving, (t + 1) * (t + 2) / 2 % 64);                                    \
        moving = displaced;                                                                        \
        __asm__("" ::: "memory"); /* loads hoisted from later steps would spill */                 \
    } while (0)
#define FOUR_STEPS(t, a, b, c, e)                                                                  \
    STEP(t, a);                                                                                    \
    STEP(t + 1, b);                                                                                \
    STEP(t + 2, c);                                                                                \
    STEP(t + 3, e)

/* What theta adds to each column. */
DL_INLINE void theta_terms(uint64_t d[5], const uint64_t state[25])
{
    for (unsigned n = 0; n < 10; n++) {
        const half_word *column = (const half_word *)state + n;
        ((half_word *)d)[n] = column[0] ^ column[10] ^ column[20] ^ column[30] ^ column[40];
    }
    const uint64_t c0 = d[0], c1 = d[1], c2 = d[2], c3 = d[3], c4 = d[4];
    d[0] = c4 ^ ROTATE(c1, 1);
    d[2] = c1 ^ ROTATE(c3, 1);
    d[4] = c3 ^ ROTATE(c0, 1);
    d[1] = c0 ^ ROTATE(c2, 1);
    d[3] = c2 ^ ROTATE(c4, 1);
    __asm__("" : : "r"(d) : "memory");
}

DL_INLINE void chi(half_word *row)
{
    const uint32_t b0 = row[0], b1 = row[2], b2 = row[4], b3 = row[6], b4 = row[8];
    row[0] = b0 ^ (~b1 & b2);
    row[2] = b1 ^ (~b2 & b3);
    row[4] = b2 ^ (~b3 & b4);
    row[6] = b3 ^ (~b4 & b0);
    row[8] = b4 ^ (~b0 & b1);
}

void dl_lowmem_keccak(uint64_t state[25])
{
    for (unsigned round = 0; round < 24; round++) {
        uint64_t d[5];
        theta_terms(d, state);

        uint64_t moving = state[1] ^ d[1];
        state[0] ^= d[0];
        FOUR_STEPS(0, 10, 7, 11, 17);
        FOUR_STEPS(4, 18, 3, 5, 16);
        FOUR_STEPS(8, 8, 21, 24, 4);
        FOUR_STEPS(12, 15, 23, 19, 13);
        FOUR_STEPS(16, 12, 2, 20, 14);
        FOUR_STEPS(20, 22, 9, 6, 1);

        for (half_word *row = (half_word *)state; row < (half_word *)(state + 25); row += 10) {
            chi(row);
            chi(row + 1);
        }
        state[0] ^= dl_keccak_constants[round];
    }
}
