/* MemorySanitizer does not follow carries: a sum is marked only in the bits that were marked in its
 * terms. So a secret of 3 or 18 bits would have a public sign, and its mark would be gone after one
 * Montgomery reduction. The kernels that make narrow values are therefore wrapped, to mark every
 * bit of a coefficient that has any marked, and the checks assert that the mark arrives. */
#ifndef DL_TEST_CARRIES_H
#define DL_TEST_CARRIES_H

#include "dilithium_lab.h"

/* Valid until the next call. */
const dl_kernels *with_carries(const dl_kernels *kernels);

/* Norm checks so far, of polynomials whose signs were marked and of others. */
extern unsigned secret_norm_checks, public_norm_checks;

#endif
