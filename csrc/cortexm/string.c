/* The two functions that the core needs from a C library. They move words where they can, as a
 * real one would. Compile with -fno-tree-loop-distribute-patterns, or they call themselves. */
#include "common.h"

typedef uint32_t __attribute__((may_alias)) word;

void *memcpy(void *restrict to, const void *restrict from, size_t bytes)
{
    uint8_t *out = to, *end = out + bytes;
    const uint8_t *in = from;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0)
        for (const uint8_t *last = out + (bytes & ~(size_t)3); out != last; out += 4, in += 4)
            *(word *)out = *(const word *)in;
    while (out != end)
        *out++ = *in++;
    return to;
}

void *memset(void *to, int value, size_t bytes)
{
    uint8_t *out = to, *end = out + bytes;
    if ((uintptr_t)to % 4 == 0)
        for (const uint8_t *last = out + (bytes & ~(size_t)3); out != last; out += 4)
            *(word *)out = (uint8_t)value * UINT32_C(0x01010101);
    while (out != end)
        *out++ = (uint8_t)value;
    return to;
}

/* clang calls them by the names of the Arm run-time ABI. */
#if defined(__clang__) && defined(__arm__)
void __aeabi_memcpy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void __aeabi_memclr(void *to, size_t bytes)
{
    memset(to, 0, bytes);
}

__attribute__((alias("__aeabi_memcpy"))) void __aeabi_memcpy4(void *, const void *, size_t);
__attribute__((alias("__aeabi_memcpy"))) void __aeabi_memcpy8(void *, const void *, size_t);
__attribute__((alias("__aeabi_memclr"))) void __aeabi_memclr4(void *, size_t);
__attribute__((alias("__aeabi_memclr"))) void __aeabi_memclr8(void *, size_t);
#endif
