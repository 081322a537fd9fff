/* Where the generations differ in more than a length. params.c has the lengths. */
#ifndef DL_SCHEME_GENERATIONS_H
#define DL_SCHEME_GENERATIONS_H

#include "common.h"

/* Whether the mask seed is H(K, rnd, mu), with zeros for no rnd. Before the draft it is H(K, mu),
 * or rnd as it is. */
static inline int dl_hashes_rnd(const dl_params *p)
{
    return p->generation == DL_FIPS204 || p->generation == DL_IPD;
}

/* Whether s1 and s2 come from SHAKE128, and not from SHAKE256. */
static inline int dl_secrets_from_shake128(const dl_params *p)
{
    return p->generation == DL_ROUND2 || p->generation == DL_ROUND30;
}

/* How much of c_tilde SampleInBall takes. */
static inline unsigned dl_ball_seed_bytes(const dl_params *p)
{
    return p->generation == DL_IPD ? 32 : p->c_tilde_bytes;
}

#endif
