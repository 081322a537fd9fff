/* The normal equations of dilithium_lab/bias/least_squares.py. They read only c, z and u. */
#include <stdlib.h>

#include "host/bias/parts.h"

/* Adds `sign` times the transpose of c's matrix, times a. */
static void correlate(int64_t *sums, const dl_challenge *c, const dl_poly *a, int32_t sign)
{
    int32_t table[3 * DL_N], out[DL_N] = {0};
    for (unsigned j = 0; j < DL_N; j++) {
        table[j] = table[2 * DL_N + j] = a->c[j];
        table[DL_N + j] = -a->c[j];
    }
    for (unsigned n = 0; n < c->count; n++) {
        const int32_t *from = table + c->position[n] + (dl_sign_at(c, n) == sign ? 0 : DL_N);
        for (unsigned j = 0; j < DL_N; j++)
            out[j] += from[j];
    }
    for (unsigned j = 0; j < DL_N; j++)
        sums[j] += out[j];
}

/* Coefficient j of polynomial m, whose push is `sign` times that of c times the secret. */
static void add_row(dl_equations *sums, size_t m, const dl_challenge *c, unsigned j, int32_t sign,
                    const int64_t heights[2])
{
    unsigned column[DL_MAX_TAU];
    int64_t entry[DL_MAX_TAU];
    for (unsigned n = 0; n < c->count; n++) {
        column[n] = (j - c->position[n]) % DL_N;
        entry[n] = sign * dl_sign_at(c, n) * (j < c->position[n] ? -1 : 1);
    }
    for (unsigned n = 0; n < c->count; n++) {
        for (unsigned other = 0; other < c->count; other++)
            sums->gram[(m * DL_N + column[n]) * DL_N + column[other]] += entry[n] * entry[other];
        for (unsigned from = 0; from < 2; from++)
            sums->moments[(2 * m + from) * DL_N + column[n]] += heights[from] * entry[n];
    }
    for (unsigned from = 0; from < 2; from++)
        sums->heights[2 * m + from] += heights[from] * heights[from];
}

static void add_visible(dl_equations *sums, const dl_params *p, const dl_challenge *c,
                        const dl_vector value[2])
{
    dl_poly own = {0};
    for (unsigned n = 0; n < c->count; n++)
        own.c[c->position[n]] = dl_sign_at(c, n);
    correlate(sums->whole_gram, c, &own, 1);

    for (unsigned m = 0; m < p->l + p->k; m++) {
        const unsigned side = m >= p->l;
        const int32_t sign = side ? -1 : 1, inner = dl_bound_of(p, side) - (int32_t)sums->reach;
        const dl_poly *v = &value[side].polynomial[m - side * p->l];
        const int64_t squares = dl_inner_product(v->c, v->c, DL_N);
        correlate(sums->whole_moments + m * DL_N, c, v, sign);
        sums->whole_squares[2 * m] += squares & 0xfffff;
        sums->whole_squares[2 * m + 1] += squares >> 20;
        int is_near = 0;
        for (unsigned j = 0; j < DL_N; j++)
            is_near |= abs(v->c[j]) >= inner;
        for (unsigned j = 0; j < DL_N && is_near; j++) {
            const int64_t height = abs(v->c[j]) - inner + 1;
            if (height <= 0)
                continue;
            const int64_t heights[2] = {height, height > p->beta ? height - p->beta : 0};
            add_row(sums, m, c, j, v->c[j] < 0 ? -sign : sign, heights);
            sums->beyond[m] += height > sums->reach;
        }
    }
}

static void add_equations(dl_bias *bias, const dl_parts *parts)
{
    add_visible(bias->equations, parts->signer->p, &parts->by.c, parts->value);
}

DL_FOR_EACH_BACKEND(dl_add_equations, add_equations)
