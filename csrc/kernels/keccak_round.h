/* Keccak-f[1600] (FIPS 202, section 3.2) for any type of word, on a CPU with too few registers for
 * the state. Word x + 5 y of a state is the standard's lane (x, y). The includer defines
 * `keccak_word` and KECCAK_ROTATE; the type is an integer or a vector of them, with the operators
 * ^, &, | and ~. It may also define
 *     KECCAK_PIN(word)     to keep the compiler from moving the step that made the word;
 *     KECCAK_COMPLEMENTED  as 1, if ~a & b takes two instructions;
 *     KECCAK_TURN          to rotate every word that much further in the even rounds, and back in
 *                          the odd ones, with KECCAK_CONSTANTS that are turned to match. */
#include "kernels/keccak_steps.h"

#ifndef KECCAK_PIN
#define KECCAK_PIN(word) (void)(word)
#endif
#ifndef KECCAK_COMPLEMENTED
#define KECCAK_COMPLEMENTED 0
#endif

#ifndef KECCAK_TURN
#define KECCAK_TURN 0
#define KECCAK_CONSTANTS dl_keccak_constants
#endif

#define KECCAK_EACH(n, count) DL_PRAGMA(GCC unroll 32) for (int n = 0; n < (count); n++)
#define KECCAK_PARITY(a, x) (a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20])

/* Keeps the words in their array, where the compiler would copy them between spill slots. */
#define KECCAK_BARRIER(words) __asm__ volatile("" : "+r"(words) : : "memory")

/* With these six words held as their complements, most of chi's negations cancel (Bertoni et al.,
 * "Keccak implementation overview"). The other two macros follow the complements through theta. */
#define KECCAK_FLIPPED(word) (KECCAK_COMPLEMENTED & 0x121106 >> (word))
#define KECCAK_FLIPPED_COLUMN(x) (KECCAK_COMPLEMENTED & 0x0f >> (x) % 5)
#define KECCAK_FLIPPED_SOURCE(x, y)                                                                \
    (KECCAK_FLIPPED(KECCAK_SOURCE(x, y)) ^ KECCAK_FLIPPED_COLUMN(KECCAK_SOURCE(x, y) + 4) ^        \
     KECCAK_FLIPPED_COLUMN(KECCAK_SOURCE(x, y) + 1))

/* What chi adds to word (x, y), from the moved words of its row. */
DL_INLINE keccak_word keccak_chi_term(const keccak_word row[5], int x, int y)
{
    keccak_word next = row[(x + 1) % 5], after = row[(x + 2) % 5];
    if (KECCAK_FLIPPED_SOURCE((x + 1) % 5, y))
        next = ~next;
    if (KECCAK_FLIPPED_SOURCE((x + 2) % 5, y))
        after = ~after;
    if (KECCAK_FLIPPED_SOURCE(x, y) ^ KECCAK_FLIPPED(x + 5 * y))
        return next | ~after;
    return ~next & after;
}

/* `parity` holds the column parities of `in`, and is left holding those of `out`.
 *
 * The words stream through three stages, so that no step follows close on one that it needs. That
 * takes the registers in which the first three rows would gather their parities, so those rows are
 * read back later. */
DL_INLINE void keccak_round(keccak_word *out, const keccak_word *in, keccak_word parity[5],
                            uint64_t constant, int turn)
{
    /* Vector instructions do not overwrite an operand, which leaves registers for longer lags. */
    enum { VECTORS = sizeof(keccak_word) > 8, READ_BACK = 3 };
    enum { TERM_LAG = VECTORS ? 7 : 4, PUT_LAG = VECTORS ? 7 : 5 };
    keccak_word d[5], moved[25], term[25];
    KECCAK_EACH (x, 5) {
        d[x] = parity[(x + 4) % 5] ^ KECCAK_ROTATE(parity[(x + 1) % 5], 1);
        KECCAK_PIN(d[x]);
    }
    KECCAK_EACH (step, 25 + PUT_LAG) {
        if (step < 25) { /* theta, rho and pi */
            const int x = 4 - step % 5, y = step / 5, from = KECCAK_SOURCE(x, y);
            const keccak_word word = in[from] ^ d[from % 5];
            moved[x + 5 * y] = KECCAK_ROTATE(word, (KECCAK_RHO(from) + turn) & 63);
            KECCAK_PIN(moved[x + 5 * y]);
        }
        if (TERM_LAG <= step && step < 25 + TERM_LAG) {
            const int n = step - TERM_LAG, x = (7 - n % 5) % 5, y = n / 5;
            term[n] = keccak_chi_term(moved + 5 * y, x, y);
            KECCAK_PIN(term[n]);
        }
        if (PUT_LAG <= step) { /* chi and iota */
            const int n = step - PUT_LAG, x = (7 - n % 5) % 5, y = n / 5;
            keccak_word word = moved[x + 5 * y] ^ term[n];
            if (x + y == 0)
                word ^= constant;
            out[x + 5 * y] = word;
            if (n == 5 * READ_BACK)
                KECCAK_BARRIER(out);
            if (y == READ_BACK) {
                parity[x] = out[x] ^ out[x + 5] ^ out[x + 10];
                KECCAK_PIN(parity[x]);
            }
            if (y >= READ_BACK) {
                parity[x] ^= word;
                KECCAK_PIN(parity[x]);
            }
        }
    }
}

DL_INLINE void keccak_flip(keccak_word *state)
{
    KECCAK_EACH (word, 25)
        if (KECCAK_FLIPPED(word))
            state[word] = ~state[word];
}

DL_INLINE void keccak_permute(keccak_word *state)
{
    _Alignas(sizeof(keccak_word)) keccak_word second[25];
    keccak_word *other = second, parity[5];
    keccak_flip(state);
    KECCAK_EACH (x, 5)
        parity[x] = KECCAK_PARITY(state, x);
    KECCAK_BARRIER(state);
    for (const uint64_t *next = KECCAK_CONSTANTS; next < KECCAK_CONSTANTS + 24; next += 2) {
        keccak_round(other, state, parity, next[0], KECCAK_TURN);
        KECCAK_BARRIER(other);
        keccak_round(state, other, parity, next[1], -KECCAK_TURN);
        KECCAK_BARRIER(state);
    }
    keccak_flip(state);
}
