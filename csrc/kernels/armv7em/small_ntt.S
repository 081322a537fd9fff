/* Exact products with the challenge, by a 16-bit NTT modulo p = 3329 on the DSP instructions. One
 * prime serves every set, since a smaller one would be no quicker here. A word holds the two
 * coefficients that stay together through all seven layers.
 *
 * A product with a twiddle z is Plantard's. For z' = round(2^32 z / p), bits 16 to 31 of a z' are
 * the fraction of a z / p, in units of 2^-16, to within 1.25 units for any 16-bit a. That times p,
 * rounded, is the centred residue itself. Below, h = (p - 1) / 2 is its bound. */
#include "kernels/armv7em/assembly.inc"
#include "kernels/armv7em/passes.inc"

    .equ P, 3329
    .equ ONE, 1290167 /* round(2^32 / p) */
    .equ TWIDDLE_BYTES, 4
#define one_half extra

.macro twiddle offset:vararg
    ldr z, [table, #\offset]
.endm

.macro product into, word
    smulwb t, z, \word
    smulwt \word, z, \word
    smlabb t, t, modulus, one_half
    smlabb \word, \word, modulus, one_half
    pkhtb \into, \word, t, asr #16
.endm

.macro multiply word
    product \word, \word
.endm

.macro forward low, high
    product t, \high
    usub16 \high, \low, t
    uadd16 \low, \low, t
.endm

.macro backward low, high
    usub16 t, \high, \low
    uadd16 \low, \low, \high
    smulwt \high, z, t
    smulwb t, z, t
    smlabb \high, \high, modulus, one_half
    smlabb t, t, modulus, one_half
    pkhtb \high, \high, t, asr #16
.endm

/* Three layers take a bound b to 8 b in the first word, 4 h in the second and at most 2 h in the
 * rest. With those two reduced, the next pass stays within 16 h < 2^15. */
.macro settle
    number z, ONE
    multiply r4
    multiply r5
.endm

/* In: |a| <= 7. Out: |.| <= 7 + 7 h = 11655. */
function dl_armv7em_small_ntt
    enter 512
    movw modulus, #P
    mov one_half, #0x8000
    address table, dl_armv7em_small_twiddles
    adds table, #2 * TWIDDLE_BYTES
    pass forward, 1, 256, 512
    pass forward, 3, 32, 512
    pass forward, 3, 4, 512
    leave

/* (a0 + a1 X)(c0 + c1 X) modulo X^2 - z, or X^2 + z with `dual` smusd. The sums are at most
 * 2 * 11655^2, which Barrett's reduction takes below 0.54 p < 2 h. */
#define a_hat r8
#define c_hat r9
#define one r10
.macro base_product dual, a, c
    smulwt t, z, \c
    smlabb t, t, modulus, one_half
    pkhbt t, \c, t
    smuadx \c, \a, \c
    \dual \a, \a, t
    smmulr t, \a, one
    mls \a, t, modulus, \a
    smmulr t, \c, one
    mls \c, t, modulus, \c
    pkhbt \a, \a, \c, lsl #16
.endm

function dl_armv7em_small_multiply /* (out, a_hat, c_hat) */
    enter 512
    mov a_hat, r1
    mov c_hat, r2
    movw modulus, #P
    mov one_half, #0x8000
    number one, ONE
    address table, dl_armv7em_small_twiddles
    adds table, #(2 + 15) * TWIDDLE_BYTES
    ldr r11, array_end
1:  .irp index, 3, 4, 5, 6 /* the twiddles of the last layer */
    twiddle \index * TWIDDLE_BYTES
    ldm a_hat!, {r4, r5}
    ldm c_hat!, {r6, r7}
    base_product smuad, r4, r6
    base_product smusd, r5, r7
    stm data!, {r4, r5}
    .endr
    adds table, #7 * TWIDDLE_BYTES
    cmp data, r11
    bne 1b
    sub data, data, #512
    pass backward, 3, 4, 512
    pass backward, 3, 32, 512
    pass backward, 1, 256, 512
    leave
