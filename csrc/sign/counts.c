/* What the sequential algorithm does. The steps count the work that depends on their form: blocks
 * of Keccak, pointwise products and coefficients. This adds the rest, for each attempt that its
 * signature reaches, so that neither the lanes nor the back end show. */
#include "sign/attempt.h"

void dl_count_as_done(const dl_loop *loop, dl_attempt *attempt)
{
    const dl_product_work *work = &loop->multiplier->work;
    dl_counts *counts = &attempt->counts;
    counts->products += work->products;
    counts->ntt += work->ntt;
    counts->pointwise += work->pointwise;
    counts->inverse_ntt += work->inverse_ntt;
    counts->table_passes += work->table_passes;
}

unsigned dl_polynomials_counted(const dl_loop *loop, unsigned failed, unsigned count)
{
    return loop->strategy->early_exit == DL_EXIT_VECTOR ? count : DL_MIN(failed + 1, count);
}

/* `auto` multiplies as it likes and always stops early, but reports what its strategy would take
 * with the NTT. */
void dl_count_as_ntt(const dl_loop *loop, dl_attempt *attempt)
{
    const unsigned whole[] = {[DL_L_PRODUCTS] = loop->p->l, [DL_K_PRODUCTS] = loop->p->k};
    const dl_check *const *check = attempt->signing->order->checks;
    unsigned products = 0;
    for (; *check && (*check)->failure != attempt->outcome; check++)
        products += whole[(*check)->products];
    if (*check)
        products +=
            dl_polynomials_counted(loop, attempt->failed_polynomial, whole[(*check)->products]);
    attempt->counts.ntt++; /* of c */
    attempt->counts.products += products;
    attempt->counts.pointwise += products;
    attempt->counts.inverse_ntt += products;
}

static void add_counts(dl_counts *total, const dl_counts *part)
{
    uint32_t a[sizeof *total / 4], b[sizeof *part / 4];
    memcpy(a, total, sizeof a);
    memcpy(b, part, sizeof b);
    for (unsigned n = 0; n < sizeof a / sizeof *a; n++)
        a[n] += b[n];
    memcpy(total, a, sizeof a);
}

void dl_count_attempt(const dl_loop *loop, dl_attempt *attempt)
{
    dl_counts *counts = &attempt->counts;
    counts->attempts = 1;
    if (attempt->outcome != DL_ACCEPT)
        counts->rejected[attempt->outcome - DL_REJECT_Z] = 1;
    if (attempt->redrawn) { /* or else a pool drew its mask and committed to it, beforehand */
        counts->mask_polynomials = attempt->redrawn;
        counts->redrawn[attempt->redrawn - 1] = 1;
        counts->ntt += attempt->redrawn;
        counts->inverse_ntt += loop->p->k;
    }
    loop->steps->count(loop, attempt);
    add_counts(&attempt->signing->counts, counts);
}
