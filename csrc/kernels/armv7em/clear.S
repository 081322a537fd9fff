/* Zeroes 64 bytes at a time, where a small C library would take one. */
#include "kernels/armv7em/assembly.inc"

function dl_armv7em_clear /* (memory, bytes) */
    movs r2, #0
    add r3, r0, r1
    subs r3, #64
1:  cmp r0, r3
    it hi
    movhi r0, r3 /* the last turn may overlap the one before */
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    str r2, [r0, #4 * \word]
    .endr
    add r0, r0, #64
    blo 1b
    bx lr
