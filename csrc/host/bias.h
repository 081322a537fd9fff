/* Tallies the edge of z, where a biased signer shows. For throwaway keys only. */
#ifndef DL_HOST_BIAS_H
#define DL_HOST_BIAS_H

#include "dilithium_lab.h"

/* A coefficient of z has depth gamma1 - beta - 1 - |z| and push sign(z) (c s1). The table is
 * [3][l][depths]: by polynomial and depth, the number of coefficients, the sum of their pushes,
 * and the sum of the squares of those. Tables merge by addition. */
typedef struct {
    int64_t *table;
    unsigned depths;
    int64_t attempts;
} dl_bias_tally;

/* Signs message n, behind `prefix`, deterministically with signers[n], and adds it to the tally.
 * The signers share one configuration, and the messages lie end to end. */
dl_status dl_bias_add(dl_bias_tally *tally, const dl_signer *const *signers, const uint8_t *prefix,
                      size_t prefix_bytes, const uint8_t *messages, size_t message_bytes,
                      size_t count);

#endif
