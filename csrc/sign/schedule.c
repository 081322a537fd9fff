/* Which attempts share the lanes. They hold
 *   - one attempt, under the sequential schedule;
 *   - consecutive attempts of one signature, of which the first to pass wins; or
 *   - attempts of different signatures, where a finished lane takes the next request. */
#include "scheme/message.h"
#include "sign/attempt.h"

/* Requests wait here with their seeds, which are hashed a full set of lanes at a time. */
struct dl_queue {
    const dl_request *requests;
    size_t count, started;
    struct {
        uint8_t mu[64], mask_seed[64];
    } seeds[DL_MAX_LANES];
    dl_signing signings[DL_MAX_LANES];
};

/* ---- How many lanes ---- */

/* More attempts at a time hash more challenges for the price of one, but more of them are in vain.
 * A SHAKE mask takes about three times the permutations of its challenge, and runs beside the one
 * before, so a quarter of the lanes fills them all. */
static unsigned consecutive_attempts(const dl_params *p, const dl_kernels *kernels)
{
    return p->aes ? DL_MIN(kernels->lanes, 3) : (kernels->lanes + 3) / 4;
}

static unsigned lane_count(const dl_loop *loop, size_t requests)
{
    const dl_strategy *strategy = loop->strategy;
    if (requests > 1)
        return (unsigned)DL_MIN(requests, loop->kernels->lanes);
    /* Under nonce reuse an attempt depends on the verdict before it, and one from a pool is too
     * dear to spend on a guess. */
    const int side_by_side = strategy->schedule == DL_SCHEDULE_LANES &&
                             strategy->nonce == DL_NONCE_FRESH && !loop->options.pool;
    return side_by_side ? consecutive_attempts(loop->p, loop->kernels) : 1;
}

static int looks_ahead(const dl_loop *loop, size_t requests)
{
    return requests == 1 && loop->strategy->schedule == DL_SCHEDULE_LANES && !loop->p->aes &&
           !loop->options.pool && dl_has_lanes(loop->kernels);
}

/* With a ring, the lanes whose masks have been started, or at first those that one set of Keccak
 * lanes draws. Waiting for more would cost more than another round. */
static unsigned attempts_at_hand(const dl_loop *loop)
{
    if (!loop->ahead.size || !loop->open)
        return loop->open;
    const unsigned started = loop->ahead.drawn - loop->lanes->signing->next_nonce;
    const unsigned masks = started ? started : loop->kernels->lanes;
    return masks < loop->p->l ? 1 : DL_MIN(loop->open, masks / loop->p->l);
}

/* ---- From round to round ---- */

static void take_request(dl_loop *loop, dl_signing *signing)
{
    const dl_request *request = &loop->queue->requests[loop->queue->started++];
    const int watched = request->counts || loop->options.observer;
    *signing = (dl_signing){.request = request,
                            .order = watched ? loop->steps->order : loop->steps->unwatched_order,
                            .redraw = loop->p->l};
}

static void start_next(dl_loop *loop, dl_signing *signing)
{
    dl_queue *q = loop->queue;
    const dl_request *request = &q->requests[q->started];
    const size_t lanes = loop->kernels->lanes, place = q->started % lanes;
    if (place == 0) {
        const size_t count = DL_MIN(lanes, q->count - q->started);
        for (size_t n = 0; n < count; n++)
            dl_hash_message(loop->sponges, q->seeds[n].mu, loop->p, request[n].signer->tr,
                            &request[n].message);
        dl_sponges_drain(loop->sponges);
        for (size_t n = 0; n < count; n++)
            dl_hash_mask_seed(loop, q->seeds[n].mask_seed, q->seeds[n].mu, &request[n]);
        dl_sponges_drain(loop->sponges);
    }
    take_request(loop, signing);
    memcpy(signing->mu, q->seeds[place].mu, loop->p->mu_bytes);
    memcpy(signing->mask_seed, q->seeds[place].mask_seed, loop->p->mu_bytes);
}

/* Gives each finished lane the next request, or closes it. */
int dl_schedule_attempts(dl_loop *loop)
{
    dl_enter(loop, DL_STAGE_SEED);
    for (dl_attempt *lane = loop->lanes; lane < loop->lanes + loop->open;) {
        if (!lane->signing->request && loop->queue->started < loop->queue->count)
            start_next(loop, lane->signing);
        if (lane->signing->request) {
            lane->signer = lane->signing->request->signer;
            lane->counts = (dl_counts){0};
            lane++;
        } else {
            *lane = loop->lanes[--loop->open];
        }
    }
    loop->running = attempts_at_hand(loop);
    return loop->running != 0;
}

int dl_conclude(dl_loop *loop, dl_attempt *attempt)
{
    dl_signing *signing = attempt->signing;
    const dl_request *request = signing->request;
    dl_count_attempt(loop, attempt);
    if (loop->options.observer)
        loop->options.observer(loop->options.context, (size_t)(request - loop->queue->requests),
                               attempt);
    if (attempt->outcome != DL_ACCEPT)
        return signing->counts.attempts < loop->strategy->max_attempts;
    if (request->counts)
        *request->counts = signing->counts;
    signing->request = NULL;
    return 1;
}

/* ---- The calls ---- */

size_t dl_sign_workspace_bytes(const dl_params *params, const dl_strategy *strategy,
                               const dl_kernels *kernels, size_t count)
{
    dl_loop loop = {.p = params, .kernels = kernels, .strategy = strategy};
    return dl_loop_lay_out(&loop, lane_count(&loop, count), looks_ahead(&loop, count), NULL);
}

static void open_lanes(dl_loop *loop, dl_queue *q, const dl_request *requests, size_t count,
                       void *workspace)
{
    loop->queue = q;
    loop->open = lane_count(loop, count);
    dl_loop_lay_out(loop, loop->open, looks_ahead(loop, count), workspace);
    dl_sponges_init(loop->sponges, loop->kernels);
    q->requests = requests, q->count = count, q->started = 0;
    for (unsigned n = 0; n < loop->open; n++) {
        q->signings[n].request = NULL;
        loop->lanes[n].signing = &q->signings[count > 1 ? n : 0];
    }
}

static dl_status run_and_wipe(dl_loop *loop)
{
    const dl_status status = dl_run_attempts(loop);
    dl_queue *q = loop->queue;
    const size_t used = DL_MIN(q->count, DL_MAX_LANES);
    dl_wipe(q->seeds, used * sizeof *q->seeds);
    dl_wipe(q->signings, used * sizeof *q->signings);
    dl_loop_wipe(loop);
    return status;
}

dl_status dl_sign_in(dl_loop *loop, const dl_request *requests, size_t count, void *workspace)
{
    dl_queue q;
    open_lanes(loop, &q, requests, count, workspace);
    return run_and_wipe(loop);
}

dl_status dl_sign(const dl_request *requests, size_t count, const dl_sign_options *options,
                  void *workspace)
{
    if (count == 0)
        return DL_OK;
    dl_loop loop = dl_loop_for(requests->signer);
    if (options)
        loop.options = *options;
    assert(!loop.options.pool || (count == 1 && requests->rnd));
    return dl_sign_in(&loop, requests, count, workspace);
}

dl_status dl_expand_and_sign(void *memory, const uint8_t *private_key, const dl_params *params,
                             const dl_strategy *strategy, const dl_kernels *kernels,
                             dl_request *request, const dl_sign_options *options, void *workspace)
{
    dl_loop loop = {.p = params, .kernels = kernels, .strategy = strategy};
    if (options)
        loop.options = *options;
    if (!looks_ahead(&loop, 1) || strategy->packed || !dl_has_lane_for_seed(&loop)) {
        request->signer = dl_signer_expand(memory, private_key, params, strategy, kernels);
        return dl_sign(request, 1, options, workspace);
    }
    dl_queue q;
    open_lanes(&loop, &q, request, 1, workspace);
    request->signer = dl_signer_begin(memory, private_key, params, strategy, loop.sponges);
    loop.strategy = &request->signer->strategy;
    loop.steps = &request->signer->steps;
    take_request(&loop, q.signings);
    dl_seed_beside_matrix(&loop, q.signings);
    return run_and_wipe(&loop);
}
