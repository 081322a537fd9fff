/* Keeps algorithms apart. One message signed with the same mask under two algorithms gives the
 * key away, so whatever is not the standard is hashed into the seeds. */
#ifndef DL_BINDING_H
#define DL_BINDING_H

#include "common.h"

enum { DL_DESCRIPTION_BYTES = 32 };

/* Describes a custom parameter set, and the nonce policy if `strategy` is not NULL. Returns
 * DL_DESCRIPTION_BYTES, or 0 if all of it is standard and nothing is to be bound. Edge weights are
 * only flagged here; the signer hashes them in. */
unsigned dl_describe(uint8_t out[DL_DESCRIPTION_BYTES], const dl_params *p,
                     const dl_strategy *strategy);

#endif
