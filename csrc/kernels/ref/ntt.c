/* The number-theoretic transform, in portable C. This form is the one for 32-bit CPUs, where its
 * code and its stack have to be small. */
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"
#include "kernels/tables.h"

#if DL_64_BIT
#include "kernels/ref/plantard.h"
#else

static inline int32_t times(int32_t a, int32_t zeta_montgomery)
{
    return dl_montgomery((int64_t)a * zeta_montgomery);
}

/* Cooley-Tukey, given t = zeta * *high. */
static inline void forward(int32_t *low, int32_t *high, int32_t t)
{
    *high = *low - t;
    *low += t;
}

/* Gentleman-Sande. */
static inline void backward(int32_t *low, int32_t *high, int32_t zeta_montgomery)
{
    const int32_t difference = *high - *low;
    *low += *high;
    *high = times(difference, zeta_montgomery);
}

void DL_REF(ntt)(dl_poly *out, const dl_poly *in, dl_first_layer first)
{
    int32_t *a = out->c;
    if (out != in)
        memcpy(out, in, sizeof *out);

    unsigned length = DL_N / 2, m = 1;
    if (first != DL_FIRST_FULL) {
        for (int32_t *x = a; x < a + length; x++)
            forward(x, x + length,
                    first == DL_FIRST_LAZY ? x[length] * DL_ZETA_FIRST
                                           : dl_tailored((int64_t)x[length] * DL_ZETA_FIRST));
        length /= 2;
        m++;
    }
    /* Two layers at a time, which halves the loads and stores. */
    for (; length >= 2; length /= 4, m *= 4) {
        const unsigned half = length / 2;
        for (unsigned block = 0; block < m; block++) {
            const int32_t outer = dl_zetas_montgomery[m + block];
            const int32_t *inner = &dl_zetas_montgomery[2 * (m + block)];
            const int32_t left = inner[0], right = inner[1];
            int32_t *x = a + 2 * length * block;
            for (const int32_t *end = x + half; x < end; x++) {
                int32_t x0 = x[0], x1 = x[half], x2 = x[length], x3 = x[length + half];
                forward(&x0, &x2, times(x2, outer));
                forward(&x1, &x3, times(x3, outer));
                forward(&x0, &x1, times(x1, left));
                forward(&x2, &x3, times(x3, right));
                x[0] = x0, x[half] = x1, x[length] = x2, x[length + half] = x3;
            }
        }
    }
    if (length == 1)
        for (unsigned j = 0; j < DL_N; j += 2)
            forward(a + j, a + j + 1, times(a[j + 1], dl_zetas_montgomery[m++]));
}

/* Sums double in each layer and stay below 256 * 2^23 = 2^31. */
void DL_REF(inverse_ntt)(dl_poly *poly)
{
    int32_t *a = poly->c;
    for (unsigned half = 1, m = DL_N / 4; m >= 1; half *= 4, m /= 4) {
        const unsigned length = 2 * half;
        for (unsigned block = 0; block < m; block++) {
            const unsigned mirror = 2 * m - 1 - block;
            const int32_t outer = dl_zetas_montgomery[mirror];
            const int32_t left = dl_zetas_montgomery[2 * mirror + 1];
            const int32_t right = dl_zetas_montgomery[2 * mirror];
            int32_t *x = a + 2 * length * block;
            for (const int32_t *end = x + half; x < end; x++) {
                int32_t x0 = x[0], x1 = x[half], x2 = x[length], x3 = x[length + half];
                backward(&x0, &x1, left);
                backward(&x2, &x3, right);
                backward(&x0, &x2, outer);
                backward(&x1, &x3, outer);
                x[0] = x0, x[half] = x1, x[length] = x2, x[length + half] = x3;
            }
        }
    }
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j++)
        a[j] = times(a[j], DL_SCALE_MONTGOMERY);
}

#endif
