/* Attempts as rows of arrays: how they are made. values.h says what follows from them. None of this
 * hides secrets or wipes them, as the caller gets every value anyway. */
#ifndef DL_HOST_STAGES_H
#define DL_HOST_STAGES_H

#include "host/host.h"

typedef struct {
    int32_t z, u, r0, ct0, hint_weight;
} dl_norms;

/* An attempt, but for its polynomials. A scheme may use only the start of each array. */
typedef struct {
    uint64_t c_signs; /* c, as in a dl_challenge */
    uint8_t c_positions[DL_MAX_TAU];
    uint8_t c_tilde[64]; /* in round 2, the encoding of c */
    uint8_t mu[64], seed[64];
    int32_t key, place; /* among the keys, and among the signatures of its call */
    int32_t attempt, outcome, failed_polynomial;
    int32_t nonces[DL_MAX_RANK];
    uint8_t fresh[DL_MAX_RANK]; /* the polynomials of y that are new */
    int32_t has_norms;
    dl_norms norms;
    /* Of its signature so far. */
    int32_t drawn[DL_MAX_RANK], next_nonce;
    int32_t overruled; /* whether a verdict was not the standard's; Python sets it */
    dl_counts counts;
} dl_facts;

/* Row n of every array belongs to attempt n. The keys are private keys of the config. */
typedef struct {
    const dl_config *config;
    const dl_key *const *keys;
    size_t count;
    dl_facts *facts;
    int32_t *y, *low; /* low = w0 - e, so that u = low - c s2 */
    int32_t *e;       /* the noise in w = A y + e, or NULL for none */
    uint8_t *w1;      /* packed */
} dl_record;

/* One for each signature. They are as dl_key_sign_many takes them, and so is `rnd`. */
typedef struct {
    size_t count;
    const int32_t *keys;
    const uint8_t *prefix, *data, *rnd;
    size_t prefix_bytes;
    const size_t *lengths;
} dl_messages;

/* ---- From the signing loop ---- */

/* Signs, and says how many attempts were `made`. As many as fit are kept, in the order in which the
 * lanes ended them; a streaming signer shows none. `signature` is NULL, or takes the first. With
 * that, or if the keys are not expanded, there must be only one key. */
dl_status dl_record_signing(const dl_record *record, size_t *made, uint8_t *signature,
                            const dl_messages *messages);

/* ---- For a loop that Python drives, with fresh masks and expanded keys ---- */

/* Steps 6 and 7: the facts, which were zero, from which each signature starts. */
dl_status dl_record_start(const dl_record *record, dl_facts *facts, const dl_messages *messages);

/* In place of step 11: takes the fresh polynomials of row n's y, and its noise unless that has no
 * bytes. Each is of int32_t or int64_t. Returns 0 if a value is not below q/2 in size. */
int dl_record_take_mask(const dl_record *record, size_t n, const void *y, size_t y_bytes,
                        const void *e, size_t e_bytes);

/* Steps 11 to 28. The fresh polynomials of y are drawn if `draws`, and else are there already. */
dl_status dl_record_attempt(const dl_record *record, int draws);

/* Step 31: starts the record's first `count` rows from the rejected ones `at`, which keep the
 * polynomials of y that are not marked in `fresh`. Only now is a rejection counted, as Python may
 * overrule it. */
void dl_record_carry(const dl_record *rejected, const int64_t *at, size_t count,
                     const dl_record *record, const uint8_t *fresh);

#endif
