/* Signing, as FIPS 204's Algorithm 7 has it. The numbers in the comments are its steps.
 *
 * Steps 1 to 5 expand the key (signer.c), and 6 and 7 make mu and the mask seed (seed.c). Several
 * attempts go through the loop side by side (schedule.c). Each step has a few forms that give the
 * same values, and the signer chose among them when it was built (steps.c). */
#include "sign/attempt.h"

/* 18, 20, 23: z = y + c s1 must stay below gamma1 - beta. */
int dl_z_passes(dl_loop *loop, dl_attempt *a)
{
    const dl_params *p = loop->p;
    const dl_sum z = {.out = loop->z,
                      .base = a->y,
                      .first = DL_S1_FIRST,
                      .count = p->l,
                      .bound = p->gamma1 - p->beta};
    return loop->steps->add_and_check(loop, a, &z);
}

/* 19, 21, 23: r0 = LowBits(w - c s2) must stay below gamma2 - beta. We check u = w0 - c s2, which
 * spares a second Decompose. As w - c s2 = 2 gamma2 w1 + u, a u within the bound is r0 itself. And
 * as |c s2| <= beta, a u outside it is at most beta past gamma2, so it wraps to an r0 that is
 * outside too. (If beta is below tau eta, then u is the stricter check, and the one that keeps
 * signatures valid.) */
int dl_r0_passes(dl_loop *loop, dl_attempt *a)
{
    const dl_params *p = loop->p;
    const dl_sum u = {.out = loop->u,
                      .base = a->w0,
                      .first = a->signer->s2_first,
                      .count = p->k,
                      .bound = p->gamma2 - p->beta};
    return loop->steps->add_and_check(loop, a, &u);
}

/* 25, 26, 28: c t0 must stay below gamma2. The hints h mark where u + c t0 leaves w1's range. */
int dl_ct0_passes(dl_loop *loop, dl_attempt *a)
{
    loop->hint_weight = 0;
    return loop->steps->make_hints(loop, a);
}

/* 28: there may be at most omega hints. */
int dl_hints_pass(dl_loop *loop, dl_attempt *a)
{
    (void)a;
    return !dl_declassified(loop->hint_weight > loop->p->omega, DL_PUBLIC_VERDICT);
}

/* The four above, in the signer's order (checks.c), up to the first that fails. */
dl_outcome dl_check_attempt(dl_loop *loop, dl_attempt *a)
{
    dl_multiplier_start(loop->multiplier, &a->c); /* 17 */
    for (const dl_check *const *next = a->signing->order->checks; *next; next++)
        if (!(*next)->passes(loop, a))
            return (*next)->failure;
    return DL_ACCEPT;
}

dl_status dl_run_attempts(dl_loop *loop)
{
    while (dl_schedule_attempts(loop)) { /* 10 */
        if (!dl_pool_take(loop)) {
            dl_enter(loop, DL_STAGE_MASK);
            dl_draw_masks(loop); /* 11: y = ExpandMask(rho'', kappa) */
            dl_enter(loop, DL_STAGE_COMMIT);
            DL_EACH_ATTEMPT (a, loop)
                loop->steps->commit(loop, a); /* 12, 13: w = A y = 2 gamma2 w1 + w0 */
        }
        dl_enter(loop, DL_STAGE_CHALLENGE);
        dl_make_challenges(loop); /* 15, 16: c_tilde = H(mu || w1), c = SampleInBall(c_tilde) */
        dl_enter(loop, DL_STAGE_RESPOND);
        DL_EACH_ATTEMPT (a, loop) {
            if (!a->signing->request) /* an attempt beside it has been accepted */
                continue;
            a->outcome = dl_check_attempt(loop, a); /* 17 to 30 */
            if (a->outcome == DL_ACCEPT)
                dl_encode_signature(loop, a); /* 33: c_tilde, z, h */
            else
                a->signing->redraw = dl_redraw_after(loop, a); /* 31: by the nonce policy */
            if (!dl_conclude(loop, a))
                return DL_ATTEMPTS_EXCEEDED;
        }
    }
    return DL_OK;
}
