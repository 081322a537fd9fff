/* The portable NTT for 64-bit CPUs. It takes two layers at a time, which halves the loads and
 * stores. */

/* Plantard's variant of Montgomery's multiplication, which takes two products and not three.
 * Modulo 2^64, a times the factor is the fraction (a zeta mod q) / q, to within 2^-32. Times q and
 * rounded, that is the centred residue. The 2^40 is about half of 1 / q. */
static inline int64_t times(int64_t a, uint64_t zeta)
{
    const int64_t fraction = (int64_t)((uint64_t)a * zeta + (UINT64_C(1) << 40));
    return (int64_t)((__int128)fraction * DL_Q >> 64);
}

/* Cooley-Tukey, given t = zeta * *high. */
static inline void forward(int64_t *low, int64_t *high, int64_t t)
{
    *high = *low - t;
    *low += t;
}

/* Gentleman-Sande. */
static inline void backward(int64_t *low, int64_t *high, uint64_t zeta)
{
    const int64_t difference = *high - *low;
    *low += *high;
    *high = times(difference, zeta);
}

DL_INLINE void store_four(int32_t *x, unsigned half, int64_t x0, int64_t x1, int64_t x2, int64_t x3)
{
    x[0] = (int32_t)x0, x[half] = (int32_t)x1;
    x[2 * half] = (int32_t)x2, x[3 * half] = (int32_t)x3;
}

DL_INLINE int64_t first_product(int64_t a, uint64_t zeta, dl_first_layer form)
{
    if (form == DL_FIRST_FULL)
        return times(a, zeta);
    return form == DL_FIRST_LAZY ? a * DL_ZETA_FIRST : dl_tailored((int64_t)a * DL_ZETA_FIRST);
}

/* The layers that have m and 2 m blocks. */
DL_INLINE void forward_pass(int32_t *out, const int32_t *in, unsigned m, dl_first_layer form)
{
    const unsigned half = DL_N / 4 / m;
    for (unsigned block = m; block < 2 * m; block++, in += 3 * half, out += 3 * half) {
        const uint64_t outer = dl_zetas_plantard[block];
        const uint64_t left = dl_zetas_plantard[2 * block],
                       right = dl_zetas_plantard[2 * block + 1];
        DL_UNROLL(4)
        for (unsigned j = 0; j < half; j++, in++, out++) {
            int64_t x0 = in[0], x1 = in[half], x2 = in[2 * half], x3 = in[3 * half];
            forward(&x0, &x2, first_product(x2, outer, form));
            forward(&x1, &x3, first_product(x3, outer, form));
            forward(&x0, &x1, times(x1, left));
            forward(&x2, &x3, times(x3, right));
            store_four(out, half, x0, x1, x2, x3);
        }
    }
}

void DL_REF(ntt)(dl_poly *out, const dl_poly *in, dl_first_layer first)
{
    if (first == DL_FIRST_FULL)
        forward_pass(out->c, in->c, 1, DL_FIRST_FULL);
    else
        forward_pass(out->c, in->c, 1, first);
    DL_UNROLL(3)
    for (unsigned pass = 1; pass < 4; pass++)
        forward_pass(out->c, out->c, 1u << 2 * pass, DL_FIRST_FULL);
}

/* Sums double in each layer and stay below 256 * 2^23 = 2^31. */
void DL_REF(inverse_ntt)(dl_poly *poly)
{
    DL_UNROLL(3)
    for (unsigned pass = 0; pass < 3; pass++) {
        const unsigned half = 1u << 2 * pass, m = DL_N / 4 / half;
        int32_t *x = poly->c;
        for (unsigned block = 2 * m - 1; block >= m; block--, x += 3 * half) {
            const uint64_t outer = dl_zetas_plantard[block];
            const uint64_t left = dl_zetas_plantard[2 * block + 1],
                           right = dl_zetas_plantard[2 * block];
            DL_UNROLL(4)
            for (unsigned j = 0; j < half; j++, x++) {
                int64_t x0 = x[0], x1 = x[half], x2 = x[2 * half], x3 = x[3 * half];
                backward(&x0, &x1, left);
                backward(&x2, &x3, right);
                backward(&x0, &x2, outer);
                backward(&x1, &x3, outer);
                store_four(x, half, x0, x1, x2, x3);
            }
        }
    }
    /* The last layer also scales. */
    const unsigned half = DL_N / 4;
    for (int32_t *x = poly->c; x < poly->c + half; x++) {
        int64_t x0 = x[0], x1 = x[half], x2 = x[2 * half], x3 = x[3 * half];
        backward(&x0, &x1, dl_zetas_plantard[3]);
        backward(&x2, &x3, dl_zetas_plantard[2]);
        backward(&x0, &x2, dl_scale_plantard[1]);
        backward(&x1, &x3, dl_scale_plantard[1]);
        store_four(x, half, times(x0, dl_scale_plantard[0]), times(x1, dl_scale_plantard[0]), x2,
                   x3);
    }
}
