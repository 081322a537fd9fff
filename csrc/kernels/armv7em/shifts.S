/* Shifted additions of eight coefficients, for sparse products. armv7em.h has the contract. Every
 * branch and address follows from the positions, which are public. */
#include "kernels/armv7em/assembly.inc"

#define base r0 /* of the sum, from `start` on */
#define next r1
#define room r2 /* the largest position at which all eight fit before the top */
#define target r3
#define end [sp]
#define values [sp, #4]
/* The eight are in r4 to r11. */

.macro two operation, first, second
    ldm target, {r12, lr}
    \operation r12, r12, \first
    \operation lr, lr, \second
    stm target!, {r12, lr}
.endm

.macro eight operation
    two \operation, r4, r5
    two \operation, r6, r7
    two \operation, r8, r9
    two \operation, r10, r11
.endm

.macro go_on
    ldr target, end
    cmp next, target
    bne 1b
    pop {r0, r1, r4-r11, pc}
.endm

function dl_armv7em_add_shifts /* (sum, positions, start, value, count) */
    ldr r12, [sp]
    push {r4-r11, lr}
    add r12, next
    sub sp, #8
    str r12, end
    str r3, values
    ldm r3, {r4-r11}
    add base, base, r2, lsl #2
    rsb room, r2, #256 - 8
1:  ldrb r12, [next], #1
    add target, base, r12, lsl #2
    subs r12, room
    bgt 2f
    eight add
    go_on

2:  subs r12, #8 /* now the place of the first, past the top */
    bmi 3f
    sub target, target, #1024
    eight sub
    go_on

    /* Some are on each side of the top. */
3:  ldr r4, values
    add r5, r4, #32
4:  ldr r6, [r4], #4
    ldr r7, [target]
    cmp r12, #0
    ite lt
    addlt r7, r7, r6
    subge r7, r7, r6
    str r7, [target], #4
    adds r12, #1
    it eq
    subeq target, target, #1024
    cmp r4, r5
    bne 4b
    ldr r4, values
    ldm r4, {r4-r7}
    go_on
