/* The one signing loop (FIPS 204, Algorithm 7). Its lanes hold
 *   - one attempt, under the sequential schedule;
 *   - consecutive attempts of one signature, of which the first to pass wins; or
 *   - attempts of different signatures, where a finished lane takes the next request. */
#include "scheme/message.h"
#include "sign/attempt.h"

/* Requests wait here with their seeds, which are hashed a full set of lanes at a time. */
typedef struct {
    const dl_request *requests;
    size_t count, started;
    struct {
        uint8_t mu[64], mask_seed[64];
    } seeds[DL_MAX_LANES];
    dl_signing signings[DL_MAX_LANES];
} queue;

/* More attempts at a time hash more challenges for the price of one, but more of them are in vain.
 * A SHAKE mask takes about three times the permutations of its challenge, and runs beside the one
 * before, so a quarter of the lanes fills them all. */
static unsigned consecutive_attempts(const dl_params *p, const dl_kernels *kernels)
{
    return p->aes ? DL_MIN(kernels->lanes, 3) : (kernels->lanes + 3) / 4;
}

static unsigned lane_count(const dl_loop *loop, size_t count)
{
    const dl_strategy *strategy = loop->strategy;
    if (count > 1)
        return (unsigned)DL_MIN(count, loop->kernels->lanes);
    /* Under nonce reuse an attempt depends on the verdict before it. */
    const int side_by_side =
        strategy->schedule == DL_SCHEDULE_LANES && strategy->nonce == DL_NONCE_FRESH;
    return side_by_side ? consecutive_attempts(loop->p, loop->kernels) : 1;
}

static int looks_ahead(const dl_loop *loop, size_t count)
{
    return count == 1 && loop->strategy->schedule == DL_SCHEDULE_LANES && !loop->p->aes &&
           loop->kernels->lanes > 1;
}

size_t dl_sign_workspace_bytes(const dl_params *params, const dl_strategy *strategy,
                               const dl_kernels *kernels, size_t count)
{
    dl_loop loop = {.p = params, .kernels = kernels, .strategy = strategy};
    return dl_loop_lay_out(&loop, lane_count(&loop, count), looks_ahead(&loop, count), NULL);
}

static void start_next(dl_loop *loop, queue *q, dl_signing *signing)
{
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
    *signing = (dl_signing){.request = request, .redraw = loop->p->l};
    memcpy(signing->mu, q->seeds[place].mu, loop->p->mu_bytes);
    memcpy(signing->mask_seed, q->seeds[place].mask_seed, loop->p->mu_bytes);
    q->started++;
}

/* Gives each finished lane the next request, or closes it. Returns the lanes still open. */
static unsigned refill(dl_loop *loop, queue *q, unsigned open)
{
    for (unsigned n = 0; n < open;) {
        dl_attempt *lane = &loop->lanes[n];
        if (!lane->signing->request && q->started < q->count)
            start_next(loop, q, lane->signing);
        if (lane->signing->request) {
            lane->signer = lane->signing->request->signer;
            lane->counts = (dl_counts){.attempts = 1};
            n++;
        } else {
            *lane = loop->lanes[--open];
        }
    }
    return open;
}

static void add_counts(dl_counts *total, const dl_counts *part)
{
    uint32_t a[sizeof *total / 4], b[sizeof *part / 4];
    memcpy(a, total, sizeof a);
    memcpy(b, part, sizeof b);
    for (unsigned n = 0; n < sizeof a / sizeof *a; n++)
        a[n] += b[n];
    memcpy(total, a, sizeof a);
}

/* Runs the checks of an attempt that its signature has reached, and acts on the verdict. */
static dl_status conclude(dl_loop *loop, const queue *q, dl_attempt *attempt,
                          const dl_sign_options *options)
{
    dl_signing *signing = attempt->signing;
    const dl_request *request = signing->request;
    loop->watched = request->counts || options->observer;
    dl_stage_respond(loop, attempt, request->signature);
    if (attempt->outcome != DL_ACCEPT)
        attempt->counts.rejected[attempt->outcome - DL_REJECT_Z] = 1;
    add_counts(&signing->counts, &attempt->counts);
    if (options->observer)
        options->observer(options->context, (size_t)(request - q->requests), attempt);

    if (attempt->outcome == DL_ACCEPT) {
        if (request->counts)
            *request->counts = signing->counts;
        signing->request = NULL;
        return DL_OK;
    }
    signing->redraw =
        dl_redraw_after(loop->strategy, loop->p->l, attempt->outcome, attempt->failed_polynomial);
    return signing->counts.attempts < loop->strategy->max_attempts ? DL_OK : DL_ATTEMPTS_EXCEEDED;
}

static void enter(const dl_sign_options *options, dl_stage stage)
{
    if (options->entering)
        options->entering(options->context, stage);
}

static dl_status run(dl_loop *loop, queue *q, unsigned open, const dl_sign_options *options)
{
    for (;;) {
        enter(options, DL_STAGE_SEED);
        if (!(open = refill(loop, q, open)))
            return DL_OK;
        const unsigned count = dl_attempts_at_hand(loop, open);
        enter(options, DL_STAGE_MASK);
        if (!options->pool || !dl_pool_take(options->pool, loop, loop->lanes)) {
            dl_stage_mask(loop, loop->lanes, count);
            enter(options, DL_STAGE_COMMIT);
            for (unsigned n = 0; n < count; n++)
                dl_stage_commit(loop, &loop->lanes[n]);
        }
        enter(options, DL_STAGE_CHALLENGE);
        dl_stage_challenge(loop, loop->lanes, count);
        enter(options, DL_STAGE_RESPOND);
        for (dl_attempt *lane = loop->lanes; lane < loop->lanes + count; lane++)
            if (lane->signing->request && conclude(loop, q, lane, options) != DL_OK)
                return DL_ATTEMPTS_EXCEEDED;
    }
}

static const dl_sign_options no_options;

/* Lays out the workspace. Returns the lanes. */
static unsigned prepare(dl_loop *loop, queue *q, const dl_request *requests, size_t count,
                        const dl_sign_options *options, void *workspace)
{
    /* A precomputed attempt is too dear to spend on a guess. */
    const unsigned lanes = options->pool ? 1 : lane_count(loop, count);
    dl_loop_lay_out(loop, lanes, !options->pool && looks_ahead(loop, count), workspace);
    dl_sponges_init(loop->sponges, loop->kernels);
    q->requests = requests, q->count = count, q->started = 0;
    for (unsigned n = 0; n < lanes; n++) {
        q->signings[n].request = NULL;
        loop->lanes[n].signing = &q->signings[count > 1 ? n : 0];
    }
    return lanes;
}

static dl_status run_and_wipe(dl_loop *loop, queue *q, unsigned lanes,
                              const dl_sign_options *options)
{
    const dl_status status = run(loop, q, lanes, options);
    const size_t used = DL_MIN(q->count, DL_MAX_LANES);
    dl_wipe(q->seeds, used * sizeof *q->seeds);
    dl_wipe(q->signings, used * sizeof *q->signings);
    dl_loop_wipe(loop);
    return status;
}

dl_status dl_sign(const dl_request *requests, size_t count, const dl_sign_options *options,
                  void *workspace)
{
    if (count == 0)
        return DL_OK;
    options = options ? options : &no_options;
    assert(!options->pool || (count == 1 && requests->rnd));

    const dl_signer *signer = requests->signer;
    dl_loop loop = {.p = signer->p, .kernels = signer->kernels, .strategy = &signer->strategy};
    queue q;
    return run_and_wipe(&loop, &q, prepare(&loop, &q, requests, count, options, workspace),
                        options);
}

dl_status dl_expand_and_sign(void *memory, const uint8_t *private_key, const dl_params *params,
                             const dl_strategy *strategy, const dl_kernels *kernels,
                             dl_request *request, const dl_sign_options *options, void *workspace)
{
    dl_loop loop = {.p = params, .kernels = kernels, .strategy = strategy};
    options = options ? options : &no_options;
    if (!looks_ahead(&loop, 1) || strategy->packed || options->pool ||
        !dl_has_lane_for_seed(&loop)) {
        request->signer = dl_signer_expand(memory, private_key, params, strategy, kernels);
        return dl_sign(request, 1, options, workspace);
    }
    queue q;
    const unsigned lanes = prepare(&loop, &q, request, 1, options, workspace);
    request->signer = dl_signer_begin(memory, private_key, params, strategy, loop.sponges);
    loop.strategy = &request->signer->strategy;
    q.signings[q.started++] = (dl_signing){.request = request, .redraw = params->l};
    dl_seed_beside_matrix(&loop, q.signings);
    return run_and_wipe(&loop, &q, lanes, options);
}
