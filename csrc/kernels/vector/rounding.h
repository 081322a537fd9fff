/* Rounding and hints. kernels/ref/field.h derives the formulas. */
#include "kernels/vector/field.h"

typedef struct {
    vec offset, magic, step, last;
    uvec shift;
} divider;

DL_INLINE divider divider_for(const dl_params *p)
{
    return (divider){.offset = vec_all(p->gamma2 - 1 + (1 << p->divisor_shift)),
                     .magic = vec_all(p->divisor_magic),
                     .step = vec_all(2 * p->gamma2),
                     .last = vec_all(p->w1_values - 1),
                     .shift = (uvec)vec_all(p->divisor_shift)};
}

DL_INLINE vec split(vec *r0, vec r, const divider *by)
{
    r = vec_positive(r);
    const vec r1 = (vec)((uvec)(r + by->offset) >> by->shift) * by->magic >> 20;
    const vec wraps = r1 > by->last;
    *r0 = r - r1 * by->step + wraps;
    return r1 & ~wraps;
}

void DL_KERNEL(power2round)(dl_poly *r1, dl_poly *r0, const dl_poly *r, unsigned d)
{
    const int32_t half = 1 << (d - 1);
    FOR_EACH_VECTOR (j) {
        const vec value = vec_positive(vec_load(r->c + j));
        const vec high = (value + (half - 1)) & (-2 * half);
        vec_store(r0->c + j, value - high);
        vec_store(r1->c + j, high >> d);
    }
}

void DL_KERNEL(decompose)(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p)
{
    const divider by = divider_for(p);
    FOR_EACH_VECTOR (j) {
        vec low;
        vec_store(r1->c + j, split(&low, vec_load(r->c + j), &by));
        vec_store(r0->c + j, low);
    }
}

/* ceil(r / gamma2) is 2 r1, plus 1 if r0 > 0. A hint adds 1 to that if it is odd, and takes 1 off
 * if not. */
void DL_KERNEL(use_hint)(dl_poly *r1, const dl_poly *r, const uint8_t hint[32], const dl_params *p)
{
    const vec offset = vec_all(p->gamma2 - 1 + (1 << (p->divisor_shift - 1)));
    const vec magic = vec_all(p->divisor_magic), values = vec_all(p->w1_values);
    const uvec shift = (uvec)vec_all(p->divisor_shift - 1);
    for (unsigned start = 0; start < DL_N; start += 32) {
        uint32_t bits;
        __builtin_memcpy(&bits, hint + start / 8, sizeof bits);
        EACH (n, 32 / VEC) {
            const unsigned j = start + n * VEC;
            const vec h = (vec)(((uvec){0} + bits) >> ((uvec)VEC_INDEX + n * VEC) & 1);
            const vec halves =
                (vec)((uvec)(vec_positive(vec_load(r->c + j)) + offset) >> shift) * magic >> 20;
            vec high = (((halves - h) ^ h) + h) >> 1;
            high = vec_min_unsigned(high, high + values);
            vec_store(r1->c + j, vec_min_unsigned(high, high - values));
        }
    }
}

DL_INLINE unsigned hint_bits(vec e, vec w1, int32_t gamma2)
{
    const vec lowest = vec_min_unsigned(w1, vec_all(1)) - gamma2;
    return vec_above(e, vec_all(gamma2)) | vec_above(lowest, e);
}

unsigned DL_KERNEL(make_hint)(uint8_t hint[32], const dl_poly *e, const dl_poly *w1,
                              const dl_params *p)
{
    const int32_t gamma2 = p->gamma2;
    unsigned weight = 0;
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j += VECS_IN_EIGHT * VEC) {
        unsigned bits = 0;
        for (unsigned n = 0; n < VECS_IN_EIGHT * VEC; n += VEC)
            bits |= hint_bits(vec_load(e->c + j + n), vec_load(w1->c + j + n), gamma2) << n;
        __builtin_memcpy(hint + j / 8, &bits, (VEC + 7) / 8);
        weight += (unsigned)__builtin_popcount(bits);
    }
    return weight;
}
