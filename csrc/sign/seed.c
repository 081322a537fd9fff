/* Steps 6 and 7: mu and the mask seed. */
#include "scheme/generations.h"
#include "scheme/message.h"
#include "sign/attempt.h"

void dl_hash_mask_seed(dl_loop *loop, uint8_t *seed, const uint8_t *mu, const dl_request *request)
{
    static const uint8_t zeros[32];
    const dl_params *p = loop->p;
    const dl_signer *signer = request->signer;
    const uint8_t *rnd = request->rnd ? request->rnd : dl_hashes_rnd(p) ? zeros : NULL;
    if (rnd && !dl_hashes_rnd(p) && !signer->binding_bytes) {
        memcpy(seed, rnd, p->rnd_bytes);
        return;
    }
    dl_job *job = dl_sponges_open(loop->sponges);
    dl_job_digest(job, seed, p->mu_bytes);
    dl_job_absorb(job, signer->key, sizeof signer->key);
    dl_job_absorb(job, rnd, rnd ? p->rnd_bytes : 0);
    dl_job_absorb(job, mu, p->mu_bytes);
    dl_job_absorb(job, signer->binding, signer->binding_bytes);
}

int dl_has_lane_for_seed(const dl_loop *loop)
{
    const unsigned l = loop->p->l, lanes = loop->kernels->lanes;
    const unsigned first_attempts = l < lanes ? lanes / l : 1;
    return (loop->p->k + first_attempts) * l % lanes != 0;
}

/* The two hashes take a lane in turn, and the first masks those that the last rows leave. The
 * streams start in waves, which costs less than refilling each lane as soon as it is free. */
void dl_seed_beside_matrix(dl_loop *loop, dl_signing *signing)
{
    dl_sponges *sponges = loop->sponges;
    const dl_request *request = signing->request;
    const dl_signer *signer = request->signer;
    dl_rows rows = dl_signer_rows(signer);
    dl_hash_message(sponges, signing->mu, loop->p, signer->tr, &request->message);
    dl_rows_start(&rows, sponges);
    while (dl_sponges_writing(sponges, signing->mu, sizeof signing->mu))
        dl_signer_advance(signer, &rows, sponges);
    dl_hash_mask_seed(loop, signing->mask_seed, signing->mu, request);

    while (rows.complete < loop->p->k || dl_sponges_writing(sponges, signing, sizeof *signing)) {
        if (!sponges->busy) {
            dl_rows_start(&rows, sponges);
            dl_draw_ahead(loop, loop->kernels->lanes);
        }
        dl_signer_advance(signer, &rows, sponges);
    }
}
