/* Stage 1: draw y, or the part of it that the nonce policy gives up. */
#include "scheme/sample.h"
#include "sign/attempt.h"

static void draw(dl_loop *loop, dl_poly *y, const dl_signing *signing, unsigned nonce,
                 uint32_t *blocks)
{
    if (dl_masks_stay_packed(loop))
        *blocks += dl_sponges_squeeze_into(loop->sponges, y, signing->mask_seed, nonce,
                                           32 * loop->p->z_bits);
    else
        dl_sample_mask(loop->sponges, y, loop->p, signing->mask_seed, nonce,
                       loop->strategy->edge_weights, blocks);
}

static uint32_t *stream_blocks(const dl_loop *loop, dl_attempt *attempt)
{
    return loop->p->aes ? &attempt->counts.aes_blocks : &attempt->counts.keccak;
}

/* Every policy takes its nonces in order. */
static void assign_nonces(dl_attempt *attempt)
{
    dl_signing *signing = attempt->signing;
    attempt->redrawn = attempt->counts.mask_polynomials = signing->redraw;
    attempt->counts.redrawn[signing->redraw - 1] = 1;
    for (unsigned j = 0; j < signing->redraw; j++)
        attempt->nonce[j] = (uint16_t)signing->next_nonce++;
}

void dl_draw_ahead(dl_loop *loop, unsigned most)
{
    dl_lookahead *ahead = &loop->ahead;
    most = DL_MIN(most, ahead->size);
    while (ahead->drawn - ahead->oldest < most && dl_sponges_have_room(loop->sponges)) {
        const unsigned slot = ahead->drawn % ahead->size;
        ahead->blocks[slot] = 0;
        draw(loop, &ahead->y[slot], loop->lanes->signing, ahead->drawn++, &ahead->blocks[slot]);
    }
}

unsigned dl_attempts_at_hand(const dl_loop *loop, unsigned most)
{
    if (!loop->ahead.size)
        return most;
    const unsigned started = loop->ahead.drawn - loop->lanes->signing->next_nonce;
    const unsigned masks = started ? started : loop->kernels->lanes;
    return masks < loop->p->l ? 1 : DL_MIN(most, masks / loop->p->l);
}

/* Waits for `count` masks from that slot on, which do not wrap around the ring. */
static void await(dl_loop *loop, unsigned end, unsigned slot, unsigned count, unsigned most)
{
    while (loop->ahead.drawn < end ||
           dl_sponges_writing(loop->sponges, &loop->ahead.y[slot], count * sizeof(dl_poly))) {
        dl_draw_ahead(loop, most);
        dl_sponges_advance(loop->sponges);
    }
}

/* A fresh mask lies in the ring in one piece, and stays there. */
static void take_from_ring(dl_loop *loop, dl_attempt *attempt, unsigned most)
{
    dl_lookahead *ahead = &loop->ahead;
    const int fresh = loop->strategy->nonce == DL_NONCE_FRESH;
    const unsigned piece = fresh ? attempt->redrawn : 1;
    for (unsigned j = 0; j < attempt->redrawn; j += piece) {
        const unsigned nonce = attempt->signing->next_nonce - attempt->redrawn + j;
        const unsigned slot = nonce % ahead->size;
        await(loop, nonce + piece, slot, piece, most);
        for (unsigned n = 0; n < piece; n++)
            *stream_blocks(loop, attempt) += ahead->blocks[slot + n];
        if (fresh)
            attempt->y = &ahead->y[slot];
        else
            attempt->y[j] = ahead->y[slot];
    }
}

void dl_stage_mask(dl_loop *loop, dl_attempt *lanes, unsigned count)
{
    /* Masks that are not yet needed leave a lane for each challenge. */
    const unsigned most = count * lanes->signing->redraw + loop->kernels->lanes - count;
    loop->ahead.oldest = lanes->signing->next_nonce;
    for (dl_attempt *attempt = lanes; attempt < lanes + count; attempt++) {
        assign_nonces(attempt);
        if (loop->ahead.size)
            take_from_ring(loop, attempt, most);
        else
            for (unsigned j = 0; j < attempt->redrawn; j++)
                draw(loop, &attempt->y[j], attempt->signing, attempt->nonce[j],
                     stream_blocks(loop, attempt));
    }
    if (!loop->ahead.size)
        dl_sponges_drain(loop->sponges);
}
