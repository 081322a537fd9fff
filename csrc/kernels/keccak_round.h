/* One round of Keccak-f[1600] (FIPS 202, section 3.2) for any type of word. Word x + 5 y of a
 * state is the standard's lane (x, y). The includer defines `keccak_word` and KECCAK_ROTATE; the
 * type is an integer or a vector of them, with the operators ^, & and ~. */
#include "kernels/keccak_steps.h"

#define KECCAK_MOVED(x, y)                                                                         \
    KECCAK_ROTATE(in[KECCAK_SOURCE(x, y)] ^ d[KECCAK_SOURCE(x, y) % 5],                            \
                  KECCAK_RHO(KECCAK_SOURCE(x, y)))

#define KECCAK_ROW(y)                                                                              \
    do {                                                                                           \
        const keccak_word b0 = KECCAK_MOVED(0, y), b1 = KECCAK_MOVED(1, y),                        \
                          b2 = KECCAK_MOVED(2, y), b3 = KECCAK_MOVED(3, y),                        \
                          b4 = KECCAK_MOVED(4, y);                                                 \
        keccak_word first = b0 ^ (~b1 & b2);                                                       \
        if (y == 0)                                                                                \
            first ^= constant;                                                                     \
        KECCAK_PUT(0, y, first);                                                                   \
        KECCAK_PUT(1, y, b1 ^ (~b2 & b3));                                                         \
        KECCAK_PUT(2, y, b2 ^ (~b3 & b4));                                                         \
        KECCAK_PUT(3, y, b3 ^ (~b4 & b0));                                                         \
        KECCAK_PUT(4, y, b4 ^ (~b0 & b1));                                                         \
    } while (0)

#define KECCAK_PUT(x, y, value)                                                                    \
    do {                                                                                           \
        const keccak_word put = (value);                                                           \
        out[x + 5 * y] = put;                                                                      \
        if (y == 0)                                                                                \
            parity[x] = put;                                                                       \
        else                                                                                       \
            parity[x] ^= put;                                                                      \
    } while (0)

#define KECCAK_PARITY(a, x) (a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20])
#define KECCAK_THETA(x) (parity[(x + 4) % 5] ^ KECCAK_ROTATE(parity[(x + 1) % 5], 1))

/* `parity` holds the column parities of `in`, and is left holding those of `out`. */
DL_INLINE void keccak_round(keccak_word *restrict out, const keccak_word *restrict in,
                            keccak_word parity[5], uint64_t constant)
{
    const keccak_word d[5] = {KECCAK_THETA(0), KECCAK_THETA(1), KECCAK_THETA(2), KECCAK_THETA(3),
                              KECCAK_THETA(4)};
    KECCAK_ROW(0);
    KECCAK_ROW(1);
    KECCAK_ROW(2);
    KECCAK_ROW(3);
    KECCAK_ROW(4);
}

/* With 16 registers the state lives in memory anyway. The barrier keeps it in these two arrays,
 * where the compiler would otherwise copy it between spill slots. */
#define KECCAK_BARRIER(a, b) __asm__("" : : "r"(a), "r"(b) : "memory")

DL_INLINE void keccak_permute(keccak_word *state)
{
    keccak_word other[25];
    keccak_word parity[5] = {KECCAK_PARITY(state, 0), KECCAK_PARITY(state, 1),
                             KECCAK_PARITY(state, 2), KECCAK_PARITY(state, 3),
                             KECCAK_PARITY(state, 4)};
    for (unsigned round = 0; round < 24; round += 2) {
        keccak_round(other, state, parity, dl_keccak_constants[round]);
        KECCAK_BARRIER(other, state);
        keccak_round(state, other, parity, dl_keccak_constants[round + 1]);
        KECCAK_BARRIER(other, state);
    }
}
