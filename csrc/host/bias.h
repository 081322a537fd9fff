/* Collects the edges of z and of r0, where a biased signer shows. For throwaway keys only. */
#ifndef DL_HOST_BIAS_H
#define DL_HOST_BIAS_H

#include "dilithium_lab.h"

/* One coefficient of z = y + c s1, or of r0 = w0 - c s2, in an accepted attempt. */
typedef struct {
    int32_t polynomial; /* the l of z, and then the k of r0 */
    int32_t index, value;
    int32_t shift; /* what the secret added: c s1, or -c s2 */
    int8_t c[256];
} dl_edge_sample;

/* The coefficients that lie among the outermost `depths` values that their check allows. */
typedef struct {
    unsigned depths;
    dl_edge_sample *samples;
    size_t count, capacity;
    int64_t attempts;
} dl_edges;

/* Signs message n, behind `prefix`, deterministically with signers[n], whose encoded key is
 * private_keys[n], and adds its samples. The signers share one configuration, and the messages lie
 * end to end. */
dl_status dl_edges_add(dl_edges *edges, const dl_signer *const *signers,
                       const uint8_t *const *private_keys, const uint8_t *prefix,
                       size_t prefix_bytes, const uint8_t *messages, size_t message_bytes,
                       size_t count);

void dl_edges_free(dl_edges *edges);

#endif
