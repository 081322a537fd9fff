/* A vector of little-endian bit fields, to and from its VEC * bits / 8 bytes, for any width up
 * to 24. The plans fold to constants when the width is one. */
#ifndef DL_VECTOR_BITS_H
#define DL_VECTOR_BITS_H

#define EACH_BYTE 0x01010101

#ifdef __AVX512VBMI__
#include "kernels/avx512/bits.h"
#elif defined(__ARM_NEON)
#include "kernels/neon/bits.h"
#else

/* Bytes move freely only within 128 bits, so each such block of four fields first gets the 32-bit
 * words that hold it. */
#define BLOCK_START(bits) ((VEC_INDEX & ~3) * (int32_t)(bits)) /* in bits, for each lane */

typedef struct {
    unsigned bits;
    vec words, bytes, mask;
    uvec shift;
} reading_plan;

DL_INLINE reading_plan plan_reading(unsigned bits, uint32_t keep)
{
    const vec start = BLOCK_START(bits), at = (start & 31) + (VEC_INDEX & 3) * (int32_t)bits;
    return (reading_plan){.bits = bits,
                          .words = (start >> 5) + (VEC_INDEX & 3),
                          .bytes = (at >> 3) * EACH_BYTE + 0x03020100,
                          .mask = vec_all((int32_t)(keep & ((1u << bits) - 1))),
                          .shift = (uvec)at & 7};
}

DL_INLINE vec read_placed(vec blocks, const reading_plan *plan)
{
    return (vec)((uvec)vec_shuffle_bytes(blocks, plan->bytes) >> plan->shift) & plan->mask;
}

DL_INLINE vec read_fields(vec packed, const reading_plan *plan)
{
    return read_placed(vec_permute(packed, plan->words), plan);
}

#if VEC == 8 /* where a load can place the second block */
#define load_fields(in, plan, j) read_placed(vec_load_blocks(in, (in) + (plan)->bits / 8 * 4), plan)
#endif

/* Neighbours share a byte or a word, so the even and the odd ones move apart and are or-ed:
 * first pairs of fields within a block, then blocks. */
typedef struct {
    unsigned bits;
    uvec up;
    wide down;
    vec bytes[2], words[2], used[2];
} writing_plan;

DL_INLINE writing_plan plan_writing(unsigned bits)
{
    writing_plan plan;
    const int32_t width = (int32_t)bits;
    const vec base = BLOCK_START(bits) & 31;
    plan.bits = bits;
    plan.up = (uvec)((32 - width) & ((VEC_INDEX & 1) - 1)); /* to touch the odd field */
    plan.down = 32 - bits - ((wide)(base + (VEC_INDEX & 2) * width) & 7);
    DL_UNROLL(2)
    for (int32_t odd = 0; odd < 2; odd++) {
        const vec_bytes place = (vec_bytes)((VEC_INDEX & 3) * 4 * EACH_BYTE + 0x03020100);
        const vec_bytes byte = place - (vec_bytes)(((base + 2 * odd * width) >> 3) * EACH_BYTE);
        const int8_t last = (int8_t)(bits % 4 ? 7 : bits / 4 - 1);
        plan.bytes[odd] = (vec)((byte + (int8_t)(8 * odd)) | (byte < 0) | (byte > last));

        const vec later = (VEC_INDEX >= (odd + 2) * width / 8) & -(VEC > 8);
        const vec block = odd + (later & 2), word = VEC_INDEX - (block * width >> 3);
        plan.words[odd] = 4 * block + word;
        plan.used[odd] = (word >= 0) & (word < 4);
    }
    return plan;
}

DL_INLINE vec write_fields(vec fields, const writing_plan *plan)
{
    const vec pairs = (vec)((wide)((uvec)fields << plan->up) >> plan->down);
    const vec *bytes = plan->bytes;
    const vec blocks = plan->bits % 4
                           ? vec_shuffle_bytes(pairs, bytes[0]) | vec_shuffle_bytes(pairs, bytes[1])
                           : vec_shuffle_bytes(pairs, bytes[0] & bytes[1]); /* no byte is shared */
    const vec even = VEC == 8 ? blocks : vec_permute(blocks, plan->words[0]);
    return (even & plan->used[0]) | (vec_permute(blocks, plan->words[1]) & plan->used[1]);
}

#endif

/* The vector that starts with field j starts in byte BYTE_OF_FIELD of the array, which `out` points
 * to. Only a vector of four fields can start in the middle of a byte. */
#if VEC % 8
#define BYTE_OF_FIELD(j, bits) ((j) * (bits) / 8)
#define BYTES_TO_NEXT(j, bits) (((j) % 8 * (bits) % 8 + VEC * (bits)) / 8)
#else
#define BYTE_OF_FIELD(j, bits) ((j) / 8 * (bits))
#define BYTES_TO_NEXT(j, bits) (VEC / 8 * (bits))
#define read_fields_at(packed, plan, j) read_fields(packed, plan)
#define write_fields_at(fields, plan, j, out) write_fields(fields, plan)
#endif

/* read_fields_at, from memory that has a whole vector. */
#ifndef load_fields
#define load_fields(in, plan, j) read_fields_at(vec_load(in), plan, j)
#endif

/* dl_from_top of kernels/ref/bits.h. */
DL_INLINE vec from_top(vec value, int32_t top)
{
    return top ? top - value : value;
}

#endif
