/* The stages of an attempt on arrays, for a loop that Python drives. Row n of every array belongs
 * to attempt n. They branch on secrets and wipe nothing, as the caller gets every value anyway. */
#ifndef DL_HOST_STAGES_H
#define DL_HOST_STAGES_H

#include "host/host.h"

/* The keys are private keys of one config, with signers. There is at least one row. */
typedef struct {
    size_t count;
    const uint64_t *keys; /* addresses of dl_key */
    uint8_t *mu;          /* 64 bytes each, of which a scheme may use fewer */
    int32_t *y, *w0;
    uint8_t *w1;        /* packed */
    uint8_t *c_tilde;   /* 64 bytes each; in round 2, the encoding of c */
    uint8_t *challenge; /* DL_CHALLENGE_BYTES each */
} dl_attempt_rows;

enum { DL_CHALLENGE_BYTES = 80 };

/* Steps 6 and 7: fills mu, and 64 bytes of mask seed for each row. The messages are as
 * dl_key_sign_many takes them. */
dl_status dl_rows_seed(const dl_attempt_rows *rows, uint8_t *mask_seeds, const uint8_t *prefix,
                       size_t prefix_bytes, const uint8_t *data, const size_t *lengths,
                       const uint8_t *rnd);

/* Steps 11 to 28, which fill the rest of the rows. Of the polynomials of y, those marked in `fresh`
 * count as new, and are drawn from their `nonces` unless `mask_seeds` is NULL. Each verdict is a
 * dl_outcome and then the polynomial that failed. */
dl_status dl_rows_attempt(const dl_attempt_rows *rows, const uint8_t *fresh,
                          const uint8_t *mask_seeds, const int32_t *nonces, int32_t *verdicts,
                          dl_counts *counts);

/* Whole values, even past a check that fails. `norms` has one for each row, or for the last two a
 * pair: those of u and r0, and that of c t0 with the weight of the hints. `ct0` may be NULL. */
void dl_rows_c(const dl_attempt_rows *rows, int32_t *c);
void dl_rows_z(const dl_attempt_rows *rows, int32_t *z, int32_t *norms);
void dl_rows_u(const dl_attempt_rows *rows, int32_t *u, int32_t *norms);
void dl_rows_hints(const dl_attempt_rows *rows, const int32_t *u, int32_t *ct0, uint8_t *hints,
                   int32_t *norms);

/* Step 33. Every z and every number of hints must fit its field. */
void dl_encode_signatures(const dl_config *config, size_t count, uint8_t *signatures,
                          const uint8_t *c_tilde, const int32_t *z, const uint8_t *hints);

/* Verifies each signature against its mu of mu_bytes, under the public dl_key at that address. */
dl_status dl_verify_each(const dl_config *config, size_t count, uint8_t *valid,
                         const uint64_t *keys, const uint8_t *signatures, const uint8_t *mu);

#endif
