/* The counts need each check's verdict, and not z or the hints. A product with s1 or s2 moves a
 * coefficient by at most tau eta, so these steps form one only where that could change a verdict.
 */
#include "host/screening.h"

#include "sign/attempt.h"

static int32_t reach(const dl_params *p)
{
    return (int32_t)(p->tau * p->eta);
}

static int screen_sum(dl_loop *loop, dl_attempt *attempt, const dl_sum *sum)
{
    unsigned i;
    for (i = 0; i < sum->count; i++)
        if (loop->kernels->exceeds(&sum->base[i], sum->bound - reach(loop->p)) &&
            dl_add_product_exceeds(&sum->out[i], &sum->base[i], loop->multiplier,
                                   &attempt->signer->secrets, sum->first + i, sum->bound))
            break;
    attempt->counts.coefficients += dl_polynomials_counted(loop, i, sum->count) * DL_N;
    attempt->failed_polynomial = i;
    return i == sum->count;
}

/* With w0 for u, and gamma2 narrowed to match, no hint is missed. If even those are few enough,
 * the true ones are. */
static int screen_hints(dl_loop *loop, dl_attempt *attempt)
{
    const dl_params *p = loop->p;
    dl_params narrowed = *p;
    narrowed.gamma2 -= reach(p) + 1;
    dl_poly *u = loop->u;
    loop->p = &narrowed, loop->u = attempt->w0;
    const int passes = dl_hints_fused(loop, attempt) && loop->hint_weight <= p->omega;
    loop->p = p, loop->u = u;
    if (passes)
        return 1;

    for (unsigned row = 0; row < p->k; row++)
        dl_add_product_exceeds(&u[row], &attempt->w0[row], loop->multiplier,
                               &attempt->signer->secrets, attempt->signer->s2_first + row, DL_Q);
    loop->hint_weight = 0;
    return dl_hints_fused(loop, attempt);
}

/* Other forms of the steps count the products that they make, and other orders may have checks that
 * read z or u. */
static int can_screen(const dl_signer *s, const dl_steps *steps)
{
    const dl_params *p = s->p;
    return steps->add_and_check == dl_sum_fused && steps->make_hints == dl_hints_fused &&
           s->strategy.order <= DL_ORDER_R0 &&
           DL_MIN(p->gamma1, p->gamma2) - p->beta > reach(p) + 1;
}

void dl_choose_screening(void *steps, const dl_signer *s)
{
    /* Not the signer's own, which may point into the other Python extension's copy of this code. */
    dl_steps chosen = dl_choose_steps(s->p, &s->strategy, s->kernels);
    if (can_screen(s, &chosen)) {
        chosen.add_and_check = screen_sum;
        chosen.make_hints = screen_hints;
    }
    *(dl_steps *)steps = chosen;
}

dl_status dl_count_by_screening(const dl_request *requests, size_t count, void *workspace)
{
    for (size_t n = 0; n < count; n++)
        if (requests[n].signature)
            return DL_BAD_PARAMETERS;
    if (count == 0)
        return DL_OK;
    dl_steps steps;
    dl_choose_screening(&steps, requests->signer);
    dl_loop loop = dl_loop_for(requests->signer);
    loop.steps = &steps;
    return dl_sign_in(&loop, requests, count, workspace);
}
