/* Steps 12 and 13: w = A y, split into w0 and the packed w1. */
#include "kernels/unfused.h"
#include "scheme/encoding.h"
#include "sign/attempt.h"

static dl_masks masks_of(const dl_loop *loop, const dl_attempt *attempt)
{
    return (dl_masks){attempt->y, attempt->y_hat, loop->steps->masks_packed,
                      loop->steps->mask_layer};
}

void dl_commit_at_once(dl_loop *loop, dl_attempt *attempt)
{
    const dl_params *p = loop->p;
    const dl_masks masks = masks_of(loop, attempt);
    loop->kernels->commit(loop->kernels, attempt->w0, attempt->w1,
                          (const dl_poly *)attempt->signer->matrix, &masks, loop->scratch, p);
    attempt->counts.pointwise += p->k * p->l;
}

void dl_commit_by_rows(dl_loop *loop, dl_attempt *attempt)
{
    const dl_params *p = loop->p;
    const dl_masks masks = masks_of(loop, attempt);
    dl_transform_masks(loop->kernels, &masks, attempt->redrawn, p);
    for (unsigned row = 0; row < p->k; row++) {
        dl_poly *w = &attempt->w0[row];
        attempt->counts.pointwise += loop->steps->multiply_row(loop, attempt, w, row);
        dl_decompose_row(loop->kernels, w, attempt->w1 + dl_w1_at(p, row), loop->scratch, p);
    }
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

unsigned dl_row_afresh(dl_loop *loop, dl_attempt *attempt, dl_poly *w_hat, unsigned row)
{
    const unsigned l = loop->p->l;
    loop->kernels->dot(w_hat, matrix_row(loop, attempt->signer, row, l), attempt->y_hat, l);
    return l;
}

/* Under nonce reuse, with every A[i][j] y[j] kept. */
unsigned dl_row_from_products(dl_loop *loop, dl_attempt *attempt, dl_poly *w_hat, unsigned row)
{
    const unsigned l = loop->p->l;
    const dl_poly *a = matrix_row(loop, attempt->signer, row, attempt->redrawn);
    const dl_poly *terms[DL_MAX_RANK];
    dl_poly *products = attempt->cache + row * l;
    for (unsigned j = 0; j < l; j++) {
        if (j < attempt->redrawn)
            loop->kernels->dot(&products[j], &a[j], &attempt->y_hat[j], 1);
        terms[j] = &products[j];
    }
    loop->kernels->sum(w_hat, terms, l);
    return attempt->redrawn;
}

/* Under nonce reuse, with only the row's sum over the tail of y kept. */
unsigned dl_row_from_sum(dl_loop *loop, dl_attempt *attempt, dl_poly *w_hat, unsigned row)
{
    const unsigned l = loop->p->l, columns = attempt->redrawn > 1 ? l : 1;
    const dl_poly *a = matrix_row(loop, attempt->signer, row, columns);
    dl_poly *tail = &attempt->cache[row];
    if (columns > 1)
        loop->kernels->dot(tail, a + 1, attempt->y_hat + 1, l - 1);
    loop->kernels->dot(w_hat, a, attempt->y_hat, 1);
    loop->kernels->sum(w_hat, (const dl_poly *const[]){w_hat, tail}, 2);
    return columns;
}
