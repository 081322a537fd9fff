/* The portable kernels, for code that calls them without the table. kernels.h has the contracts. */
#ifndef DL_REF_H
#define DL_REF_H

#include "kernels/kernels.h"

/* plain.c compiles the arithmetic a second time, under other names. */
#ifdef DL_PLAIN
#define DL_REF(name) dl_plain_##name
/* Thinning is no part of the code that Ravi et al. unroll, so both builds share it. */
#define dl_plain_edge_cutoffs dl_ref_edge_cutoffs
#define dl_plain_thin dl_ref_thin
#else
#define DL_REF(name) dl_ref_##name
#endif

void dl_ref_keccak(uint64_t state[25]);
void dl_ref_keccak_lanes(uint64_t *state, unsigned busy);
void dl_ref_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                          unsigned padded);
void dl_ref_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words);
unsigned dl_ref_keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                  unsigned last, uint8_t *unused);
#define DL_ONE_LANE_ENTRIES                                                                        \
    .keccak_lanes = dl_ref_keccak_lanes, .keccak_absorb = dl_ref_keccak_absorb,                    \
    .keccak_extract = dl_ref_keccak_extract, .keccak_candidates = dl_ref_keccak_candidates

void dl_ref_aes_expand(dl_aes_key *key, const uint8_t bytes[32]);
void dl_ref_aes_ctr(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                    unsigned blocks);

#define DL_KERNEL(name) DL_REF(name)
#include "kernels/prototypes.h"
#undef DL_KERNEL

#endif
