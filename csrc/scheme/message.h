/* The message representative mu. */
#ifndef DL_MESSAGE_H
#define DL_MESSAGE_H

#include "hash/sponges.h"

/* mu is there once the sponges are drained. */
static inline void dl_hash_message(dl_sponges *sponges, uint8_t *mu, const dl_params *p,
                                   const uint8_t *tr, const dl_message *message)
{
    if (message->is_mu) {
        memcpy(mu, message->data, p->mu_bytes);
        return;
    }
    dl_job *job = dl_sponges_open(sponges);
    dl_job_digest(job, mu, p->mu_bytes);
    dl_job_absorb(job, tr, p->tr_bytes);
    dl_job_absorb(job, message->prefix, message->prefix_bytes);
    dl_job_absorb(job, message->data, message->data_bytes);
}

#endif
