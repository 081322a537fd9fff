/* A public key, expanded for one strategy. */
#ifndef DL_VERIFIER_H
#define DL_VERIFIER_H

#include "hash/sponges.h"
#include "product/operand.h"

struct dl_verifier {
    const dl_params *p;
    const dl_kernels *kernels;
    uint8_t tr[64];
    dl_first_layer short_layer; /* for t1 and 2^d c */
    /* With the NTT, t1 is one more column of A, and -2^d c one more row of z. */
    unsigned columns;
    dl_poly *matrix;
    dl_operand t1; /* for the other products */
};

/* All of dl_verifier_expand but the matrix. It leaves the job for tr in the sponges. */
dl_verifier *dl_verifier_begin(void *memory, const uint8_t *public_key, const dl_params *p,
                               const dl_strategy *strategy, dl_sponges *sponges);

#endif
