/* Coefficient-wise arithmetic and norm checks. */
#ifdef __ARM_NEON
#include "kernels/neon/products.h"
#else
#include "kernels/vector/butterflies.h"

/* A sum of 64 bits over 2^32 is high + 2^-32 low. That takes fewer multiplications than
 * Montgomery's reduction, which matters to "Intel's clock" in docs/architecture.md. The sum starts
 * from what makes the halves of `low` signed, and from the 4 that add_over_2_13 takes off. */
#define SUM_START ((wide){0} + 0x480008000)

DL_INLINE vec over_2_32(vec low, vec high)
{
    const vec halves = low ^ (INT32_MIN + 0x8000);
    return add_over_2_13(vec_add_halves(high, halves, vec_all(dl_over_2_32[1])),
                         vec_halves(halves, vec_all(dl_over_2_32[0])));
}

void DL_KERNEL(dot)(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count)
{
    enum { STEP = VEC / 4 }; /* vectors at a time: as many as the registers hold */
    /* A load can move the odd lanes down for free, if the compiler does not know that it has the
     * same values in a register. */
    const dl_poly *b_again = b;
    __asm__("" : "+r"(b_again));

    for (size_t start = 0; start < DL_N; start += STEP * VEC) {
        wide even[STEP], odd[STEP];
        DL_UNROLL(4)
        for (size_t n = 0; n < STEP; n++)
            even[n] = odd[n] = SUM_START;
        for (size_t i = 0; i < count; i++) {
            DL_UNROLL(4)
            for (size_t n = 0; n < STEP; n++) {
                const size_t j = start + n * VEC;
                vec first = vec_load(a[i].c + j);
                __asm__("" : "+v"(first)); /* loaded once, though used twice */
                even[n] += vec_multiply_even(first, vec_load(b[i].c + j));
                odd[n] += vec_multiply_even(vec_odd(first), vec_odd(vec_load(b_again[i].c + j)));
            }
        }
        DL_UNROLL(4)
        for (size_t n = 0; n < STEP; n++)
            vec_store(out->c + start + n * VEC,
                      over_2_32(vec_low_halves(even[n], odd[n]), vec_high_halves(even[n], odd[n])));
    }
}

void DL_KERNEL(reduce_montgomery)(dl_poly *out, const int64_t *z)
{
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, vec_narrow(vec_montgomery((wide)vec_load(z + j)) >> 32,
                                         vec_montgomery((wide)vec_load(z + j + VEC / 2)) >> 32));
}

#endif

void DL_KERNEL(sum)(dl_poly *out, const dl_poly *const terms[], unsigned count)
{
    for (unsigned start = 0; start < DL_N; start += 8 * VEC) {
        uvec total[8] = {{0}};
        for (unsigned i = 0; i < count; i++) {
            DL_UNROLL(8)
            for (unsigned n = 0; n < 8; n++)
                total[n] += (uvec)vec_load(terms[i]->c + start + n * VEC);
        }
        DL_UNROLL(8)
        for (unsigned n = 0; n < 8; n++)
            vec_store(out->c + start + n * VEC, vec_reduce((vec)total[n]));
    }
}

void DL_KERNEL(add)(dl_poly *out, const dl_poly *a, const dl_poly *b)
{
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, vec_load(a->c + j) + vec_load(b->c + j));
}

void DL_KERNEL(freeze)(dl_poly *a)
{
    FOR_EACH_VECTOR (j)
        vec_store(a->c + j, vec_positive(vec_reduce(vec_load(a->c + j))));
}

/* |a| >= bound is a + bound - 1 > 2 bound - 2 without signs. Adding 2^31 to both sides makes
 * that a signed comparison, which AVX2 has. */
DL_INLINE vec shifted_by(vec a, int32_t bound)
{
    return (vec)((uvec)a + (uint32_t)(bound - 1));
}

DL_INLINE unsigned outside(vec shifted, int32_t bound)
{
    return vec_above(shifted ^ INT32_MIN, vec_all((2 * (bound - 1)) ^ INT32_MIN));
}

int DL_KERNEL(exceeds)(const dl_poly *a, int32_t bound)
{
    vec most = {0};
    FOR_EACH_VECTOR (j)
        most = vec_max_unsigned(most, shifted_by(vec_load(a->c + j), bound));
    return (int)dl_declassified(outside(most, bound) != 0, DL_PUBLIC_VERDICT);
}

int32_t DL_KERNEL(norm)(const dl_poly *a)
{
    vec most = {0};
    FOR_EACH_VECTOR (j)
        most = vec_max_unsigned(most, vec_min_unsigned(vec_load(a->c + j), -vec_load(a->c + j)));
    DL_UNROLL(4)
    for (int32_t half = VEC / 2; half; half /= 2)
        most = vec_max_unsigned(most, vec_permute(most, VEC_INDEX ^ half));
    return most[0];
}

unsigned DL_KERNEL(add_until)(dl_poly *out, const dl_poly *a, const dl_poly *b, int32_t bound)
{
    FOR_EACH_VECTOR (j) {
        const vec total = vec_load(a->c + j) + vec_load(b->c + j);
        vec_store(out->c + j, total);
        const unsigned failing = outside(shifted_by(total, bound), bound);
        if (dl_declassified(failing != 0, DL_PUBLIC_POSITION))
            return j +
                   (unsigned)__builtin_ctz(dl_declassified(failing & -failing, DL_PUBLIC_POSITION));
    }
    return DL_N;
}
