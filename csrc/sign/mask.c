/* Stage 1: draw y, or the part of it that the nonce policy gives up. */
#include "scheme/sample.h"
#include "sign/attempt.h"

/* Sprenkels and Westerbaan, Algorithms 2 and 3. A polynomial that has been through a z verdict is
 * biased by it, and must go. So with z first, prefix resampling gives up everything when r0
 * fails, and tail reuse, which does not, is the known-biased control. By the ct0 and hint checks,
 * all of y has passed z. */
unsigned dl_redraw_after(const dl_strategy *strategy, unsigned l, dl_outcome outcome,
                         unsigned failed_polynomial)
{
    if (strategy->nonce == DL_NONCE_PREFIX && outcome == DL_REJECT_Z)
        return failed_polynomial + 1;
    const int keeps_tail = strategy->nonce == DL_NONCE_TAIL ||
                           (strategy->nonce == DL_NONCE_PREFIX && strategy->order == DL_ORDER_R0);
    return keeps_tail && outcome == DL_REJECT_R0 ? 1 : l;
}

static void draw(dl_loop *loop, dl_poly *y, const dl_signing *signing, unsigned nonce,
                 uint32_t *blocks)
{
    dl_sample_mask(loop->sponges, y, loop->p, signing->mask_seed, nonce,
                   loop->strategy->edge_weights, blocks);
}

void dl_stage_mask(dl_loop *loop, dl_attempt *lanes, unsigned count)
{
    dl_lookahead *ahead = &loop->ahead;
    unsigned jobs = 0;
    for (dl_attempt *attempt = lanes; attempt < lanes + count; attempt++) {
        dl_signing *signing = attempt->signing;
        dl_counts *counts = &attempt->counts;
        uint32_t *blocks = loop->p->aes ? &counts->aes_blocks : &counts->keccak;
        attempt->redrawn = counts->mask_polynomials = signing->redraw;
        counts->redrawn[signing->redraw - 1] = 1;
        for (unsigned j = 0; j < signing->redraw; j++) {
            attempt->nonce[j] = (uint16_t)signing->next_nonce++;
            if (ahead->next < ahead->count) {
                memcpy(&attempt->y[j], &ahead->y[ahead->next], sizeof(dl_poly));
                *blocks += ahead->blocks[ahead->next++];
            } else {
                draw(loop, &attempt->y[j], signing, attempt->nonce[j], blocks);
                jobs++;
            }
        }
    }
    /* Every policy takes its nonces in order, so the next ones are known. */
    if (ahead->y && jobs)
        for (ahead->next = ahead->count = 0; jobs++ % loop->kernels->lanes; ahead->count++) {
            ahead->blocks[ahead->count] = 0;
            draw(loop, &ahead->y[ahead->count], lanes->signing,
                 lanes->signing->next_nonce + ahead->count, &ahead->blocks[ahead->count]);
        }
    dl_sponges_drain(loop->sponges);
}
