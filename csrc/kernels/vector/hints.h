/* From the transforms of c and t0 to a row of hints. It needs ntt.h, arithmetic.h and rounding.h.
 */

/* The pointwise products of a pair, as `dot` gives them but unzipped. */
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
    vec v[VECS], group[HELD_VECS], ct0[4], most = {0};
    k->unpack(scratch, w1, p->w1_bits, 0);
    FOR_EACH_GROUP (first) {
        FOR_EACH_PAIR (n)
            multiply_unzipped(group + n, c_hat->c + (first + n) * VEC,
                              t0_hat->c + (first + n) * VEC);
        start_inverse(v, group, first);
    }
    middle_layers(v);

    const int32_t gamma2 = p->gamma2;
    unsigned ones = 0;
    FOR_EACH_IN_QUARTER (n) {
        end_inverse(ct0, v, n);
        EACH (quarter, 4) {
            const size_t j = (n + quarter * QUARTER) * VEC;
            most = vec_max_unsigned(most, shifted_by(ct0[quarter], gamma2));
            const unsigned bits =
                hint_bits(ct0[quarter] + vec_load(u->c + j), vec_load(scratch->c + j), gamma2);
            __builtin_memcpy(hint + j / 8, &bits, VEC / 8);
            ones += (unsigned)__builtin_popcount(bits);
        }
    }
    *weight += ones;
    return (int)dl_declassified(outside(most, gamma2) != 0, DL_PUBLIC_VERDICT);
}
