/* Coefficient-wise arithmetic and norm checks, in portable C. */
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"

DL_INLINE void dot_of(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count)
{
    for (unsigned j = 0; j < DL_N; j += 2) {
        int64_t even = 0, odd = 0;
        for (unsigned i = 0; i < count; i++) {
            even += (int64_t)a[i].c[j] * b[i].c[j];
            odd += (int64_t)a[i].c[j + 1] * b[i].c[j + 1];
        }
        out->c[j] = dl_montgomery(even);
        out->c[j + 1] = dl_montgomery(odd);
    }
}

void DL_REF(dot)(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count)
{
#if DL_UNROLLS && DL_64_BIT /* the lengths of ML-DSA's rows, and a single product */
#define DOT(length) count == length ? dot_of(out, a, b, length):
    DOT(1)
    DOT(4)
    DOT(5)
    DOT(6)
    DOT(7)
    DOT(8)
#endif
    dot_of(out, a, b, count);
}

void DL_REF(sum)(dl_poly *out, const dl_poly *const terms[], unsigned count)
{
    for (unsigned start = 0; start < DL_N; start += 8) {
        int32_t total[8] = {0};
        for (unsigned i = 0; i < count; i++)
            for (unsigned j = 0; j < 8; j++)
                total[j] += terms[i]->c[start + j];
        for (unsigned j = 0; j < 8; j++)
            out->c[start + j] = dl_reduce(total[j]);
    }
}

void DL_REF(add)(dl_poly *out, const dl_poly *a, const dl_poly *b)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = a->c[j] + b->c[j];
}

void DL_REF(freeze)(dl_poly *a)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        a->c[j] = dl_positive(dl_reduce(a->c[j]));
}

void DL_REF(reduce_montgomery)(dl_poly *out, const int64_t *z)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = dl_montgomery(z[j]);
}

void DL_REF(reduce_tailored)(dl_poly *out, const int64_t *z)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = dl_tailored(z[j]);
}

int DL_REF(exceeds)(const dl_poly *a, int32_t bound)
{
    int32_t any = 0;
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        any |= dl_reaches(a->c[j], bound);
    return (int)dl_declassified(any & 1, DL_PUBLIC_VERDICT);
}

int32_t DL_REF(norm)(const dl_poly *a)
{
    int32_t most = 0;
    for (unsigned j = 0; j < DL_N; j++) {
        const int32_t sign = a->c[j] >> 31, excess = (a->c[j] ^ sign) - sign - most;
        most += excess & ~(excess >> 31);
    }
    return most;
}

unsigned DL_REF(add_until)(dl_poly *out, const dl_poly *a, const dl_poly *b, int32_t bound)
{
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++) {
        const int32_t total = a->c[j] + b->c[j];
        out->c[j] = total;
        /* One unsigned comparison, so that the compiler has no sign to branch on. */
        if (dl_declassified((uint32_t)(total + bound - 1) > (uint32_t)(2 * bound - 2),
                            DL_PUBLIC_POSITION))
            return j;
    }
    return DL_N;
}
