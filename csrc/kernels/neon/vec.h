/* The NEON operations that the code in kernels/vector/ is written in. kernels/avx2/vec.h says what
 * each one does. A vector is one register: gcc keeps wider ones in memory. */
#ifndef DL_VEC_H
#define DL_VEC_H

#include "kernels/neon/constants.h"

#include <arm_neon.h>

#define VEC 4
#include "kernels/vector/types.h"

#define VEC_INDEX ((vec){0, 1, 2, 3})

/* One instruction, where compilers would use two or four. */
DL_INLINE void vec_load_four(vec out[4], const void *in)
{
    const int8x16x4_t four = vld1q_s8_x4(in);
    EACH (n, 4)
        out[n] = (vec)four.val[n];
}

DL_INLINE vec vec_min_unsigned(vec a, vec b)
{
    return (vec)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

DL_INLINE vec vec_max_unsigned(vec a, vec b)
{
    return (vec)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

DL_INLINE unsigned vec_above(vec a, vec b)
{
    return vaddvq_u32((uint32x4_t)((a > b) & (1 << VEC_INDEX)));
}

DL_INLINE vec vec_narrow(wide first, wide second)
{
    return vuzp1q_s32((vec)first, (vec)second);
}

DL_INLINE vec vec_shuffle_bytes(vec a, vec index)
{
    return (vec)vqtbl1q_u8((uint8x16_t)a, (uint8x16_t)index);
}

DL_INLINE vec vec_permute(vec a, vec index)
{
    return vec_shuffle_bytes(a, (index & 3) * 0x04040404 + 0x03020100);
}

DL_INLINE vec vec_compress(vec a, unsigned bits)
{
    return vec_shuffle_bytes(a, vec_load(dl_neon_set_lanes[bits]));
}

#define vec_compress_public vec_compress

/* The low byte of each lane of four vectors. */
DL_INLINE int8x16_t vec_low_bytes(vec a, vec b, vec c, vec d)
{
    return vuzp1q_s8((int8x16_t)vuzp1q_s16((int16x8_t)a, (int16x8_t)b),
                     (int8x16_t)vuzp1q_s16((int16x8_t)c, (int16x8_t)d));
}

DL_INLINE vec vec_merge_fields(vec a, vec b, vec c, vec d, unsigned bits)
{
    const uint16x8_t bytes = (uint16x8_t)vec_low_bytes(a, b, c, d);
    const uvec pairs = (uvec)(bytes - (bytes >> 8) * (uint16_t)(256 - (1 << bits)));
    return (vec)(pairs - (pairs >> 16) * (65536 - (1u << 2 * bits)));
}

typedef const uint32_t *vec_reader;

DL_INLINE vec_reader vec_reader_at(const void *table, size_t word)
{
    return (const uint32_t *)table + word;
}

DL_INLINE vec vec_read(vec_reader *reader)
{
    return vec_load((*reader += VEC) - VEC);
}

#define BYTE_INDEX ((vec_bytes){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

DL_INLINE vec vec_load_last(const uint8_t *in, unsigned count)
{
    const unsigned skip = 16 - count;
    return vec_shuffle_bytes(vec_load(in - skip), (vec)(BYTE_INDEX + (int8_t)skip));
}

DL_INLINE void vec_store_bytes(uint8_t *out, vec a, unsigned count)
{
    memcpy(out, &a, DL_MIN(count, sizeof a)); /* or gcc -O0 warns of code that cannot run */
}

DL_INLINE void vec_store_lanes(int32_t *out, vec a, unsigned count)
{
    EACH (n, VEC)
        if (n < count)
            out[n] = a[n];
}

#endif
