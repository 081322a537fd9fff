/* Arithmetic modulo q on vectors: the counterparts of kernels/ref/field.h, with its bounds. */
#ifndef DL_VECTOR_FIELD_H
#define DL_VECTOR_FIELD_H

#include "kernels/ref/field.h"

#ifdef __ARM_NEON
#include "kernels/neon/field.h"
#else

/* The result is in the high half of each 64 bits. */
DL_INLINE wide vec_montgomery(wide z)
{
    const wide m = vec_multiply_even((vec)z, vec_all(DL_Q_INVERSE));
    return z - vec_multiply_even((vec)m, vec_all(DL_Q));
}

/* a mod q, in (-2^21, 2^23 + 2^21), since 2^23 = 8191. */
DL_INLINE vec vec_fold(vec a)
{
    return vec_add_halves(a & ((1 << 23) - 1), a >> 23, vec_all(8191));
}

DL_INLINE vec vec_reduce(vec a)
{
    return vec_fold(a + (1 << 22)) - (1 << 22);
}

#endif

DL_INLINE vec vec_positive(vec a)
{
    return vec_min_unsigned(a, a + DL_Q);
}

#endif
