/* One record for each way to sample the mask. The second takes any weights that fall towards the
 * ends of the range, so a new shape of edge needs only a class in Python's strategies.py. */
#include "sign/masks.h"

#include "scheme/sample.h"

static void bind_nothing(uint8_t binding[32], const dl_strategy *strategy, const dl_params *p,
                         dl_sponges *sponges)
{
    (void)binding, (void)strategy, (void)p, (void)sponges;
}

static void bind_weights(uint8_t binding[32], const dl_strategy *strategy, const dl_params *p,
                         dl_sponges *sponges)
{
    for (int32_t j = 0; j <= p->beta;) {
        uint8_t bytes[96];
        unsigned count = 0;
        for (; count < sizeof bytes && j <= p->beta; j++)
            for (unsigned shift = 0; shift < 24; shift += 8)
                bytes[count++] = (uint8_t)(strategy->edge_weights[j] >> shift);
        dl_job *job = dl_sponges_open(sponges);
        dl_job_digest(job, binding, 32);
        dl_job_absorb(job, binding, 32);
        dl_job_absorb(job, bytes, count);
        dl_sponges_drain(sponges);
    }
    /* Signatures exist whose wide edge read its stream in another way. They share no mask. */
    if (dl_edge_is_wide(p, strategy->edge_weights)) {
        dl_job *job = dl_sponges_open(sponges);
        dl_job_digest(job, binding, 32);
        dl_job_absorb(job, binding, 32);
        dl_sponges_drain(sponges);
    }
}

const dl_mask dl_uniform_mask = {
    .take = dl_take_uniform_mask, .bind = bind_nothing, .kind = DL_KIND_STANDARD};

static const dl_mask thinned = {.take = dl_take_thinned_mask,
                                .spare_groups = 1,
                                .tag = 1,
                                .bind = bind_weights,
                                .kind = DL_KIND_BIASED};

const dl_mask *dl_mask_of(const dl_strategy *strategy)
{
    return strategy->edge_weights ? &thinned : &dl_uniform_mask;
}

void dl_sample_mask(dl_sponges *sponges, dl_poly *out, const dl_params *p,
                    const dl_strategy *strategy, const uint8_t *seed, unsigned nonce,
                    uint32_t *blocks)
{
    const dl_mask *mask = dl_mask_of(strategy);
    dl_job *job = dl_sponges_open(sponges);
    job->output = out;
    job->context = p;
    job->detail = strategy;
    job->blocks = blocks;
    dl_job_stream(sponges, job, (int)p->aes, DL_SHAKE256, seed, p->mu_bytes, nonce,
                  (DL_N / 8 + mask->spare_groups) * p->z_bits, mask->take);
}
