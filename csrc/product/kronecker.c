/* Kronecker substitution: one product of integers in place of a product of polynomials.
 * multiply_integers is the part that a big-number coprocessor would take over. */
#include "product/short.h"

void dl_kronecker_pack(dl_limb *out, const dl_short a[DL_N], unsigned width)
{
    int64_t held = 0;
    unsigned count = 0;
    for (unsigned j = 0; j < DL_N; j++) {
        held += (int64_t)((uint64_t)(int64_t)a[j] << count);
        if ((count += width) >= 32) {
            const int32_t limb = (int32_t)(uint32_t)held;
            *out++ = limb;
            held = (held - limb) >> 32;
            count -= 32;
        }
    }
}

/* Column by column, where a term past the top comes back negated. Returns the carry out of the
 * top, which is below 2^38 in size. */
static int64_t multiply_integers(dl_limb *product, const dl_limb *a, const dl_limb *c,
                                 unsigned limbs)
{
    int64_t carry = 0;
    for (unsigned column = 0; column < limbs; column++) {
        int64_t low = carry, high = 0; /* the column is low + 2^32 high */
        const dl_limb *x = a;
        for (const dl_limb *y = c + column + 1; y > c;) {
            const int64_t term = (int64_t)*x++ * *--y;
            low += (uint32_t)term;
            high += term >> 32;
        }
        for (const dl_limb *y = c + limbs; x < a + limbs;) {
            const int64_t term = (int64_t)*x++ * *--y;
            low -= (uint32_t)term;
            high -= term >> 32;
        }
        product[column] = (int32_t)(uint32_t)low;
        carry = high + (low >> 32);
    }
    return carry;
}

/* With N = 256 width, 2^N is -1, so the carry is subtracted at the bottom. Read as a signed number
 * of N bits, `product` then differs from (c a)(2^width) by less than 2^N, and by a multiple of
 * 2^N + 1: it is equal, and the residue never needs an extra bit. */
void dl_kronecker_multiply(dl_short out[DL_N], dl_limb *product, const dl_limb *a, const dl_limb *c,
                           unsigned width)
{
    const unsigned limbs = 8 * width, spare = 32 - width;
    int64_t held = -multiply_integers(product, a, c, limbs);
    held += product[limbs - 1] >> 31;
    unsigned count = 0;
    for (unsigned j = 0; j < DL_N; j++, count -= width) {
        if (count < width) {
            held += (int64_t)((uint64_t)(uint32_t)*product++ << count);
            count += 32;
        }
        const int32_t digit = (int32_t)((uint32_t)held << spare) >> spare;
        out[j] = (int16_t)digit;
        held = (held - digit) >> width;
    }
}
