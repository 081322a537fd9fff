/* Starting numpy's generators for a variant's masks. numpy itself takes half as long for one as
 * the core takes for a signature. Its streams are stable, and a test compares the two. */
#ifndef DL_HOST_GENERATORS_H
#define DL_HOST_GENERATORS_H

#include "dilithium_lab.h"

/* For each mask seed of 16 words, the four with which numpy's SeedSequence starts a PCG64. */
void dl_generator_states(size_t count, uint64_t *states, const uint8_t *seeds);

#endif
