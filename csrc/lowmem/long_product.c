/* The Cortex-M0 has no 64-bit product, and libgcc's routine for it branches on a carry, which here
 * would depend on secrets. This one takes its place in any program that links it. */
#include "common.h"

#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1
/* From halves of 16 bits, in an order in which no sum can overflow. */
DL_INLINE uint32_t high_word(uint32_t a, uint32_t b)
{
    const uint32_t a0 = a & 0xffff, a1 = a >> 16, b0 = b & 0xffff, b1 = b >> 16;
    const uint32_t first = a1 * b0 + (a0 * b0 >> 16), second = a0 * b1 + (first & 0xffff);
    return a1 * b1 + (first >> 16) + (second >> 16);
}

__attribute__((weak, used)) uint64_t __aeabi_lmul(uint64_t a, uint64_t b)
{
    const uint32_t a0 = (uint32_t)a, a1 = (uint32_t)(a >> 32);
    const uint32_t b0 = (uint32_t)b, b1 = (uint32_t)(b >> 32);
    return (uint64_t)(high_word(a0, b0) + a0 * b1 + a1 * b0) << 32 | a0 * b0;
}
#endif
