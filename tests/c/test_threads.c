/* Threads that share keys through the host layer, as Python's do while the GIL is released.
 *
 * The argument `race` plants a fault, to show that the check can fail: the threads then share a
 * pool without the lock that Python holds around it. */
#include "harness.h"
#include "host/tally.h"

#include <pthread.h>

enum { THREADS = 4, MESSAGES = 9 };

typedef struct {
    dl_config config;
    const uint8_t *seed;
    dl_key *private_key, *public_key;
    uint8_t *expected;
    dl_pool *pool;
} shared;

static const uint8_t prefix[2], data[] = "abbcccddddeeeeeffffffggggggghhhhhhhh";
static const size_t lengths[MESSAGES] = {1, 2, 3, 4, 0, 5, 6, 7, 8};

static uint8_t *sign_batch(const shared *s)
{
    uint8_t *signatures = allocate(MESSAGES * s->config.params.signature_bytes);
    EXPECT(dl_key_sign_many(s->private_key, signatures, prefix, sizeof prefix, data, lengths,
                            MESSAGES, NULL) == DL_OK);
    return signatures;
}

/* What a worker of a simulation does. */
static void tally_two(const shared *s)
{
    int64_t row[1 + sizeof(dl_counts) / 4] = {0}, by_key[2] = {0}, short_runs[1] = {0};
    dl_tally tally = {.keys = 1,
                      .groups = 1,
                      .short_bins = 1,
                      .by_group = row,
                      .by_key = by_key,
                      .short_runs = short_runs,
                      .runs = calloc(DL_MASK_NONCES, sizeof(int64_t))};
    EXPECT(dl_tally_add(&tally, &s->config, &(dl_tally_series){s->private_key, 0, 2}, 1) == DL_OK);
    EXPECT(by_key[0] == 2);
    free(tally.runs);
}

static void *work(void *context)
{
    const shared *s = context;
    const dl_params *p = &s->config.params;
    uint8_t *public_key = allocate(p->public_key_bytes), *key = allocate(p->private_key_bytes);
    EXPECT(dl_host_keygen(&s->config, public_key, key, s->seed) == DL_OK);

    uint8_t *signatures = sign_batch(s), valid[MESSAGES];
    EXPECT(memcmp(signatures, s->expected, MESSAGES * p->signature_bytes) == 0);
    EXPECT(dl_key_verify_many(s->public_key, valid, signatures, prefix, sizeof prefix, data,
                              lengths, MESSAGES) == DL_OK);
    EXPECT(memchr(valid, 0, sizeof valid) == NULL);
    tally_two(s);
    EXPECT(dl_key_sign(s->private_key, signatures, prefix, sizeof prefix, data, lengths[0], key,
                       s->pool) == DL_OK);
    free(public_key), free(key), free(signatures);
    return NULL;
}

static void share(test_case *t, int online, dl_pool *pool)
{
    shared s = {.config = {*t->p, t->strategy, t->kernels, online}, .pool = pool};
    uint8_t *seed = random_bytes(t->p->seed_bytes);
    EXPECT(dl_host_keygen(&s.config, t->public_key, t->private_key, s.seed = seed) == DL_OK);
    s.private_key = dl_private_key_new(&s.config, t->private_key);
    s.public_key = dl_public_key_new(&s.config, t->public_key);
    s.expected = sign_batch(&s);

    pthread_t threads[THREADS];
    for (unsigned n = 0; n < THREADS; n++)
        EXPECT(pthread_create(&threads[n], NULL, work, &s) == 0);
    for (unsigned n = 0; n < THREADS; n++)
        EXPECT(pthread_join(threads[n], NULL) == 0);
    dl_key_free(s.private_key), dl_key_free(s.public_key);
    free(s.expected), free(seed);
}

/* The products take turns from scheme to scheme, since ThreadSanitizer is slow. */
static void test(test_case *t)
{
    static unsigned turn;
    if (t->p->k > 4 || t->p->custom)
        return;
    choose_strategy(t, turn++ % PRODUCTS);
    t->strategy.nonce = (uint8_t)random_below(3);
    share(t, turn % 4 == 0, NULL);
    if (choose_streaming(t, DL_PRODUCT_AUTO, DL_MEMORY_LOW + turn % 2))
        share(t, 0, NULL);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "race") == 0)
        share(new_case(0, DL_BACKEND_REF), 0, &(dl_pool){0});
    else
        for_each_case(test);
    return 0;
}
