/* From the transforms of c and t0 to a row of hints, without leaving the registers. It needs ntt.h
 * and vector/arithmetic.h. */

/* 32 pointwise products, as `dot` gives them but unzipped. */
DL_INLINE void multiply_unzipped(vec pair[2], const int32_t *a, const int32_t *b)
{
    vec products[2][2];
    DL_UNROLL(2)
    for (unsigned n = 0; n < 2; n++) {
        const vec first = vec_load(a + n * VEC), second = vec_load(b + n * VEC);
        products[0][n] = (vec)(SUM_START + vec_multiply_even(first, second));
        products[1][n] = (vec)(SUM_START + vec_multiply_even(vec_odd(first), vec_odd(second)));
    }
    DL_UNROLL(2)
    for (unsigned odd = 0; odd < 2; odd++) {
        unzip(products[odd]);
        pair[odd] = over_2_32(products[odd][0], products[odd][1]);
    }
}

static int product_hints(const dl_kernels *k, uint8_t hint[32], unsigned *weight,
                         const dl_poly *c_hat, const dl_poly *t0_hat, const dl_poly *u,
                         const uint8_t *w1, dl_poly scratch[2], const dl_params *p)
{
    (void)k, (void)scratch;
    vec v[VECS], most = {0};
    FOR_EACH_PAIR (n)
        multiply_unzipped(v + n, c_hat->c + n * VEC, t0_hat->c + n * VEC);
    inverse_from_unzipped(v);

    const int32_t gamma2 = p->gamma2;
    const unsigned bytes = 2 * p->w1_bits;
    const reading_plan plan = plan_reading(p->w1_bits, UINT32_MAX);
    unsigned ones = 0;
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++) {
        most = vec_max_unsigned(most, shifted_by(v[n], gamma2));
        const vec high = read_fields(vec_load_last(w1 + n * bytes, bytes), &plan);
        const uint16_t bits = (uint16_t)hint_bits(v[n] + vec_load(u->c + n * VEC), high, gamma2);
        __builtin_memcpy(hint + 2 * n, &bits, sizeof bits);
        ones += (unsigned)__builtin_popcount(bits);
    }
    *weight += ones;
    return (int)dl_declassified(outside(most, gamma2) != 0, DL_PUBLIC_VERDICT);
}
