/* `dot` of kernels.h, on two coefficients at a time. */
#include "kernels/armv7em/assembly.inc"

#define out r0
#define a r1
#define b r2
#define last r3 /* the offset of the last polynomial */
#define stop r12
/* The two sums are in r4 to r7, and their factors in r8 to r11. */

.macro products operation, offset
    ldr r8, [a, #\offset]
    ldr r9, [a, #\offset + 4]
    ldr r10, [b, #\offset]
    ldr r11, [b, #\offset + 4]
    \operation r4, r5, r8, r10
    \operation r6, r7, r9, r11
.endm

.macro advance bytes
    add a, a, #\bytes
    add b, b, #\bytes
.endm

function dl_armv7em_dot /* (out, a, b, count), for count > 0 */
    push {r4-r11, lr}
    subs last, #1
    lsls last, #10
    add lr, out, #1024
1:  add stop, a, last
    products smull, 0
    tst last, #1024
    beq 3f
    products smlal, 1024
    advance 1024
3:  cmp a, stop
    beq 4f
2:  products smlal, 1024
    products smlal, 2048
    advance 2048
    cmp a, stop
    bne 2b
4:  number r8, -58728449 /* -1 / q modulo 2^32 */
    number r9, Q
    mul r10, r4, r8
    mul r11, r6, r8
    smlal r4, r5, r10, r9
    smlal r6, r7, r11, r9
    str r7, [out, #4]
    str r5, [out], #8
    sub r4, last, #8
    subs a, r4
    subs b, r4
    cmp out, lr
    bne 1b
    pop {r4-r11, pc}
