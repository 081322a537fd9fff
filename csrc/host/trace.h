/* Records the attempts of one signature, as the signing loop makes them. */
#ifndef DL_HOST_TRACE_H
#define DL_HOST_TRACE_H

#include "dilithium_lab.h"

typedef struct {
    dl_outcome outcome;
    uint32_t failed_polynomial, redrawn;
    uint16_t nonce[DL_MAX_RANK];
    uint8_t c_tilde[64]; /* in round 2, the encoding of c */
    dl_counts counts;
} dl_trace_attempt;

typedef struct {
    /* The caller's, with room for `capacity` attempts. Later ones are counted but not kept. */
    size_t capacity;
    dl_trace_attempt *attempts;
    int32_t *polynomials; /* for each attempt: y, w0, w1, c */

    size_t count;
    uint8_t mu[64], mask_seed[64];
} dl_trace;

/* Options for dl_sign, with one request, that fill `trace`. */
dl_sign_options dl_trace_options(dl_trace *trace);

/* What key generation hashes after the seed and the ranks. Returns its length: 0 unless the
 * parameters are custom. */
unsigned dl_trace_binding(uint8_t out[32], const dl_params *params);

#endif
