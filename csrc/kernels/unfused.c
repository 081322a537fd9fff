#include "kernels/unfused.h"

/* The shuffle works on the list of nonzero coefficients, where entry n keeps sign bit n. */
void dl_shuffle_into_ball(dl_challenge *c, const uint8_t *bytes, unsigned count, unsigned tau)
{
    /* entry[j] is 1 + the entry at position j, or 0. moved[0] takes the moves of zeros. */
    uint8_t entry[DL_N] = {0}, moved[1 + DL_MAX_TAU];
    unsigned n = c->count;
    for (unsigned m = 0; m < n; m++)
        entry[moved[m + 1] = c->position[m]] = (uint8_t)(m + 1);
    for (const uint8_t *next = bytes; n < tau && next < bytes + count; next++) {
        const unsigned i = DL_N - tau + n, j = *next;
        if (j > i)
            continue;
        moved[entry[i] = entry[j]] = (uint8_t)i;
        moved[entry[j] = (uint8_t)++n] = (uint8_t)j;
    }
    memcpy(c->position, moved + 1, n);
    c->count = n;
}

int dl_unfused_sample_ball(dl_challenge *c, const uint8_t block[136], unsigned tau)
{
    c->signs = dl_load64(block);
    c->count = 0;
    dl_shuffle_into_ball(c, block + 8, 128, tau);
    return c->count == tau;
}

void dl_unfused_public_row(const dl_kernels *k, uint8_t *t1, uint8_t *t0, dl_poly t[2],
                           const dl_poly *s2, const dl_params *p)
{
    k->inverse_ntt(t);
    k->add(t, t, s2);
    k->power2round(&t[0], &t[1], t, p->d);
    k->pack(t1, &t[0], p->t1_bits, 0);
    k->pack(t0, &t[1], p->d, INT32_C(1) << (p->d - 1));
}

void dl_unfused_prepare_row(dl_poly *row, const dl_params *p)
{
    (void)row, (void)p;
}

void dl_transform_masks(const dl_kernels *k, const dl_masks *masks, unsigned count,
                        const dl_params *p)
{
    for (unsigned j = 0; j < count; j++) {
        dl_poly *y = &masks->y[j];
        if (masks->packed)
            k->unpack(y, (uint8_t *)y, p->z_bits, p->mask_top);
        k->ntt(&masks->y_hat[j], y, masks->first);
    }
}

void dl_decompose_row(const dl_kernels *k, dl_poly *w, uint8_t *w1, dl_poly *scratch,
                      const dl_params *p)
{
    k->inverse_ntt(w);
    k->decompose(scratch, w, w, p);
    k->pack(w1, scratch, p->w1_bits, 0);
}

void dl_unfused_commit(const dl_kernels *k, dl_poly *w0, uint8_t *w1, const dl_poly *a,
                       const dl_masks *masks, dl_poly *scratch, const dl_params *p)
{
    dl_transform_masks(k, masks, p->l, p);
    for (unsigned row = 0; row < p->k; row++) {
        k->dot(&w0[row], a + row * p->l, masks->y_hat, p->l);
        dl_decompose_row(k, &w0[row], w1 + 32 * row * p->w1_bits, scratch, p);
    }
}

int dl_hints_from_product(const dl_kernels *k, uint8_t hint[32], unsigned *weight, dl_poly *ct0,
                          const dl_poly *u, const uint8_t *w1, dl_poly *scratch, const dl_params *p)
{
    if (k->exceeds(ct0, p->gamma2))
        return 1;
    k->add(ct0, ct0, u);
    k->unpack(scratch, w1, p->w1_bits, 0);
    *weight += k->make_hint(hint, ct0, scratch, p);
    return 0;
}

int dl_unfused_product_hints(const dl_kernels *k, uint8_t hint[32], unsigned *weight,
                             const dl_poly *c_hat, const dl_poly *t0_hat, const dl_poly *u,
                             const uint8_t *w1, dl_poly scratch[2], const dl_params *p)
{
    k->dot(scratch, t0_hat, c_hat, 1);
    k->inverse_ntt(scratch);
    return dl_hints_from_product(k, hint, weight, &scratch[0], u, w1, &scratch[1], p);
}
