/* A long SHAKE256 that starts before all of its input exists, in a lane beside other jobs. */
#ifndef DL_CHAIN_H
#define DL_CHAIN_H

#include "hash/sponges.h"

/* Begins as zeros, but for `data`. */
typedef struct {
    const uint8_t *data;
    size_t absorbed;
    uint64_t state[25];
} dl_chain;

/* Starts on the whole blocks among the first `ready` bytes, unless it is still running. */
static inline void dl_chain_extend(dl_sponges *sponges, dl_chain *chain, size_t ready)
{
    const size_t bytes = (ready - chain->absorbed) / DL_SHAKE256 * DL_SHAKE256;
    if (!bytes || dl_sponges_writing(sponges, chain, sizeof *chain))
        return;
    dl_job *job = dl_sponges_open(sponges);
    job->output = chain;
    dl_job_start(job, DL_SHAKE256, 0, NULL);
    dl_job_carry(job, chain->state);
    dl_job_absorb(job, chain->data + chain->absorbed, bytes);
    chain->absorbed += bytes;
}

/* Gives a started job the sponge so far, and the rest of `total` bytes. Drain before opening it. */
static inline void dl_chain_finish(dl_job *job, dl_chain *chain, size_t total)
{
    dl_job_carry(job, chain->state);
    dl_job_absorb(job, chain->data + chain->absorbed, total - chain->absorbed);
}

#endif
