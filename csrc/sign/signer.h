/* A private key, expanded for one strategy. */
#ifndef DL_SIGNER_H
#define DL_SIGNER_H

#include "product/operand.h"

struct dl_signer {
    const dl_params *p;
    const dl_kernels *kernels;
    dl_strategy strategy;
    uint8_t key[32], tr[64];
    uint8_t binding[32]; /* hashed into the mask seed, unless binding_bytes is 0 */
    unsigned binding_bytes;
    uint8_t *matrix;    /* row after row: dl_poly, or DL_PACKED_BYTES each */
    int split;          /* whether the matrix is in the form of the commit kernel */
    dl_operand secrets; /* s1; then from s2_first on -s2, so that both checks add */
    unsigned s2_first;
    dl_operand t0;
};

#endif
