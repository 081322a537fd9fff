#include "lowmem/pieces.h"

#include "scheme/generations.h"

/* The shuffle, on the list of nonzero coefficients. Entry n keeps sign bit n, until the list is
 * sorted by sign. */
void dl_sample_sparse(dl_sparse *c, dl_shake *shake, const uint8_t *c_tilde, const dl_params *p)
{
    dl_stream_digest(c->signs, sizeof c->signs, shake, c_tilde, dl_ball_seed_bytes(p));
    for (unsigned n = 0; n < p->tau; n++) {
        const unsigned i = DL_N - p->tau + n;
        do
            dl_shake_squeeze(shake, &c->position[n], 1);
        while (c->position[n] > i);
        for (unsigned m = 0; m < n; m++)
            if (c->position[m] == c->position[n])
                c->position[m] = (uint8_t)i;
    }
    unsigned negative = 0;
    for (unsigned n = 0; n < p->tau; n++)
        if (c->signs[n / 8] >> n % 8 & 1) {
            const uint8_t position = c->position[n];
            c->position[n] = c->position[negative];
            c->position[negative++] = position;
        }
    c->negative = (uint8_t)negative;
}

void dl_add_sparse_product(dl_poly *sum, const dl_sparse *c, unsigned tau, const dl_packed *a,
                           int32_t factor)
{
    for (unsigned group = 0; group < DL_GROUPS; group++) {
        int32_t value[8];
        dl_get_group(value, a->bytes + group * a->bits, a->bits, a->top);
        for (unsigned j = 0; j < 8; j++)
            value[j] *= factor;
        if (tau > c->negative)
            DL_ADD_SHIFTS(sum, c->position + c->negative, 8 * group, value, tau - c->negative);
        for (unsigned j = 0; j < 8; j++)
            value[j] = -value[j];
        if (c->negative)
            DL_ADD_SHIFTS(sum, c->position, 8 * group, value, c->negative);
    }
}

void dl_stream_digest(uint8_t *out, size_t out_bytes, dl_shake *shake, const uint8_t *in,
                      size_t in_bytes)
{
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, in, in_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, out, out_bytes);
}
