/* Eight coefficients of a product with the challenge. lowmem/kernels.h has the contract. Every
 * branch and address follows from the positions, which are public. */
#include "kernels/armv7em/assembly.inc"

#define sign r0
#define table r1
#define next r2
#define from r3
#define last [sp] /* the last of the eight */
#define end [sp, #4]
/* Above those lie the end of all the positions, and `sum`. The eight sums are in r4 to r11. */

.macro four offset, a, b, c, d
    ldr r12, [from, #\offset]
    ldr lr, [from, #\offset + 4]
    smlabb \a, r12, sign, \a
    smlatb \b, r12, sign, \b
    smlabb \c, lr, sign, \c
    smlatb \d, lr, sign, \d
.endm

/* The terms up to `end`, which is in lr too. `copy` is mov to add them, or mvn to subtract. */
.macro terms copy
    cmp next, lr
    beq 2f
1:  ldrb from, [next], #1
    ldr sign, last
    ldr lr, end
    cmp next, lr
    sub sign, sign, from /* below zero, the term has come round the top and changed its sign */
    uxtb from, sign
    add from, table, from, lsl #1
    \copy sign, sign, asr #31
    orr sign, sign, #1
    four 0, r4, r5, r6, r7
    four 8, r8, r9, r10, r11
    bne 1b
2:
.endm

function dl_armv7em_sum_shifts /* (sum, table, c, tau, first) */
    ldr r12, [sp]
    push {r0, r4-r11, lr}
    ldrb lr, [next], #8
    add lr, next
    add r3, next
    push {r3}
    add r12, #7
    push {r12, lr}
    adds table, #2
    .irp sum, r4, r5, r6, r7, r8, r9, r10, r11
    mov \sum, #0
    .endr
    terms mvn
    ldr lr, [sp, #8]
    str lr, end
    terms mov
    add sp, #12
    pop {r0}
    stm r0, {r4-r11}
    pop {r4-r11, pc}
