/* Whole lanes into and out of the state that keccak.S permutes. */
#include "kernels/armv7em/assembly.inc"

/* An entry of dl_armv7em_keccak_lanes has the offset of the lane's two words in its upper half. Its
 * first two bytes say how far to rotate each of them right, to make up its lag. */
#define entry r4
#define first r5
#define second r6
#define t r7
#define place r12

/* Bit n of a lane belongs at position n % 32 of word n / 32, but the state has it at position n / 2
 * of word n % 2. The six bits of n have been rotated. Five exchanges undo that, each of the bit
 * that chooses the word with one bit of the position. */
.macro exchange distance, mask
    eor t, second, first, lsr #\distance
    and t, t, #\mask
    eors second, t
    eor first, first, t, lsl #\distance
.endm

.macro start
    push {r4-r7, lr}
    address r12, dl_armv7em_keccak_lanes
    add r2, r12, r2, lsl #2
.endm

function dl_armv7em_keccak_read /* (out, state, first lane, count) */
    start
1:  ldr entry, [r2], #4
    add place, r1, entry, lsr #16
    ldrd first, second, [place]
    rors first, entry
    lsrs entry, #8
    rors second, entry
    exchange 1, 0x55555555
    exchange 2, 0x33333333
    exchange 4, 0x0f0f0f0f
    exchange 8, 0x00ff00ff
    pkhbt t, first, second, lsl #16
    pkhtb second, second, first, asr #16
    str second, [r0, #4]
    str t, [r0], #8
    subs r3, #1
    bne 1b
    pop {r4-r7, pc}

function dl_armv7em_keccak_add /* (state, in, first lane, count) */
    start
1:  ldr second, [r1, #4]
    ldr t, [r1], #8
    ldr entry, [r2], #4
    pkhbt first, t, second, lsl #16
    pkhtb second, second, t, asr #16
    exchange 8, 0x00ff00ff
    exchange 4, 0x0f0f0f0f
    exchange 2, 0x33333333
    exchange 1, 0x55555555
    add place, r0, entry, lsr #16
    rsb entry, entry, #0x2000 /* each byte from 32, with no borrow between them */
    adds entry, #0x20
    rors first, entry
    lsrs entry, #8
    rors second, entry
    ldrd entry, t, [place]
    eors first, entry
    eors second, t
    str first, [place]
    str second, [place, #4]
    subs r3, #1
    bne 1b
    pop {r4-r7, pc}
