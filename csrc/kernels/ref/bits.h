/* Little-endian bit fields, eight at a time: a group of width `bits` fills `bits` bytes. */
#ifndef DL_BITS_H
#define DL_BITS_H

#include "common.h"

/* In: 1 <= bits <= 24. */
DL_INLINE void dl_read_group(int32_t field[8], const uint8_t *in, unsigned bits)
{
    uint32_t held = 0;
    unsigned count = 0;
    DL_UNROLL(8)
    for (unsigned j = 0; j < 8; j++) {
        for (; count < bits; count += 8)
            held |= (uint32_t)*in++ << count;
        field[j] = (int32_t)(held & ((UINT32_C(1) << bits) - 1));
        held >>= bits;
        count -= bits;
    }
}

/* In: 1 <= bits <= 24, 0 <= field[j] < 2^bits. */
DL_INLINE void dl_write_group(uint8_t *out, const int32_t field[8], unsigned bits)
{
    uint32_t held = 0;
    unsigned count = 0;
    DL_UNROLL(8)
    for (unsigned j = 0; j < 8; j++) {
        held |= (uint32_t)field[j] << count;
        for (count += bits; count >= 8; count -= 8, held >>= 8)
            *out++ = (uint8_t)held;
    }
}

/* The same two in whole words, for 64-bit CPUs. They touch up to DL_GROUP_SLACK bytes after the
 * group, and the second leaves junk there. */
enum { DL_GROUP_SLACK = 8 };

DL_INLINE void dl_read_words(int32_t field[8], const uint8_t *in, unsigned bits)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < 8; j++) {
        const uint32_t held = (uint32_t)dl_load64(in + j * bits / 8) >> j * bits % 8;
        field[j] = (int32_t)(held & ((UINT32_C(1) << bits) - 1));
    }
}

DL_INLINE void dl_write_words(uint8_t *out, const int32_t field[8], unsigned bits)
{
    uint64_t held = 0;
    unsigned count = 0;
    DL_UNROLL(8)
    for (unsigned j = 0; j < 8; j++) {
        held |= (uint64_t)(uint32_t)field[j] << count;
        count += bits;
        if (count + bits >= 64 || j == 7) {
            dl_store64(out, held);
            out += count / 8, held >>= count & ~7u, count %= 8;
        }
    }
}

/* A field holds top - value, or the value itself if top is 0. The map is its own inverse. */
DL_INLINE int32_t dl_from_top(int32_t value, int32_t top)
{
    return top ? top - value : value;
}

/* Runs CALL with a constant width for those in the signing loop, and on a 64-bit CPU for those of
 * the keys too; unless built for size. */
#if defined(__OPTIMIZE_SIZE__)
#define DL_WITH_WIDTH(bits, CALL) CALL(bits)
#else
#define DL_WITH_WIDTH(bits, CALL)                                                                  \
    ((bits) == 4                 ? CALL(4)                                                         \
     : DL_64_BIT && (bits) == 3  ? CALL(3)                                                         \
     : DL_64_BIT && (bits) == 10 ? CALL(10)                                                        \
     : DL_64_BIT && (bits) == 13 ? CALL(13)                                                        \
     : (bits) == 6               ? CALL(6)                                                         \
     : (bits) == 18              ? CALL(18)                                                        \
     : (bits) == 20              ? CALL(20)                                                        \
     : (bits) == 24              ? CALL(24)                                                        \
                                 : CALL(bits))
#endif

#endif
