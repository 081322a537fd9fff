/* Offline/online signing (Ravi et al., Scenario 3): steps 11 to 13, done beforehand.
 *
 * An entry is y, then w0 and w1 row by row: as polynomials, or packed without loss. */
#include "scheme/encoding.h"
#include "sign/attempt.h"

/* w0 lies in [-gamma2, gamma2]. */
static unsigned w0_bits(const dl_params *p)
{
    return dl_bit_length(2 * (uint32_t)p->gamma2);
}

size_t dl_pool_entry_bytes(const dl_params *p, int packed)
{
    if (packed)
        return 32 * (p->l * p->z_bits + p->k * (w0_bits(p) + p->w1_bits));
    return (p->l + 2 * p->k) * sizeof(dl_poly);
}

typedef struct {
    const dl_kernels *kernels;
    uint8_t *at;
    int packed, storing;
} cursor;

static void transfer(cursor *c, dl_poly *a, unsigned bits, int32_t top)
{
    if (c->packed && c->storing)
        c->kernels->pack(c->at, a, bits, top);
    else if (c->packed)
        c->kernels->unpack(a, c->at, bits, top);
    else
        memcpy(c->storing ? (void *)c->at : a, c->storing ? (void *)a : c->at, sizeof *a);
    c->at += c->packed ? 32 * bits : sizeof *a;
}

/* Copies an attempt to the entry past the pool's last, or back from it. */
static uint8_t *transfer_entry(dl_pool *pool, dl_loop *loop, dl_attempt *attempt, int storing)
{
    const dl_params *p = loop->p;
    uint8_t *entry = pool->entries + pool->count * dl_pool_entry_bytes(p, pool->packed);
    cursor c = {loop->kernels, entry, pool->packed, storing};
    for (unsigned j = 0; j < p->l; j++)
        transfer(&c, &attempt->y[j], p->z_bits, p->mask_top);
    for (unsigned row = 0; row < p->k; row++) {
        uint8_t *w1 = attempt->w1 + dl_w1_at(p, row);
        transfer(&c, &attempt->w0[row], w0_bits(p), p->gamma2);
        if (storing)
            loop->kernels->unpack(loop->scratch, w1, p->w1_bits, 0);
        transfer(&c, loop->scratch, p->w1_bits, 0);
        if (!storing)
            loop->kernels->pack(w1, loop->scratch, p->w1_bits, 0);
    }
    return entry;
}

void dl_pool_fill(dl_pool *pool, size_t count, const dl_signer *signer, const uint8_t *seed,
                  void *workspace)
{
    const dl_params *p = signer->p;
    assert(signer->strategy.nonce == DL_NONCE_FRESH && count * p->l <= DL_MASK_NONCES);
    dl_loop loop = dl_loop_for(signer);
    loop.running = 1;
    dl_loop_lay_out(&loop, 1, 0, workspace);
    dl_sponges_init(loop.sponges, loop.kernels);

    dl_signing signing = {.redraw = p->l};
    memcpy(signing.mask_seed, seed, sizeof signing.mask_seed);
    loop.lanes->signer = signer;
    loop.lanes->signing = &signing;
    for (; count; count--, pool->count++) {
        dl_draw_masks(&loop);
        loop.steps->commit(&loop, loop.lanes);
        transfer_entry(pool, &loop, loop.lanes, 1);
    }
    dl_wipe(&signing, sizeof signing);
    dl_loop_wipe(&loop);
}

int dl_pool_take(dl_loop *loop)
{
    dl_pool *pool = loop->options.pool;
    if (!pool)
        return 0;
    if (pool->count == 0) {
        pool->misses++;
        return 0;
    }
    dl_enter(loop, DL_STAGE_MASK);
    pool->count--;
    dl_wipe(transfer_entry(pool, loop, loop->lanes, 0), dl_pool_entry_bytes(loop->p, pool->packed));
    loop->lanes->redrawn = 0;
    return 1;
}
