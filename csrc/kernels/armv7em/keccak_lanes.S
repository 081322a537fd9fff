/* Whole lanes into and out of the state that keccak.S permutes. */
#include "kernels/armv7em/assembly.inc"
#include "kernels/armv7em/lanes.inc"

#define lags r2
#define even r4
#define odd r5
#define t r6
#define u r12

.macro start state
    push {r4-r6, lr}
    add \state, \state, r2, lsl #3
    address r4, dl_armv7em_keccak_lags
    add lags, r4, r2, lsl #1
.endm

function dl_armv7em_keccak_read /* (out, state, first lane, count) */
    start r1
1:  read_lane u, odd, r1, lags, even, t
    str odd, [r0, #4]
    str u, [r0], #8
    subs r3, #1
    bne 1b
    pop {r4-r6, pc}

function dl_armv7em_keccak_add /* (state, in, first lane, count) */
    start r0
1:  ldr odd, [r1, #4]
    ldr t, [r1], #8
    ldrb lr, [lags, #1]
    ldrb u, [lags], #2
    pkhbt even, t, odd, lsl #16
    pkhtb odd, odd, t, asr #16
    exchange even, odd, t, 8, 0x00ff00ff
    exchange even, odd, t, 4, 0x0f0f0f0f
    exchange even, odd, t, 2, 0x33333333
    exchange even, odd, t, 1, 0x55555555
    rsb u, u, #32
    rsb lr, lr, #32
    rors even, u
    rors odd, lr
    ldr t, [r0]
    ldr u, [r0, #4]
    eors even, t
    eors odd, u
    str odd, [r0, #4]
    str even, [r0], #8
    subs r3, #1
    bne 1b
    pop {r4-r6, pc}
