/* The memory of the signing loop. */
#include "scheme/encoding.h"
#include "sign/attempt.h"

size_t dl_loop_lay_out(dl_loop *loop, unsigned lanes, int look_ahead, void *workspace)
{
    const dl_params *p = loop->p;
    const dl_strategy *strategy = loop->strategy;
    const int reuse = strategy->nonce != DL_NONCE_FRESH;
    const int all_products = strategy->cache == DL_CACHE_PRODUCTS;
    dl_arena arena = {workspace, 0};

    loop->lanes = dl_take(&arena, lanes * sizeof *loop->lanes);
    loop->ahead = (dl_lookahead){0};
    if (look_ahead) {
        /* The attempts in hand, and two more or enough to fill the Keccak lanes. With only one
         * more, lanes would wait for its last polynomials. */
        const unsigned filling = (loop->kernels->lanes + p->l - 1) / p->l;
        loop->ahead.size = p->l * (lanes + (filling > 2 ? filling : 2));
    }
    loop->ahead.y = dl_take_polys(&arena, loop->ahead.size);
    loop->ahead.blocks = dl_take(&arena, loop->ahead.size * sizeof *loop->ahead.blocks);
    loop->row = dl_take_polys(&arena, strategy->packed ? p->l : 0);
    loop->z = dl_take_polys(&arena, p->l);
    loop->u = dl_take_polys(&arena, p->k);
    loop->scratch = dl_take_polys(&arena, 1 + (dl_exits_early(strategy) ? 1 : p->k));
    loop->hints = dl_take(&arena, 32 * p->k);
    loop->multiplier = dl_take(&arena, sizeof *loop->multiplier);

    for (unsigned n = 0; n < lanes; n++) {
        dl_attempt lane = {0};
        lane.y = dl_take_polys(&arena, look_ahead && !reuse ? 0 : p->l);
        lane.w0 = dl_take_polys(&arena, p->k);
        lane.w1 = dl_take(&arena, dl_w1_at(p, p->k));
        lane.cache = dl_take_polys(&arena, !reuse ? 0 : all_products ? p->k * p->l : p->k);
        /* A new prefix changes the tail's sum, which then needs the rest of y again. Otherwise
         * NTT(y) is dead after the commitment, and z is not yet alive. */
        const int keeps_y_hat = !dl_policy_at(strategy->nonce)->keeps_whole_tail && !all_products;
        lane.y_hat = keeps_y_hat ? dl_take_polys(&arena, p->l) : loop->z;
        if (workspace)
            loop->lanes[n] = lane;
    }
    loop->sponges = dl_take(&arena, sizeof *loop->sponges);
    return arena.used;
}

/* The lanes come first, and the sponges last. */
void dl_loop_wipe(dl_loop *loop)
{
    dl_wipe(&loop->hint_weight, sizeof loop->hint_weight);
    dl_sponges_wipe(loop->sponges);
    dl_wipe(loop->lanes, (size_t)((uint8_t *)loop->sponges - (uint8_t *)loop->lanes));
}
