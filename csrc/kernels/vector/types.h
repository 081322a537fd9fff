/* Vectors of VEC 32-bit lanes, with C's operators.
 *
 * The files in this folder are the kernels that read the same at any width. A back end compiles
 * them after its own vec.h, with DL_KERNEL giving the names. */
#include "kernels/kernels.h"

#define VECTOR_OF(type) type __attribute__((vector_size(4 * VEC)))
typedef VECTOR_OF(int32_t) vec;
typedef VECTOR_OF(uint32_t) uvec;
typedef VECTOR_OF(uint64_t) wide;
typedef VECTOR_OF(int16_t) vec_shorts;
typedef VECTOR_OF(int8_t) vec_bytes;

_Static_assert(sizeof(vec) <= DL_MAX_VECTOR_BYTES, "widen DL_MAX_VECTOR_BYTES");

#define VECS (DL_N / VEC)
#define EACH(n, count) DL_UNROLL(32) for (unsigned n = 0; n < (count); n++)
#define FOR_EACH_VECTOR(j) DL_UNROLL(8) for (unsigned j = 0; j < DL_N; j += VEC)
/* The vectors that hold eight lanes, whose bits or fields fill whole bytes. */
#define VECS_IN_EIGHT ((8 + VEC - 1) / VEC)

/* The lowest `count` bits of a word, which may be all of them. */
#ifdef __BMI2__
#define LOW_BITS32 _bzhi_u32
#define LOW_BITS64 _bzhi_u64
#else
#define LOW_BITS32(word, count) ((uint32_t)LOW_BITS64(word, count))
#define LOW_BITS64(word, count) ((count) < 64 ? (word) & ~(UINT64_MAX << (count)) : (word))
#endif

#ifdef __ARM_NEON /* where gcc copies 16 bytes through the integer registers */
typedef vec __attribute__((may_alias, aligned(1))) vec_anywhere;
#define vec_load(in) ((vec) * (const vec_anywhere *)(in))
#define vec_store(out, a) ((void)(*(vec_anywhere *)(out) = (a)))
#else
DL_INLINE vec vec_load(const void *in)
{
    vec a;
    __builtin_memcpy(&a, in, sizeof a);
    return a;
}

DL_INLINE void vec_store(void *out, vec a)
{
    __builtin_memcpy(out, &a, sizeof a);
}
#endif

DL_INLINE vec vec_all(int32_t value)
{
    return (vec){0} + value;
}

/* Hides a constant, which gcc would otherwise multiply by with a chain of shifts. */
DL_INLINE vec vec_opaque(int32_t value)
{
    __asm__("" : "+r"(value));
    return vec_all(value);
}
