/* Step 11: draw y, or the part of it that the nonce policy gives up. */
#include "sign/attempt.h"

void dl_draw_sampled(dl_loop *loop, dl_poly *y, const uint8_t *seed, unsigned nonce,
                     uint32_t *blocks)
{
    dl_sample_mask(loop->sponges, y, loop->p, loop->strategy, seed, nonce, blocks);
}

void dl_draw_packed(dl_loop *loop, dl_poly *y, const uint8_t *seed, unsigned nonce,
                    uint32_t *blocks)
{
    *blocks += dl_sponges_squeeze_into(loop->sponges, y, seed, nonce, 32 * loop->p->z_bits);
}

static uint32_t *stream_blocks(const dl_loop *loop, dl_attempt *attempt)
{
    return loop->p->aes ? &attempt->counts.aes_blocks : &attempt->counts.keccak;
}

/* Every policy takes its nonces in order. */
static void assign_nonces(dl_attempt *attempt)
{
    dl_signing *signing = attempt->signing;
    attempt->redrawn = signing->redraw;
    for (unsigned j = 0; j < signing->redraw; j++)
        attempt->nonce[j] = (uint16_t)signing->next_nonce++;
}

static void draw_now(dl_loop *loop)
{
    DL_EACH_ATTEMPT (a, loop) {
        assign_nonces(a);
        for (unsigned j = 0; j < a->redrawn; j++)
            loop->steps->draw(loop, &a->y[j], a->signing->mask_seed, a->nonce[j],
                              stream_blocks(loop, a));
    }
    dl_sponges_drain(loop->sponges);
}

/* ---- From the ring ---- */

void dl_draw_ahead(dl_loop *loop, unsigned most)
{
    dl_lookahead *ahead = &loop->ahead;
    most = DL_MIN(most, ahead->size);
    while (ahead->drawn - ahead->oldest < most && dl_sponges_have_room(loop->sponges)) {
        const unsigned slot = ahead->drawn % ahead->size;
        ahead->blocks[slot] = 0;
        loop->steps->draw(loop, &ahead->y[slot], loop->lanes->signing->mask_seed, ahead->drawn++,
                          &ahead->blocks[slot]);
    }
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

static void draw_from_ring(dl_loop *loop)
{
    /* Masks that are not yet needed leave a lane for each challenge. */
    const dl_signing *signing = loop->lanes->signing;
    const unsigned most = loop->running * signing->redraw + loop->kernels->lanes - loop->running;
    loop->ahead.oldest = signing->next_nonce;
    DL_EACH_ATTEMPT (a, loop) {
        assign_nonces(a);
        take_from_ring(loop, a, most);
    }
}

void dl_draw_masks(dl_loop *loop)
{
    (DL_MAX_LANES > 1 && loop->ahead.size ? draw_from_ring : draw_now)(loop);
}
