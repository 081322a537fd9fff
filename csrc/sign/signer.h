/* A private key, expanded for one strategy. */
#ifndef DL_SIGNER_H
#define DL_SIGNER_H

#include "product/operand.h"
#include "scheme/sample.h"
#include "sign/steps.h"

/* Where s1 starts among a signer's `secrets`. -s2 starts at its s2_first. */
enum { DL_S1_FIRST };

struct dl_signer {
    const dl_params *p;
    const dl_kernels *kernels;
    dl_strategy strategy;
    dl_steps steps;
    uint8_t rho[32], key[32], tr[64];
    uint8_t binding[32]; /* hashed into the mask seed, unless binding_bytes is 0 */
    unsigned binding_bytes;
    uint8_t *matrix; /* row after row: dl_poly, DL_PACKED_BYTES each, or as prepare_row leaves it */
    dl_operand secrets; /* see dl_s2_first */
    unsigned s2_first;
    dl_operand t0;
};

/* All of dl_signer_expand but the matrix. It leaves the sponges drained. */
const dl_signer *dl_signer_begin(void *memory, const uint8_t *private_key, const dl_params *p,
                                 const dl_strategy *strategy, dl_sponges *sponges);

/* The matrix, unless it is packed. dl_signer_advance stands in for dl_rows_advance, and puts the
 * rows in their final form while they are in the cache. */
dl_rows dl_signer_rows(const dl_signer *s);
void dl_signer_advance(const dl_signer *s, dl_rows *rows, dl_sponges *sponges);

#endif
