/* Small things that every part of the core uses. */
#ifndef DL_COMMON_H
#define DL_COMMON_H

#include "dilithium_lab.h"

#if __STDC_HOSTED__
#include <assert.h>
#include <string.h>
#else
#define assert(condition) ((void)0)
void *memcpy(void *restrict, const void *restrict, size_t);
void *memset(void *, int, size_t);
#endif

#define DL_INLINE static inline __attribute__((always_inline))
#define DL_MIN(a, b) ((a) < (b) ? (a) : (b))

#define DL_PRAGMA(text) _Pragma(#text)
#define DL_ALWAYS_UNROLL(times) DL_PRAGMA(GCC unroll times) /* even when built for size */
#if defined(__OPTIMIZE_SIZE__) || defined(DL_PLAIN)
#define DL_UNROLLS 0
#define DL_UNROLL(times)
#elif defined(DL_KEEP_LOOPS) /* for tests: the same paths, in a fifth of the time to compile */
#define DL_UNROLLS 1
#define DL_UNROLL(times)
#else
#define DL_UNROLLS 1
#define DL_UNROLL DL_ALWAYS_UNROLL
#endif

/* Whether the registers have 64 bits, and so multiply and shift such words in one instruction. */
#ifdef __SIZEOF_INT128__
#define DL_64_BIT 1
#else
#define DL_64_BIT 0
#endif

/* The only things derived from a secret on which a branch or an address may depend. */
typedef enum {
    DL_PUBLIC_OUTPUT,      /* the public key, its hash and the signature are published */
    DL_PUBLIC_RHO,         /* part of the public key */
    DL_PUBLIC_ACCEPT_BITS, /* a dropped candidate is independent of those that are kept */
    DL_PUBLIC_CHALLENGE,   /* a hash of w1, which hides it */
    DL_PUBLIC_VERDICT,     /* the chance of passing a check does not depend on s1 or s2 */
    DL_PUBLIC_POSITION,    /* nor does the place of the first failing coefficient */
    DL_PUBLIC_HINTS        /* those of the accepted attempt are in the signature */
} dl_public_because;

/* Under MemorySanitizer secrets are poisoned, and this is the one way to clear them. */
#if defined(__has_feature)
#if __has_feature(memory_sanitizer)
#include <sanitizer/msan_interface.h>
#define DL_MEMORY_SANITIZER
#define DL_DECLASSIFY(address, bytes, reason) ((void)(reason), __msan_unpoison(address, bytes))
#endif
#endif
#ifndef DL_DECLASSIFY
#define DL_DECLASSIFY(address, bytes, reason) ((void)(address), (void)(bytes), (void)(reason))
#endif

DL_INLINE uint32_t dl_declassified(uint32_t value, dl_public_because reason)
{
    DL_DECLASSIFY(&value, sizeof value, reason);
    return value;
}

/* Unknown is the worst of all. */
static inline dl_kind dl_worse_kind(dl_kind a, dl_kind b)
{
    return a == DL_KIND_UNKNOWN || b == DL_KIND_UNKNOWN ? DL_KIND_UNKNOWN : a > b ? a : b;
}

/* Needs only the alignment of int32_t, but the vector kernels are faster at DL_ALIGNMENT. */
typedef struct {
    int32_t c[DL_N];
} dl_poly;

/* The challenge by its nonzero coefficients, in any order: bit n of `signs` is set if the one at
 * position[n] is -1. */
typedef struct {
    uint64_t signs;
    uint8_t position[DL_MAX_TAU];
    unsigned count;
} dl_challenge;

DL_INLINE uint32_t dl_load32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

DL_INLINE uint64_t dl_load64(const uint8_t *bytes)
{
    uint64_t word;
    __builtin_memcpy(&word, bytes, 8);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

DL_INLINE void dl_store64(uint8_t *bytes, uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    __builtin_memcpy(bytes, &word, 8);
}

static inline unsigned dl_bit_length(uint32_t value)
{
    unsigned bits = 0;
    for (; value; value >>= 1)
        bits++;
    return bits;
}

/* Compares without stopping at the first difference. */
static inline int dl_differs(const uint8_t *a, const uint8_t *b, size_t bytes)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < bytes; i++)
        difference |= a[i] ^ b[i];
    return (int)dl_declassified(difference != 0, DL_PUBLIC_VERDICT);
}

/* Cuts a block of memory into aligned parts. With a NULL base it only adds up their sizes, so one
 * function both measures and lays out a workspace. */
typedef struct {
    uint8_t *base;
    size_t used;
} dl_arena;

static inline void *dl_take(dl_arena *arena, size_t bytes)
{
    void *part = arena->base ? arena->base + arena->used : NULL;
    arena->used += (bytes + DL_ALIGNMENT - 1) & ~(size_t)(DL_ALIGNMENT - 1);
    return part;
}

static inline dl_poly *dl_take_polys(dl_arena *arena, size_t count)
{
    return dl_take(arena, count * sizeof(dl_poly));
}

#endif
