/* dl_decompose of ref/field.h, with its constants in registers. */
#include "kernels/armv7em/armv7em.h"
#include "kernels/ref/field.h"

__attribute__((flatten)) void dl_armv7em_decompose(dl_poly *r1, dl_poly *r0, const dl_poly *r,
                                                   const dl_params *params)
{
    dl_params p;
    p.gamma2 = params->gamma2, p.w1_values = params->w1_values;
    p.divisor_shift = params->divisor_shift, p.divisor_magic = params->divisor_magic;
    const int32_t *in = r->c;
    int32_t *high = r1->c, *low = r0->c;
    do {
        const int32_t value = dl_decompose(low++, dl_positive(*in++), &p);
        *high++ = value;
    } while (in != r->c + DL_N);
}
