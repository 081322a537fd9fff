/* Keeps algorithms apart. One message signed with the same mask under two algorithms gives the
 * key away, so whatever is not the standard is hashed into the seeds. */
#ifndef DL_BINDING_H
#define DL_BINDING_H

#include "common.h"

enum { DL_DESCRIPTION_BYTES = 32 };

/* Where a signer leaves the standard: the tags of its records in csrc/sign, or 0. */
typedef struct {
    uint8_t policy, order, mask;
} dl_departures;

/* Describes a custom parameter set, and the departures unless they are NULL. Returns
 * DL_DESCRIPTION_BYTES, or 0 if all of it is standard and nothing is to be bound. */
unsigned dl_describe(uint8_t out[DL_DESCRIPTION_BYTES], const dl_params *p,
                     const dl_departures *departures);

#endif
