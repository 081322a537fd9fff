/* The part of kernels/vector/field.h that multiplies. NEON has whole 32-bit products. */

/* a - m q, modulo 2^32. */
DL_INLINE vec vec_less_multiple(vec a, vec m)
{
    vec q = vec_all(DL_Q);
    __asm__("" : "+w"(q)); /* or gcc multiplies with a chain of shifts */
    return (vec)((uvec)a - (uvec)m * (uvec)q);
}

DL_INLINE vec vec_reduce(vec a)
{
    return vec_less_multiple(a, vrshrq_n_s32(a, 23));
}

/* This and the next take four values of 64 bits. */
DL_INLINE vec vec_montgomery(int64x2_t first, int64x2_t second)
{
    const vec q = vec_all(DL_Q);
    const vec m = (vec)((uvec)vec_narrow((wide)first, (wide)second) * DL_Q_INVERSE);
    return vuzp2q_s32((vec)vmlsl_s32(first, vget_low_s32(m), vget_low_s32(q)),
                      (vec)vmlsl_high_s32(second, m, q));
}

DL_INLINE vec vec_tailored(int64x2_t first, int64x2_t second)
{
    return vec_less_multiple(vec_narrow((wide)first, (wide)second),
                             vshrn_high_n_s64(vshrn_n_s64(first, 23), second, 23));
}
