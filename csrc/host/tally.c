#include "host/tally.h"

#include "host/screening.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Lanes run empty for the last few signatures of a call of dl_sign. */
    BATCH = 1024,
    FIELDS = sizeof(dl_counts) / sizeof(uint32_t),
    MESSAGE_BYTES = DL_TALLY_STEM_BYTES + 8
};

/* Requests that wait for the signer. They may be under several keys. */
typedef struct {
    size_t count;
    uint64_t indices[BATCH];
    dl_request requests[BATCH];
    dl_counts counts[BATCH];
    uint8_t messages[BATCH][MESSAGE_BYTES];
} batch;

static void enqueue(batch *b, const dl_tally *tally, const dl_config *config, const dl_key *key,
                    uint64_t index)
{
    static const uint8_t empty_context[2];
    const size_t n = b->count++;
    const size_t prefix_bytes = config->params.generation == DL_FIPS204 ? sizeof empty_context : 0;
    memcpy(b->messages[n], tally->stem, DL_TALLY_STEM_BYTES);
    for (unsigned j = 0; j < 8; j++)
        b->messages[n][DL_TALLY_STEM_BYTES + j] = (uint8_t)(index >> 8 * j);
    b->indices[n] = index;
    b->counts[n] = (dl_counts){0};
    b->requests[n] = (dl_request){
        .signer = dl_key_signer(key),
        .message = {empty_context, prefix_bytes, b->messages[n], MESSAGE_BYTES, 0},
        .counts = &b->counts[n],
    };
    if (tally->messages) {
        b->requests[n].message.data = tally->messages + tally->offsets[index];
        b->requests[n].message.data_bytes = tally->offsets[index + 1] - tally->offsets[index];
    }
}

static void record(dl_tally *tally, uint64_t index, const dl_counts *counts)
{
    const uint64_t key = index % tally->keys;
    const uint64_t group = (tally->keys == 1 ? index : key) % tally->groups;
    int64_t *row = tally->by_group + group * (1 + FIELDS);
    uint32_t fields[FIELDS];
    memcpy(fields, counts, sizeof fields);
    row[0]++;
    for (unsigned j = 0; j < FIELDS; j++)
        row[1 + j] += fields[j];
    tally->by_key[2 * key]++;
    tally->by_key[2 * key + 1] += counts->attempts;
    tally->runs[counts->attempts - 1]++;
    if (counts->attempts <= tally->short_bins)
        tally->short_runs[group * tally->short_bins + counts->attempts - 1]++;
}

void dl_tally_record(dl_tally *tally, const uint64_t *indices, const dl_counts *counts,
                     size_t count)
{
    for (size_t n = 0; n < count; n++)
        record(tally, indices[n], &counts[n]);
}

/* Signs and records what waits. If `last` is not expanded, all of that is under `last`. */
static dl_status flush(batch *b, dl_tally *tally, const dl_config *config, const dl_key *last)
{
    dl_status status;
    if (dl_key_signer(last)) {
        void *workspace = dl_thread_workspace(
            dl_sign_workspace_bytes(&config->params, &config->strategy, config->kernels, b->count));
        if (!workspace)
            status = DL_NO_MEMORY;
        else if (tally->throwaway)
            status = dl_count_by_screening(b->requests, b->count, workspace);
        else
            status = dl_sign(b->requests, b->count, NULL, workspace);
    } else {
        status = dl_key_sign_requests(last, b->requests, b->count, NULL);
    }
    if (status == DL_OK)
        dl_tally_record(tally, b->indices, b->counts, b->count);
    b->count = 0;
    return status;
}

dl_status dl_tally_add(dl_tally *tally, const dl_config *config, const dl_tally_series *series,
                       size_t count)
{
    batch *b = malloc(sizeof *b);
    if (!b)
        return DL_NO_MEMORY;
    b->count = 0;
    dl_status status = DL_OK;
    for (const dl_tally_series *s = series; s < series + count && status == DL_OK; s++) {
        for (uint64_t n = 0; n < s->count && status == DL_OK; n++) {
            enqueue(b, tally, config, s->key, s->first + n * tally->keys);
            if (b->count == BATCH)
                status = flush(b, tally, config, s->key);
        }
        if (b->count && status == DL_OK && (s + 1 == series + count || !dl_key_signer(s->key)))
            status = flush(b, tally, config, s->key);
    }
    free(b);
    return status;
}
