/* The NTT modulo q, with the contracts of kernels.h, in passes of two, three and three layers.
 *
 * A product with a twiddle z is Barrett's: a z - q round(a z' / 2^32), for z' = round(2^32 z / q).
 * It is below q (1/2 + |a| / 2^33) in size, so its low word is all of it, and it can be summed in
 * a register that wraps. */
#include "kernels/armv7em/assembly.inc"
#include "kernels/armv7em/passes.inc"

    .equ TWIDDLE_BYTES, 8

.macro twiddle offset:vararg
    ldrd z, extra, [table, #\offset]
.endm

.macro multiply word
    smmulr t, \word, extra
    mul \word, \word, z
    mls \word, t, modulus, \word
.endm

/* The subtraction is part of the product, and the sum is 2 low - the difference. */
.macro forward low, high
    smmulr t, \high, extra
    mls \high, \high, z, \low
    mla \high, t, modulus, \high
    rsb \low, \high, \low, lsl #1
.endm

.macro backward low, high
    sub \high, \high, \low
    add \low, \high, \low, lsl #1
    multiply \high
.endm

.macro settle
.endm

/* In: |a| <= 2^26. A layer adds less than 0.512 q, so out: |.| < |a| + 4.1 q. */
function dl_armv7em_ntt
    enter 1024
    number modulus, Q
    address table, dl_armv7em_twiddles
    adds table, #2 * TWIDDLE_BYTES
    pass forward, 2, 256, 1024
    pass forward, 3, 32, 1024
    pass forward, 3, 4, 1024
    leave

/* In: |a| < 2^23. Sums double in each layer, and stay below 2^31. Every output is a product, so
 * out: |.| <= 0.75 q. */
function dl_armv7em_inverse_ntt
    enter 1024
    number modulus, Q
    address table, dl_armv7em_twiddles
    addw table, table, #(2 + 255) * TWIDDLE_BYTES
    pass backward, 3, 4, 1024
    pass backward, 3, 32, 1024
    pass backward, 2, 256, 1024
    leave
