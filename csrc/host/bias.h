/* Tallies the edge of z, where a biased signer shows. For throwaway keys only. */
#ifndef DL_HOST_BIAS_H
#define DL_HOST_BIAS_H

#include "dilithium_lab.h"

/* Adds an accepted attempt, whose request must have a signature, to `table`; ignores any other.
 *
 * A coefficient of z has depth gamma1 - beta - 1 - |z| and push sign(z) (c s1). The table is
 * [3][l][depths]: by polynomial and depth, the number of coefficients, the sum of their pushes,
 * and the sum of the squares of those. Tables merge by addition. */
void dl_bias_add(int64_t *table, unsigned depths, const dl_attempt *attempt);

#endif
