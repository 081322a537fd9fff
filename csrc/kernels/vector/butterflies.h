/* The butterflies of the vector NTTs, on 16-bit multiply-adds.
 *
 * x86 has no cheap high half of a 32-bit product, but one instruction multiplies both 16-bit
 * halves of a lane and adds the results. So a = L + 2^16 H is multiplied by w as
 *     T = L u + H v,  where u = 2^13 w and v = 2^29 w modulo q.
 * u and v are cut at bit 13, which gives T = T0 + 2^13 T1 in two instructions. Since
 * q = 1023 * 2^13 + 1, a third divides T0 = L' + 2^16 H' by 2^13: it is -1023 L' + 8 H'. Then
 *     |result| <= (1023 + 512) 2^15 + 2^15 + |a| / 128, about 6 q, for any 32-bit a.
 *
 * The instruction reads a low half as signed, so bit 15 is flipped first, which takes 2^15 off
 * the value. times(a, w) is therefore w (a - 2^15) - 4. A transform is linear, so all those errors
 * add up to a constant polynomial, and `correction` cancels it at the end. */
#ifndef DL_BUTTERFLIES_H
#define DL_BUTTERFLIES_H

#include "kernels/tables.h"
#include "kernels/vector/field.h"
#include "kernels/vector/tables.h"

typedef struct {
    vec low, high; /* the 13 low bits of (u, v), and the rest */
} twiddle;

DL_INLINE twiddle twiddle_at(const dl_ntt_constants *constants, size_t m)
{
    return (twiddle){vec_all(constants->low.plain[m]), vec_all(constants->high.plain[m])};
}

/* total + t / 2^13 - 4. */
DL_INLINE vec add_over_2_13(vec total, vec t)
{
    return vec_add_halves(total, t ^ 0x8000, vec_all(8 << 16 | (uint16_t)-1023));
}

DL_INLINE vec times(vec a, twiddle w)
{
    const vec halves = a ^ 0x8000;
    return add_over_2_13(vec_halves(halves, w.high), vec_halves(halves, w.low));
}

/* Cooley-Tukey, given the product. */
DL_INLINE void combine(vec *low, vec *high, vec product)
{
    *high = *low - product;
    *low += product;
}

DL_INLINE void forward(vec *low, vec *high, twiddle w)
{
    combine(low, high, times(*high, w));
}

/* Gentleman-Sande. */
DL_INLINE void backward(vec *low, vec *high, twiddle w)
{
    const vec difference = *high - *low;
    *low += *high;
    *high = times(difference, w);
}

/* The other forms of the first layer repeat the error of `times`, to share its correction. */
DL_INLINE void first_layer(vec *low, vec *high, dl_first_layer form)
{
    const int32_t error = (int32_t)((-32768 * (int64_t)DL_ZETA_FIRST - 4) % DL_Q);
    const vec zeta = vec_opaque(DL_ZETA_FIRST);
    if (form == DL_FIRST_FULL) {
        forward(low, high, twiddle_at(&dl_forward_constants, 1));
    } else if (form == DL_FIRST_LAZY) {
        combine(low, high, *high * zeta + error);
    } else {
        const wide even = vec_tailored(vec_multiply_even(*high, zeta));
        const wide odd = vec_tailored(vec_multiply_even(vec_odd(*high), zeta));
        combine(low, high, vec_low_halves(even, odd) + error);
    }
}

#endif
