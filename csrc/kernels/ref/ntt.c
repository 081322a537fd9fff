/* The number-theoretic transform, in portable C. It takes two layers at a time, which halves the
 * loads and stores. */
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"
#include "kernels/tables.h"

#if DL_64_BIT
typedef int64_t word;
#define FACTOR(value) ((dl_zeta)(((unsigned __int128)(value) << 64) / DL_Q))
#define UNROLL_64 DL_UNROLL

/* Plantard's variant of Montgomery's multiplication, which takes two products and not three.
 * Modulo 2^64, a times the factor is the fraction (a zeta mod q) / q, to within 2^-32. Times q and
 * rounded, that is the centred residue. The 2^40 is about half of 1 / q. */
static inline word times(word a, dl_zeta zeta)
{
    const int64_t fraction = (int64_t)((uint64_t)a * zeta + (UINT64_C(1) << 40));
    return (word)((__int128)fraction * DL_Q >> 64);
}
#else
typedef int32_t word;
#define FACTOR(value) ((dl_zeta)(((int64_t)(value) << 32) % DL_Q))
#define UNROLL_64(times) /* a microcontroller has neither the registers nor the stack */

static inline word times(word a, dl_zeta zeta)
{
    return dl_montgomery((int64_t)a * zeta);
}
#endif

/* The inverse also multiplies by 2^32 / 256. */
#define SCALE FACTOR(16382)
#define SCALED_ZETA_FIRST FACTOR(16382 * (int64_t)(DL_ZETA_FIRST + DL_Q) % DL_Q)

/* Cooley-Tukey, given t = zeta * *high: in memory, and in registers. */
static inline void combine(int32_t *low, int32_t *high, int32_t t)
{
    *high = *low - t;
    *low += t;
}

static inline void forward(word *low, word *high, word t)
{
    *high = *low - t;
    *low += t;
}

/* Gentleman-Sande. */
static inline void backward(word *low, word *high, dl_zeta zeta)
{
    const word difference = *high - *low;
    *low += *high;
    *high = times(difference, zeta);
}

/* The layers from the one with m blocks on. */
DL_INLINE void forward_layers(int32_t *a, unsigned length, unsigned m)
{
    UNROLL_64(4)
    for (; length >= 2; length /= 4, m *= 4) {
        const unsigned half = length / 2;
        for (unsigned block = 0; block < m; block++) {
            const dl_zeta outer = dl_zetas[m + block];
            const dl_zeta *inner = &dl_zetas[2 * (m + block)];
            const dl_zeta left = inner[0], right = inner[1];
            int32_t *x = a + 2 * length * block;
            UNROLL_64(4)
            for (const int32_t *end = x + half; x < end; x++) {
                word x0 = x[0], x1 = x[half], x2 = x[length], x3 = x[length + half];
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
            combine(a + j, a + j + 1, times(a[j + 1], dl_zetas[m++]));
}

void DL_REF(ntt)(dl_poly *out, const dl_poly *in, dl_first_layer first)
{
    int32_t *a = out->c;
    if (out != in)
        memcpy(out, in, sizeof *out);

    unsigned length = DL_N / 2, m = 1;
    if (first != DL_FIRST_FULL) {
        for (int32_t *x = a; x < a + length; x++)
            combine(x, x + length,
                    first == DL_FIRST_LAZY ? x[length] * DL_ZETA_FIRST
                                           : dl_tailored((int64_t)x[length] * DL_ZETA_FIRST));
        length /= 2;
        m++;
    }
    if (!DL_64_BIT)
        forward_layers(a, length, m);
    else if (m == 1)
        forward_layers(a, DL_N / 2, 1);
    else
        forward_layers(a, DL_N / 4, 2);
}

/* Sums double in each layer and stay below 256 * 2^23 = 2^31. */
void DL_REF(inverse_ntt)(dl_poly *poly)
{
    int32_t *a = poly->c;
    UNROLL_64(4)
    for (unsigned half = 1, m = DL_N / 4; m >= 1; half *= 4, m /= 4) {
        const unsigned length = 2 * half;
        const int scales = DL_64_BIT && m == 1; /* which spares a pass */
        for (unsigned block = 0; block < m; block++) {
            const unsigned mirror = 2 * m - 1 - block;
            const dl_zeta outer = scales ? SCALED_ZETA_FIRST : dl_zetas[mirror];
            const dl_zeta left = dl_zetas[2 * mirror + 1];
            const dl_zeta right = dl_zetas[2 * mirror];
            int32_t *x = a + 2 * length * block;
            UNROLL_64(4)
            for (const int32_t *end = x + half; x < end; x++) {
                word x0 = x[0], x1 = x[half], x2 = x[length], x3 = x[length + half];
                backward(&x0, &x1, left);
                backward(&x2, &x3, right);
                backward(&x0, &x2, outer);
                backward(&x1, &x3, outer);
                if (scales)
                    x0 = times(x0, SCALE), x1 = times(x1, SCALE);
                x[0] = x0, x[half] = x1, x[length] = x2, x[length + half] = x3;
            }
        }
    }
    if (!DL_64_BIT) {
        DL_UNROLL(8)
        for (unsigned j = 0; j < DL_N; j++)
            a[j] = times(a[j], SCALE);
    }
}
