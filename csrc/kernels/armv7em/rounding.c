/* Decompose (FIPS 204, Algorithm 36), with one long product and no special case. */
#include "kernels/armv7em/armv7em.h"
#include "kernels/ref/field.h"
#include "lowmem/kernels.h"

typedef struct {
    int32_t gamma2;
    uint32_t reciprocal;
} divisor;

/* 1 / (2 gamma2) is w1_values / (q - 1), and 2^43 / (q - 1) is 1049601 + 1/1023. So the reciprocal
 * is 2^43 / (2 gamma2), too small by one part in 2^30. */
DL_INLINE divisor divisor_of(const dl_params *p)
{
    return (divisor){p->gamma2, (uint32_t)p->w1_values * 1049601};
}

/* Takes r + gamma2 into [0, q), which moves the standard's corner to the start. The quotient falls
 * just short at the multiples of 2 gamma2 but for 0, as the ties need. In: |r + gamma2| < q. */
DL_INLINE uint32_t split(int32_t *r0, int32_t r, divisor d)
{
    int32_t x = r + d.gamma2;
    x += x >> 31 & DL_Q;
    const uint32_t r1 = (uint32_t)((uint64_t)(uint32_t)x * d.reciprocal >> 43);
    *r0 = x - (int32_t)r1 * (2 * d.gamma2) - d.gamma2;
    return r1;
}

__attribute__((flatten)) void dl_armv7em_decompose(dl_poly *r1, dl_poly *r0, const dl_poly *r,
                                                   const dl_params *p)
{
    const divisor d = divisor_of(p);
    const int32_t *in = r->c;
    int32_t *high = r1->c, *low = r0->c;
    do
        *high++ = (int32_t)split(low++, dl_positive(*in++) - DL_Q, d);
    while (in != r->c + DL_N);
}

/* w0 goes to `row`, or if that is NULL, back into w. Four fields of w1 and the half byte that may
 * be left over fit in a word. */
DL_INLINE void split_and_pack(dl_row *row, dl_poly *w, uint8_t *w1, const dl_params *p)
{
    const divisor d = divisor_of(p);
    const unsigned bits = p->w1_bits;
    uint32_t held = 0;
    unsigned count = 0;
    for (unsigned first = 0; first < DL_N; first += 4) {
        DL_ALWAYS_UNROLL(4)
        for (unsigned n = 0; n < 4; n++, count += bits) {
            int32_t w0;
            const uint32_t high = split(&w0, w->c[first + n], d);
            held |= high << count;
            if (row)
                dl_row_set(row, first + n, 2 * w0 - (int32_t)__builtin_arm_usat((int32_t)high, 1));
            else
                w->c[first + n] = w0;
        }
        do
            *w1++ = (uint8_t)held, held >>= 8;
        while ((count -= 8) >= 8);
    }
}

void dl_armv7em_decompose_row(dl_poly *w, uint8_t *w1, const dl_params *p)
{
    split_and_pack(NULL, w, w1, p);
}

__attribute__((nonnull)) void dl_armv7em_split_row(dl_row *row, dl_poly *w, const dl_params *p)
{
    split_and_pack(row, w, (uint8_t *)w, p);
}
