/* Keccak-f[1600] with a word of the state in each of v0 to v24, and the other registers for theta.
 * It is assembly because that leaves compilers none to spare. keccak_schedule.h has a round, in
 * steps that the includer defines on the numbers of registers:
 *
 *     PARITY(to, a, b, c, d, e)   the sum of a column
 *     GAIN(to, before, after)     before ^ (after <<< 1), which theta adds to a column
 *     TURN(to, a, gain, by)       (a ^ gain) <<< by; it may change a
 *     CHI(to, a, b, c, spare)     a ^ (~b & c)
 *
 * Only CHI may have `to` among its inputs. */
#include "kernels/neon/keccak_schedule.h"
#include "kernels/neon/neon.h"
#include "kernels/tables.h"

#define BYTES(n) "v" #n ".16b"
#define WORDS(n) "v" #n ".2d"
#define ADD(to, a, b) "eor " BYTES(to) ", " BYTES(a) ", " BYTES(b) "\n"
#define IOTA(spare) "ld1r {" WORDS(spare) "}, [%[constant]], #8\n" ADD(0, 0, spare)

#define FOUR(move, shape, at, bytes, a, b, c, d)                                                   \
    move " {v" #a shape ", v" #b shape ", v" #c shape ", v" #d shape "}, [%[" at "]], #4*" bytes   \
         "\n"
#define STATE(move, shape, at, bytes)                                                              \
    FOUR(move, shape, at, bytes, 0, 1, 2, 3)                                                       \
    FOUR(move, shape, at, bytes, 4, 5, 6, 7)                                                       \
    FOUR(move, shape, at, bytes, 8, 9, 10, 11)                                                     \
    FOUR(move, shape, at, bytes, 12, 13, 14, 15)                                                   \
    FOUR(move, shape, at, bytes, 16, 17, 18, 19)                                                   \
    FOUR(move, shape, at, bytes, 20, 21, 22, 23) move " {v24" shape "}, [%[" at "]]\n"

/* Two states with the shape ".2d" and "16" bytes to a register, or one with ".1d" and "8". */
/* clang-format off */
#define KECCAK_PERMUTE(state, shape, bytes)                                                        \
    do {                                                                                           \
        const uint64_t *constant = dl_keccak_constants;                                            \
        uint64_t *from = state, *to = state, rounds = 24;                                          \
        __asm__ volatile(                                                                          \
            STATE("ld1", shape, "from", bytes)                                                     \
            "1:\n"                                                                                 \
            KECCAK_ROUND                                                                           \
            "sub %[rounds], %[rounds], #1\n"                                                       \
            "cbnz %[rounds], 1b\n"                                                                 \
            STATE("st1", shape, "to", bytes)                                                       \
            : [constant] "+&r"(constant), [from] "+&r"(from), [to] "+&r"(to),                      \
              [rounds] "+&r"(rounds)                                                               \
            :                                                                                      \
            : "memory", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11",  \
              "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23",  \
              "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");                             \
    } while (0)
/* clang-format on */
