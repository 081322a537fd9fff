/* What every assembly file here starts with. Each symbol has a section of its own, so that the
 * linker can drop it. */
    .syntax unified
    .thumb

.macro function name
    .section .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
    .balign 4
    .thumb_func
\name:
.endm

.macro constants name
    .section .rodata.\name, "a", %progbits
    .global \name
    .balign 4
\name:
.endm

/* Without a literal pool, so the code may lie in execute-only memory. */
.macro address register, symbol
    movw \register, #:lower16:\symbol
    movt \register, #:upper16:\symbol
.endm

.macro number register, value
    movw \register, #(\value) & 0xffff
    movt \register, #((\value) >> 16) & 0xffff
.endm

    .equ Q, 8380417
