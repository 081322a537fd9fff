/* Rounding and hints, in portable C. The local copies of the parameters tell the compiler that
 * the stores cannot change them. */
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"

static inline dl_params rounding_constants(const dl_params *p)
{
    return (dl_params){.gamma2 = p->gamma2,
                       .w1_values = p->w1_values,
                       .divisor_shift = p->divisor_shift,
                       .divisor_magic = p->divisor_magic};
}

void DL_REF(power2round)(dl_poly *r1, dl_poly *r0, const dl_poly *r, unsigned d)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        r1->c[j] = dl_power2round(&r0->c[j], dl_positive(r->c[j]), d);
}

/* Runs CALL with ML-DSA's two divisors as constants, which a compiler can multiply by in vectors
 * that have no 32-bit product. */
#define DIVIDING(values, shift)                                                                    \
    ((dl_params){.gamma2 = (DL_Q - 1) / 2 / values,                                                \
                 .w1_values = values,                                                              \
                 .divisor_shift = shift,                                                           \
                 .divisor_magic = ((1 << 20) - 1) / ((DL_Q - 1) / values >> shift)})
#define WITH_DIVISOR(p, CALL)                                                                      \
    (DL_UNROLLS && DL_64_BIT && p->w1_values == 16   ? CALL(&DIVIDING(16, 9))                      \
     : DL_UNROLLS && DL_64_BIT && p->w1_values == 44 ? CALL(&DIVIDING(44, 11))                     \
                                                     : CALL(p))

DL_INLINE void decompose_by(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *params)
{
    const dl_params p = rounding_constants(params);
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        r1->c[j] = dl_decompose(&r0->c[j], dl_positive(r->c[j]), &p);
}

void DL_REF(decompose)(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p)
{
#define DECOMPOSE(by) decompose_by(r1, r0, r, by)
    WITH_DIVISOR(p, DECOMPOSE);
}

void DL_REF(use_hint)(dl_poly *r1, const dl_poly *r, const uint8_t hint[32],
                      const dl_params *params)
{
    const dl_params p = rounding_constants(params);
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        r1->c[j] = dl_use_hint(dl_positive(r->c[j]), (hint[j / 8] >> (j % 8)) & 1, &p);
}

unsigned DL_REF(make_hint)(uint8_t hint[32], const dl_poly *e, const dl_poly *w1,
                           const dl_params *p)
{
    const int32_t gamma2 = p->gamma2;
    unsigned weight = 0;
    for (unsigned start = 0; start < DL_N; start += 8) {
        unsigned byte = 0;
        DL_UNROLL(8)
        for (unsigned j = 0; j < 8; j++) {
            const unsigned bit = dl_make_hint(e->c[start + j], w1->c[start + j], gamma2);
            byte |= bit << j;
            weight += bit;
        }
        hint[start / 8] = (uint8_t)byte;
    }
    return weight;
}
