#define _DEFAULT_SOURCE /* getentropy and clock_gettime */
#include "host/timing.h"

#include "kernels/kernels.h"

#include <stdlib.h>
#include <sys/random.h> /* getentropy is here on macOS, and in unistd.h with musl */
#include <time.h>
#include <unistd.h>

enum { MESSAGE_BYTES = DL_TIMED_MESSAGE_BYTES, MOST_ENTROPY = 256 };

static const uint8_t empty_context[2];

double dl_now(void)
{
    struct timespec now;
#ifdef __APPLE__
    clock_gettime(CLOCK_UPTIME_RAW, &now); /* its CLOCK_MONOTONIC has whole microseconds */
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static size_t prefix_bytes(const dl_timed_batch *batch)
{
    return batch->config->params.generation == DL_FIPS204 ? sizeof empty_context : 0;
}

static const uint8_t *message(const dl_timed_batch *batch, size_t n)
{
    return batch->messages + n * MESSAGE_BYTES;
}

static uint8_t *signature(const dl_timed_batch *batch, size_t n)
{
    return batch->signatures + n * batch->config->params.signature_bytes;
}

/* The keys are thrown away, so a failure to draw would cost nothing but the time it saves. */
static const uint8_t *draw(uint8_t *out, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += MOST_ENTROPY)
        if (getentropy(out + done, DL_MIN(bytes - done, MOST_ENTROPY)))
            memset(out + done, 0, DL_MIN(bytes - done, MOST_ENTROPY));
    return out;
}

static const uint8_t *repeat_message(uint8_t *out, size_t bytes, const uint8_t *text)
{
    for (size_t i = 0; i < bytes; i++)
        out[i] = text[i % MESSAGE_BYTES];
    return out;
}

dl_status dl_time_keygen(const dl_timed_batch *batch)
{
    const dl_params *p = &batch->config->params;
    uint8_t seed[96], *keys = malloc(p->public_key_bytes + p->private_key_bytes);
    dl_status status = keys ? DL_OK : DL_NO_MEMORY;
    for (size_t n = 0; n < batch->count && status == DL_OK; n++) {
        repeat_message(seed, p->seed_bytes, message(batch, n));
        const double start = dl_now();
        if (batch->hedged)
            draw(seed, p->seed_bytes);
        status = dl_host_keygen(batch->config, keys, keys + p->public_key_bytes, seed);
        batch->times[n] = dl_now() - start;
    }
    free(keys);
    return status;
}

dl_status dl_time_sign(const dl_timed_batch *batch, const dl_key *key, dl_pool *pool,
                       size_t capacity)
{
    dl_status status = DL_OK;
    for (size_t n = 0; n < batch->count && status == DL_OK; n++) {
        uint8_t seed[64];
        const uint8_t *rnd = NULL;
        if (pool) {
            rnd = repeat_message(seed, sizeof seed, message(batch, n));
            if ((status = dl_key_fill_pool(key, pool, capacity - pool->count, seed)) != DL_OK)
                break;
        }
        const double start = dl_now();
        if (batch->hedged)
            rnd = draw(seed, batch->config->params.rnd_bytes);
        status = dl_key_sign(key, signature(batch, n), empty_context, prefix_bytes(batch),
                             message(batch, n), MESSAGE_BYTES, rnd, pool);
        batch->times[n] = dl_now() - start;
    }
    return status;
}

dl_status dl_time_verify(const dl_timed_batch *batch, const dl_key *key, const uint8_t *public_key)
{
    dl_status status = DL_OK;
    for (size_t n = 0; n < batch->count && status == DL_OK; n++) {
        const double start = dl_now();
        dl_key *fresh = key ? NULL : dl_public_key_new(batch->config, public_key);
        if (!key && !fresh)
            return DL_NO_MEMORY;
        status = dl_key_verify(key ? key : fresh, signature(batch, n), empty_context,
                               prefix_bytes(batch), message(batch, n), MESSAGE_BYTES);
        dl_key_free(fresh);
        batch->times[n] = dl_now() - start;
    }
    return status;
}

/* The messages' lengths, then `spare` bytes for each message. */
static size_t *new_lengths(size_t count, size_t spare)
{
    size_t *lengths = calloc(count + 1, sizeof *lengths + spare);
    for (size_t n = 0; lengths && n < count; n++)
        lengths[n] = MESSAGE_BYTES;
    return lengths;
}

static void share_time(const dl_timed_batch *batch, double start)
{
    const double each = (dl_now() - start) / (double)batch->count;
    for (size_t n = 0; n < batch->count; n++)
        batch->times[n] = each;
}

dl_status dl_time_sign_many(const dl_timed_batch *batch, const dl_key *key)
{
    const size_t count = batch->count, rnd_bytes = batch->config->params.rnd_bytes;
    size_t *lengths = new_lengths(count, rnd_bytes);
    if (!lengths)
        return DL_NO_MEMORY;
    const double start = dl_now();
    const uint8_t *rnd =
        batch->hedged ? draw((uint8_t *)(lengths + count), count * rnd_bytes) : NULL;
    const dl_status status =
        dl_key_sign_many(key, batch->signatures, empty_context, prefix_bytes(batch),
                         batch->messages, lengths, count, rnd);
    share_time(batch, start);
    free(lengths);
    return status;
}

dl_status dl_time_verify_many(const dl_timed_batch *batch, const dl_key *key)
{
    size_t *lengths = new_lengths(batch->count, 1);
    if (!lengths)
        return DL_NO_MEMORY;
    uint8_t *valid = (uint8_t *)(lengths + batch->count);
    const double start = dl_now();
    dl_status status =
        dl_key_verify_many(key, valid, batch->signatures, empty_context, prefix_bytes(batch),
                           batch->messages, lengths, batch->count);
    share_time(batch, start);
    if (status == DL_OK && memchr(valid, 0, batch->count))
        status = DL_BAD_CHALLENGE;
    free(lengths);
    return status;
}

static dl_request request_for(const dl_timed_batch *batch, size_t n)
{
    return (dl_request){
        .message = {empty_context, prefix_bytes(batch), message(batch, n), MESSAGE_BYTES, 0},
        .signature = signature(batch, n)};
}

dl_status dl_count_attempts(const dl_timed_batch *batch, const dl_key *key, uint32_t *attempts)
{
    dl_status status = DL_OK;
    for (size_t n = 0; n < batch->count && status == DL_OK; n++) {
        dl_counts counts = {0};
        dl_request request = request_for(batch, n);
        request.counts = &counts;
        status = dl_key_sign_requests(key, &request, 1, NULL);
        attempts[n] = counts.attempts;
    }
    return status;
}

typedef struct {
    double *times, *current, since;
} stage_clock;

static void enter_stage(void *context, dl_stage stage)
{
    stage_clock *clock = context;
    const double now = dl_now();
    *clock->current += now - clock->since;
    clock->current = &clock->times[1 + stage];
    clock->since = now;
}

dl_status dl_time_stages(const dl_timed_batch *batch, const dl_key *key, int together)
{
    const size_t step = together ? batch->count : 1;
    dl_request *requests = calloc(batch->count + 1, sizeof *requests);
    dl_status status = requests ? DL_OK : DL_NO_MEMORY;
    for (size_t n = 0; n < batch->count && status == DL_OK; n++)
        requests[n] = request_for(batch, n);
    for (size_t n = 0; n < batch->count && status == DL_OK; n += step) {
        stage_clock clock = {batch->times, batch->times, dl_now()};
        const dl_sign_options options = {.entering = enter_stage, .context = &clock};
        status = dl_key_sign_requests(key, requests + n, step, &options);
        enter_stage(&clock, DL_STAGE_SEED);
    }
    free(requests);
    return status;
}

const char *dl_compiler(void)
{
#ifdef __clang__
    return "clang " __clang_version__;
#else
    return "gcc " __VERSION__;
#endif
}
