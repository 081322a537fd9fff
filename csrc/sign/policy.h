/* Nonce policies: how much of the mask y an attempt takes over from the one before it. */
#ifndef DL_POLICY_H
#define DL_POLICY_H

#include "common.h"

typedef struct {
    unsigned l;
    int z_first; /* whether z is checked before r0 */
    dl_outcome outcome;
    unsigned failed_polynomial; /* the first that failed the z or r0 check */
} dl_rejection;

typedef struct {
    const char *name;
    /* How many polynomials at the head of y to draw again: from 1 to l. */
    unsigned (*redraw)(const dl_rejection *rejection);
    /* Hashed into the mask seed, with the order of the checks. Each policy has its own, for good:
     * another would change its signatures. Only the standard's is 0, and binds nothing. */
    uint8_t tag;
    uint8_t kind_if_z_first, kind_if_r0_first; /* dl_kind */
    uint8_t keeps_whole_tail; /* it only ever draws 1 or l, which spares cache=sum some memory */
} dl_policy;

/* The record for dl_strategy.nonce, or NULL if there is none. */
const dl_policy *dl_policy_at(unsigned nonce);

#endif
