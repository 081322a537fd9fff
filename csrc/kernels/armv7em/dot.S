/* `dot` of kernels.h, on two coefficients at a time. */
#include "kernels/armv7em/assembly.inc"

#define out r0
#define a r1
#define b r2
#define bytes r3 /* of all the polynomials of a */
#define stop r12
/* The two sums are in r4 to r7, and their factors in r8 to r11. */

.macro factors
    ldrd r8, r9, [a]
    ldrd r10, r11, [b]
    add a, a, #1024
    add b, b, #1024
.endm

function dl_armv7em_dot /* (out, a, b, count), for count > 0 */
    push {r4-r11, lr}
    lsls bytes, #10
    add lr, out, #1024
1:  add stop, a, bytes
    factors
    smull r4, r5, r8, r10
    smull r6, r7, r9, r11
    cmp a, stop
    beq 3f
2:  factors
    smlal r4, r5, r8, r10
    smlal r6, r7, r9, r11
    cmp a, stop
    bne 2b
3:  number r8, -58728449 /* -1 / q modulo 2^32 */
    number r9, Q
    mul r10, r4, r8
    mul r11, r6, r8
    smlal r4, r5, r10, r9
    smlal r6, r7, r11, r9
    stm out!, {r5, r7}
    sub r4, bytes, #8
    subs a, r4
    subs b, r4
    cmp out, lr
    bne 1b
    pop {r4-r11, pc}
