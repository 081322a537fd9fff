/* Watches a batch of signatures for rare events. For test keys only: it branches on secrets. */
#ifndef DL_HOST_SEARCH_H
#define DL_HOST_SEARCH_H

#include "host.h"

/* An event on a bound counts only where it decides the attempt: every other check passes. */
typedef enum {
    DL_EVENT_Z_REJECT, /* these four follow dl_outcome */
    DL_EVENT_R0_REJECT,
    DL_EVENT_CT0_REJECT,
    DL_EVENT_H_REJECT,
    DL_EVENT_Z_EQ_BOUND,
    DL_EVENT_Z_BOUND_MINUS1,
    DL_EVENT_R0_EQ_BOUND,
    DL_EVENT_R0_BOUND_MINUS1,
    DL_EVENT_H_EQ_OMEGA, /* this and the rest need the hints */
    DL_EVENT_H_OMEGA_PLUS1,
    DL_EVENT_EMPTY_HINT_ROW,
    DL_EVENT_MAKEHINT_PLUS_GAMMA2,
    DL_EVENT_MAKEHINT_MINUS_GAMMA2_W1_ZERO,
    DL_EVENT_MAKEHINT_MINUS_GAMMA2_W1_NONZERO,
    DL_EVENTS
} dl_event;

/* What happened in one signature. */
typedef struct {
    uint32_t attempts;
    uint32_t rejected[DL_OUTCOMES - 1]; /* as in dl_counts */
    uint32_t at[DL_EVENTS];             /* the first attempt with the event, counted from 1; or 0 */
} dl_sighting;

/* Signs the decimal numerals first .. first + count - 1, each behind `prefix`, deterministically.
 * `key` has a signer, and was made from `private_key`. Bit e of `wanted` asks for dl_event e. */
dl_status dl_search(dl_sighting *sightings, uint64_t first, size_t count, uint32_t wanted,
                    const dl_key *key, const uint8_t *private_key, const uint8_t *prefix,
                    size_t prefix_bytes);

#endif
