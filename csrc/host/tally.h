/* Signs numbered messages and adds up their counters. Every table merges by addition. */
#ifndef DL_HOST_TALLY_H
#define DL_HOST_TALLY_H

#include "host/host.h"

/* Message i is this many fixed bytes, then i in 8 bytes, least significant first; unless the
 * tally has messages of its own. */
enum { DL_TALLY_STEM_BYTES = 24 };

/* The messages first, first + keys, ... of one key. There are `count` of them. */
typedef struct {
    const dl_key *key;
    uint64_t first, count;
} dl_tally_series;

/* Signature i is under key i mod keys. Its group is that key's number modulo `groups`, or, if
 * there is one key, i mod groups. A row is the number of signatures, then sums of dl_counts. */
typedef struct {
    uint8_t stem[DL_TALLY_STEM_BYTES];
    const uint8_t *messages; /* NULL, or message i lies from offsets[i] up to offsets[i + 1] */
    const uint64_t *offsets;
    uint64_t keys, groups;
    int throwaway;     /* the keys are no secret, so screening.h may do the work */
    size_t short_bins; /* short_runs[g][n]: signatures of group g that took n + 1 attempts */
    int64_t *by_group; /* [groups] rows */
    int64_t *by_key;   /* [keys][2]: signatures and attempts */
    int64_t *short_runs;
    int64_t *runs; /* [DL_MASK_NONCES], likewise, for all groups together */
} dl_tally;

/* Signs deterministically, with an empty context. The keys are private keys of `config`. */
dl_status dl_tally_add(dl_tally *tally, const dl_config *config, const dl_tally_series *series,
                       size_t count);

/* Adds signatures that were made elsewhere. */
void dl_tally_record(dl_tally *tally, const uint64_t *indices, const dl_counts *counts,
                     size_t count);

#endif
