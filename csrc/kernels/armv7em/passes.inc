/* The loops of both NTTs, forward and inverse, over an array of words.
 *
 * A pass does up to three layers on eight words at a time, which stay in registers meanwhile. It
 * cuts the array into blocks. A block has 2^layers - 1 twiddles, which lie together in the table,
 * layer by layer. The forward transform walks up that table. The inverse walks down it, since
 * the inverse of a twiddle is minus that of the mirror-image butterfly in the same layer.
 *
 * The including file defines TWIDDLE_BYTES and these macros:
 *   twiddle offset       loads the one at that offset from `table`
 *   forward low, high    Cooley-Tukey: (low + z high, low - z high)
 *   backward low, high   Gentleman-Sande: (low + high, z (high - low))
 *   multiply word        times z
 *   settle               whatever an inverse pass must reduce, to keep the next within bounds
 * They may use z, extra and t. */
#define data r0
#define table r1
#define modulus r2
#define z r3
#define extra r12
#define t lr
/* The words are in r4 to r11. That leaves no register, so the loops' ends are on the stack. */
#define block_end [sp]
#define array_end [sp, #4]

.macro enter bytes
    push {r4-r11, lr}
    add t, data, #\bytes
    push {r0, t}
.endm

.macro leave
    pop {r0, r1, r4-r11, pc}
.endm

/* `step` is the distance between the words, in bytes. */
.macro move operation, layers, step
    .set offset, \step
    .irp word, r5, r6, r7, r8, r9, r10, r11
    .if offset < (\step << \layers)
    \operation \word, [data, #offset]
    .endif
    .set offset, offset + \step
    .endr
.endm

/* The butterflies that share twiddle `index` of the block. */
.macro butterflies kind, index, a, b, c, d, e, f, g, h
    twiddle (\index) * TWIDDLE_BYTES
    \kind \a, \b
    .ifnb \c
    \kind \c, \d
    .endif
    .ifnb \e
    \kind \e, \f
    \kind \g, \h
    .endif
.endm

.macro forward_1
    butterflies forward, 0, r4, r5
.endm

.macro forward_2
    butterflies forward, 0, r4, r6, r5, r7
    butterflies forward, 1, r4, r5
    butterflies forward, 2, r6, r7
.endm

.macro forward_3
    butterflies forward, 0, r4, r8, r5, r9, r6, r10, r7, r11
    butterflies forward, 1, r4, r6, r5, r7
    butterflies forward, 2, r8, r10, r9, r11
    butterflies forward, 3, r4, r5
    butterflies forward, 4, r6, r7
    butterflies forward, 5, r8, r9
    butterflies forward, 6, r10, r11
.endm

.macro backward_3
    butterflies backward, 6, r4, r5
    butterflies backward, 5, r6, r7
    butterflies backward, 4, r8, r9
    butterflies backward, 3, r10, r11
    butterflies backward, 2, r4, r6, r5, r7
    butterflies backward, 1, r8, r10, r9, r11
    butterflies backward, 0, r4, r8, r5, r9, r6, r10, r7, r11
    settle
.endm

/* These two end an inverse. Before the table come the scale, and the last twiddle times that. */
.macro backward_1
    butterflies backward, -1, r4, r5
    twiddle -2 * TWIDDLE_BYTES
    multiply r4
.endm

.macro backward_2
    butterflies backward, 2, r4, r5
    butterflies backward, 1, r6, r7
    butterflies backward, -1, r4, r6, r5, r7
    twiddle -2 * TWIDDLE_BYTES
    multiply r4
    multiply r5
.endm

/* `bytes` is the size of the array. `data` ends where it began. */
.macro pass direction, layers, step, bytes
    .set block_twiddles, ((1 << \layers) - 1) * TWIDDLE_BYTES
1:
    .ifc \direction, backward
    subs table, #block_twiddles
    .endif
    .if \step == 4
    ldm data, {r4-r11}
    \direction\()_3
    stm data!, {r4-r11}
    .else
    add t, data, #\step
    str t, block_end
2:  ldr r4, [data]
    move ldr, \layers, \step
    \direction\()_\layers
    move str, \layers, \step
    str r4, [data], #4
    ldr t, block_end
    cmp data, t
    bne 2b
    add data, data, #(\step << \layers) - \step
    .endif
    .ifc \direction, forward
    adds table, #block_twiddles
    .endif
    ldr t, array_end
    cmp data, t
    bne 1b
    sub data, data, #\bytes
.endm
