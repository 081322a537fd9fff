/* One record for each nonce policy. The signers, the seeds, Python's names and labels, and the
 * model all read it, so a new policy is a function and a row here.
 *
 * A polynomial of y that has been through a z verdict is biased by it, and must go. By the ct0 and
 * hint checks, all of y has passed z. */
#include "sign/policy.h"

/* FIPS 204, Algorithm 7, step 31. */
static unsigned fresh(const dl_rejection *r)
{
    return r->l;
}

/* Sprenkels and Westerbaan, Algorithm 2. With z first it keeps polynomials that have passed z,
 * which makes it the known-biased control. */
static unsigned tail(const dl_rejection *r)
{
    return r->outcome == DL_REJECT_R0 ? 1 : r->l;
}

/* Their Algorithm 3: the z check stops at a polynomial, and has not looked at those after it. */
static unsigned prefix(const dl_rejection *r)
{
    if (r->outcome == DL_REJECT_Z)
        return r->failed_polynomial + 1;
    return r->z_first ? r->l : tail(r);
}

static const dl_policy policies[] = {
    [DL_NONCE_FRESH] = {"fresh", fresh, 0, DL_KIND_STANDARD, DL_KIND_STANDARD, 1},
    [DL_NONCE_TAIL] = {"tail", tail, 1, DL_KIND_BIASED, DL_KIND_COMPATIBLE, 1},
    [DL_NONCE_PREFIX] = {"prefix", prefix, 2, DL_KIND_COMPATIBLE, DL_KIND_COMPATIBLE, 0},
};

const dl_policy *dl_policy_at(unsigned nonce)
{
    return nonce < sizeof policies / sizeof *policies ? &policies[nonce] : NULL;
}
