/* Stage 2: w = A y, split into w0 and the packed w1. */
#include "scheme/encoding.h"
#include "sign/attempt.h"

/* The tailored reduction leaves values near 3490 gamma1. A row's sum of l such products reduces
 * to below 2^23, as the inverse NTT needs, if l gamma1 <= 2^19: in Dilithium2, as in the paper. */
static dl_first_layer mask_layer(const dl_loop *loop)
{
    const dl_params *p = loop->p;
    const int fits = p->gamma1 <= 1 << 17 && p->l <= 4;
    return loop->strategy->reduction == DL_REDUCTION_TAILORED && fits ? DL_FIRST_TAILORED
                                                                      : DL_FIRST_FULL;
}

/* The first `columns` entries of a row of A. */
static const dl_poly *matrix_row(dl_loop *loop, const dl_signer *signer, unsigned row,
                                 unsigned columns)
{
    const unsigned first = row * loop->p->l;
    if (!loop->strategy->packed)
        return (const dl_poly *)signer->matrix + first;
    for (unsigned j = 0; j < columns; j++)
        loop->kernels->unpack(&loop->row[j], signer->matrix + (first + j) * DL_PACKED_BYTES,
                              DL_PACKED_BITS, 0);
    return loop->row;
}

/* One row of A NTT(y). Returns the number of pointwise products that it took. */
static unsigned multiply_row(dl_loop *loop, dl_attempt *attempt, dl_poly *w_hat, unsigned row)
{
    const dl_kernels *kernels = loop->kernels;
    const unsigned l = loop->p->l;
    const dl_poly *y_hat = attempt->y_hat, *terms[DL_MAX_RANK];

    if (loop->strategy->nonce == DL_NONCE_FRESH || l == 1) {
        kernels->dot(w_hat, matrix_row(loop, attempt->signer, row, l), y_hat, l);
        return l;
    }
    if (loop->strategy->cache == DL_CACHE_PRODUCTS) {
        const dl_poly *a = matrix_row(loop, attempt->signer, row, attempt->redrawn);
        dl_poly *products = attempt->cache + row * l;
        for (unsigned j = 0; j < l; j++) {
            if (j < attempt->redrawn)
                kernels->dot(&products[j], &a[j], &y_hat[j], 1);
            terms[j] = &products[j];
        }
        kernels->sum(w_hat, terms, l);
        return attempt->redrawn;
    }
    const unsigned columns = attempt->redrawn > 1 ? l : 1;
    const dl_poly *a = matrix_row(loop, attempt->signer, row, columns);
    if (columns > 1)
        kernels->dot(&attempt->cache[row], a + 1, y_hat + 1, l - 1);
    kernels->dot(w_hat, a, y_hat, 1);
    terms[0] = w_hat;
    terms[1] = &attempt->cache[row];
    kernels->sum(w_hat, terms, 2);
    return columns;
}

void dl_stage_commit(dl_loop *loop, dl_attempt *attempt)
{
    const dl_params *p = loop->p;
    const dl_kernels *kernels = loop->kernels;
    const dl_signer *signer = attempt->signer;
    const int packed = dl_masks_stay_packed(loop);
    attempt->counts.ntt += attempt->redrawn;
    attempt->counts.inverse_ntt += p->k;
    if (signer->split) {
        kernels->commit(attempt->w0, attempt->w1, (const dl_poly *)signer->matrix, attempt->y,
                        packed, attempt->y_hat, p);
        attempt->counts.pointwise += p->k * p->l;
        return;
    }
    for (unsigned j = 0; j < attempt->redrawn; j++) {
        if (packed)
            kernels->unpack(&attempt->y[j], (uint8_t *)&attempt->y[j], p->z_bits, p->mask_top);
        kernels->ntt(&attempt->y_hat[j], &attempt->y[j], mask_layer(loop));
    }
    for (unsigned row = 0; row < p->k; row++) {
        dl_poly *w = &attempt->w0[row], *w1 = loop->temporary;
        attempt->counts.pointwise += multiply_row(loop, attempt, w, row);
        kernels->inverse_ntt(w);
        kernels->decompose(w1, w, w, p);
        kernels->pack(attempt->w1 + dl_w1_at(p, row), w1, p->w1_bits, 0);
    }
}
