/* Distributions of the mask y. */
#ifndef DL_MASKS_H
#define DL_MASKS_H

#include "hash/sponges.h"

typedef struct {
    /* Makes a polynomial from its stream. See scheme/sample.h. */
    dl_consumer *take;
    unsigned spare_groups; /* of eight fields, that it reads besides its 256 candidates */
    /* The tag is hashed into the mask seed, as a policy's is. `bind` then chains the distribution's
     * settings onto that. */
    uint8_t tag;
    void (*bind)(uint8_t binding[32], const dl_strategy *strategy, const dl_params *p,
                 dl_sponges *sponges);
    dl_kind kind;
} dl_mask;

extern const dl_mask dl_uniform_mask;

const dl_mask *dl_mask_of(const dl_strategy *strategy);

/* FIPS 204, Algorithm 34, for one polynomial, which is there once the sponges are drained. It adds
 * to `blocks` as a job does. */
void dl_sample_mask(dl_sponges *sponges, dl_poly *out, const dl_params *p,
                    const dl_strategy *strategy, const uint8_t *seed, unsigned nonce,
                    uint32_t *blocks);

#endif
