/* Candidates for A, straight into the sum. lowmem/kernels.h has the contract.
 *
 * One Montgomery reduction of 2^32 w + a v both adds the product and keeps the sum within 24 bits:
 * with 2^32 taken modulo q, the result is below q/2 + (2^45 + 10 q^2) / 2^32 < 0.53 q. */
#include "kernels/armv7em/assembly.inc"

#define low r0   /* dl_row's plane of bytes; it also counts the coefficients */
#define high r1
#define in r2
#define v_hat r3
#define stop r4  /* where `low` ends */
#define q r5
#define a r6
#define sum r7
#define v r8
#define fraction r9
#define two_32 r10
#define q_inverse r11
#define spent r12 /* where `low` would be when the candidates run out */
#define row_end lr

function dl_armv7em_add_candidates /* (w, j, in, v_hat, count) */
    push {r4-r11, lr}
    add row_end, r0, #256
    add low, r0, r1
    add v_hat, v_hat, r1, lsl #2
    add high, row_end, r1, lsl #1
    ldr spent, [sp, #36]
    add spent, low
    number q, Q
    number two_32, -4186625
    number q_inverse, -58728449
1:  mov stop, spent
    cmp stop, row_end
    it hi
    movhi stop, row_end
    cmp low, stop
    beq 4f
2:  ldr a, [in], #3
    ldrb fraction, [low]
    ldrsh sum, [high]
    ldr v, [v_hat], #4
    ubfx a, a, #0, #23
    cmp a, q /* A is public */
    bhs 3f
    add sum, fraction, sum, lsl #8
    smull fraction, sum, sum, two_32
    smlal fraction, sum, a, v
    mul a, fraction, q_inverse
    smlal fraction, sum, a, q
    strb sum, [low], #1
    asrs sum, #8
    strh sum, [high], #2
    cmp low, stop
    bne 2b
4:  sub r0, low, row_end
    add r0, r0, #256
    pop {r4-r11, pc}
3:  subs v_hat, #4
    sub spent, spent, #1
    b 1b
