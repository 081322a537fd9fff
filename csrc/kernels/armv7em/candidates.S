/* Candidates for A, straight into the sum: from bytes, from the state of Keccak, and from a stored
 * entry. lowmem/kernels.h has the contracts. A is public, so a refusal may branch.
 *
 * One Montgomery reduction of 2^32 w + a v both adds the product and keeps the sum within 24 bits:
 * with 2^32 taken modulo q, the result is below q/2 + (2^45 + 10 q^2) / 2^32 < 0.53 q. */
#include "kernels/armv7em/assembly.inc"
#include "kernels/armv7em/lanes.inc"

#define low r0 /* dl_row's plane of bytes; it also counts the coefficients */
#define high r1
#define in r2
#define v_hat r3
#define first r4 /* two words of candidates */
#define second r5
#define a r6
#define sum r7
#define v r8
#define fraction r9
#define two_32 r10
#define q_inverse r11
#define q r12

/* From w in r0 and j in r1. Leaves the end of the plane of bytes in lr. */
.macro start
    push {r4-r11, lr}
    add lr, r0, #256
    add low, r0, r1
    add v_hat, v_hat, r1, lsl #2
    add high, lr, r1, lsl #1
    number q, Q
    number two_32, -4186625
    number q_inverse, -58728449
.endm

.macro finish
    sub r0, low, lr
    add r0, r0, #256
    pop {r4-r11, pc}
.endm

.macro load
    ldrb fraction, [low]
    ldrsh sum, [high]
    ldr v, [v_hat], #4
.endm

.macro accumulate
    add sum, fraction, sum, lsl #8
    smull fraction, sum, sum, two_32
    smlal fraction, sum, a, v
    mul a, fraction, q_inverse
    smlal fraction, sum, a, q
    strb sum, [low], #1
    asrs sum, #8
    strh sum, [high], #2
.endm

#define stop first   /* where `low` ends */
#define spent second /* where `low` would be when the candidates run out */

function dl_armv7em_add_candidates /* (w, j, in, v_hat, count) */
    start
    ldr spent, [sp, #36]
    add spent, low
1:  mov stop, spent
    cmp stop, lr
    it hi
    movhi stop, lr
    cmp low, stop
    beq 4f
2:  ldr a, [in], #3
    load
    ubfx a, a, #0, #23
    cmp a, q
    bhs 3f
    accumulate
    cmp low, stop
    bne 2b
4:  finish
3:  subs v_hat, #4
    subs spent, #1
    b 1b

.macro candidate
    cmp a, q
    bhs 2f
    load
    accumulate
2:
.endm

function dl_armv7em_add_lanes /* (w, j, state, v_hat, triples) */
    start
    ldr a, [sp, #36]
    add a, a, a, lsl #1
    add a, in, a, lsl #3
    push {a, lr}
    address lr, dl_armv7em_keccak_lags
1:  read_lane first, second, in, lr, sum, v
    ubfx a, first, #0, #23
    candidate
    lsrs a, first, #24
    bfi a, second, #8, #15
    candidate
    lsrs a, second, #16
    read_lane first, second, in, lr, sum, v
    bfi a, first, #16, #7
    candidate
    ubfx a, first, #8, #23
    candidate
    ubfx a, second, #0, #23
    candidate
    lsrs a, second, #24
    read_lane first, second, in, lr, sum, v
    bfi a, first, #8, #15
    candidate
    lsrs a, first, #16
    bfi a, second, #16, #7
    candidate
    ubfx a, second, #8, #23
    candidate
    ldr a, [sp]
    cmp in, a
    bne 1b
    pop {a, lr}
    finish

function dl_armv7em_add_entry /* (w, entry, v_hat) */
    mov v_hat, r2
    mov in, r1
    movs r1, #0
    start
1:  ldr second, [in, #4]
    ldr first, [in], #12
    load
    ubfx a, first, #0, #23
    accumulate
    lsrs a, first, #24
    ldr first, [in, #-4]
    load
    bfi a, second, #8, #15
    accumulate
    load
    lsrs a, second, #16
    bfi a, first, #16, #7
    accumulate
    load
    ubfx a, first, #8, #23
    accumulate
    cmp low, lr
    bne 1b
    pop {r4-r11, pc}
