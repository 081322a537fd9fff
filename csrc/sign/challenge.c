/* Steps 15 and 16: c from mu and w1. */
#include "scheme/encoding.h"
#include "scheme/generations.h"
#include "scheme/sample.h"
#include "sign/attempt.h"

static void take_c_tilde(dl_job *job, const uint8_t *bytes, unsigned count)
{
    (void)count;
    dl_attempt *attempt = job->output;
    const dl_params *p = attempt->signer->p;
    memcpy(attempt->c_tilde, bytes, p->c_tilde_bytes);
    DL_DECLASSIFY(attempt->c_tilde, p->c_tilde_bytes, DL_PUBLIC_CHALLENGE);
    dl_job_ball(job, &attempt->c, p);
    dl_job_absorb(job, attempt->c_tilde, dl_ball_seed_bytes(p));
}

void dl_make_challenges(dl_loop *loop)
{
    const dl_params *p = loop->p;
    DL_EACH_ATTEMPT (attempt, loop) {
        dl_job *job = dl_sponges_open(loop->sponges);
        job->blocks = &attempt->counts.keccak;
        if (p->generation == DL_ROUND2) {
            dl_job_ball(job, &attempt->c, p);
        } else {
            job->output = attempt;
            dl_job_start(job, DL_SHAKE256, p->c_tilde_bytes, take_c_tilde);
        }
        dl_job_absorb(job, attempt->signing->mu, p->mu_bytes);
        dl_job_absorb(job, attempt->w1, dl_w1_at(p, p->k));
    }
    while (dl_sponges_writing(loop->sponges, loop->lanes, loop->running * sizeof *loop->lanes)) {
        dl_draw_ahead(loop, loop->ahead.size);
        dl_sponges_advance(loop->sponges);
    }
}
