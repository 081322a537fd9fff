/* Every strategy on every back end: the standard ones give the bytes of the portable reference,
 * and the others verify. The sanitizers watch. */
#include "harness.h"

/* One alone, then more than the widest back end has lanes. */
enum { MESSAGES = 10, FEW = 3 };

static void generate_both_keys(test_case *t, test_case *portable)
{
    uint8_t *seed = random_bytes(t->p->seed_bytes), *derived = allocate(t->p->public_key_bytes);
    generate_key(portable, seed);
    uint8_t *expected = duplicate(t->private_key, t->p->private_key_bytes);
    choose_streaming(t, DL_PRODUCT_AUTO, DL_MEMORY_LOW);
    generate_key(t, seed);
    EXPECT(memcmp(expected, t->private_key, t->p->private_key_bytes) == 0);
    EXPECT(dl_check_private_key(t->private_key, t->p) == DL_OK);
    EXPECT(derive_public_key(t, derived) == DL_OK);
    EXPECT(memcmp(derived, t->public_key, t->p->public_key_bytes) == 0);
    free(seed), free(derived), free(expected);
}

static uint8_t *signatures_of(const test_case *t, dl_request *requests, size_t count)
{
    const size_t bytes = t->p->signature_bytes;
    uint8_t *signatures = allocate(count * bytes);
    sign_all(t, requests, count);
    for (size_t n = 0; n < count; n++)
        memcpy(signatures + n * bytes, requests[n].signature, bytes);
    return signatures;
}

static void expect_bytes(const test_case *t, dl_request *requests, size_t count,
                         const uint8_t *expected)
{
    uint8_t *signatures = signatures_of(t, requests, count);
    EXPECT(memcmp(signatures, expected, count * t->p->signature_bytes) == 0);
    EXPECT(all_verify(t, requests, count));
    free(signatures);
}

static void standard_strategies(test_case *t, const test_case *portable, dl_request *requests)
{
    uint8_t *expected = signatures_of(portable, requests, MESSAGES);
    for (unsigned product = 0; product < PRODUCTS; product++) {
        choose_strategy(t, product);
        expect_bytes(t, requests, FEW, expected);
        if (choose_streaming(t, product, DL_MEMORY_LOW + product % 2))
            expect_bytes(t, requests, 1, expected);
    }
    t->strategy = FASTEST;
    expect_bytes(t, requests, MESSAGES, expected);
    expect_bytes(t, requests + 3, 2, expected + 3 * t->p->signature_bytes); /* each alone */
    free(expected);
}

/* What a policy signs depends on its order of checks, and on none of the other fields. */
static void other_policy(test_case *t, test_case *portable, dl_request *requests, unsigned nonce,
                         const uint32_t *weights)
{
    choose_strategy(t, random_below(PRODUCTS));
    if (!weights)
        choose_streaming(t, DL_PRODUCT_AUTO, random_below(3));
    t->strategy.nonce = (uint8_t)nonce;
    t->strategy.edge_weights = weights;
    portable->strategy =
        (dl_strategy){.order = t->strategy.order, .nonce = (uint8_t)nonce, .edge_weights = weights};
    uint8_t *expected = signatures_of(portable, requests, FEW);
    expect_bytes(t, requests, FEW, expected);
    free(expected);
}

static void pool_runs_dry(test_case *t, dl_request *request, int packed)
{
    choose_strategy(t, DL_PRODUCT_AUTO);
    uint8_t *seed = random_bytes(64);
    dl_signer *signer = expand_signer(t);
    dl_pool pool = fill_pool(t, signer, 5, packed, seed);
    request->signer = signer;
    while (!pool.misses) {
        EXPECT(sign(t, request, 1, &pool) == DL_OK);
        EXPECT(all_verify(t, request, 1));
    }
    EXPECT(pool.count == 0);
    for (size_t i = 0; i < 5 * dl_pool_entry_bytes(t->p, packed); i++)
        EXPECT(pool.entries[i] == 0);
    free(pool.entries), free(signer), free(seed);
}

/* Whether the table has another's sources for all that depends on the scheme. */
static int is_variation(unsigned backend)
{
    return backend == DL_BACKEND_REF_PLAIN || backend == DL_BACKEND_AVX512_ZEN4 ||
           backend == DL_BACKEND_AVX512_ZEN5;
}

static void test(test_case *t)
{
    static unsigned turn;
    if (is_variation(t->backend) && turn++ % 4) /* so it takes every fourth scheme */
        return;
    test_case portable = *t;
    portable.kernels = dl_backend_kernels(DL_BACKEND_REF);
    generate_both_keys(t, &portable);
    dl_request *requests = new_requests(t, MESSAGES);
    uint32_t *weights = falling_weights(t->p);

    standard_strategies(t, &portable, requests);
    other_policy(t, &portable, requests, DL_NONCE_TAIL, NULL);
    other_policy(t, &portable, requests, DL_NONCE_PREFIX, NULL);
    other_policy(t, &portable, requests, random_below(3), weights);
    pool_runs_dry(t, requests, 0);
    pool_runs_dry(t, requests, 1);

    requests->signature[t->p->signature_bytes / 2] ^= 1;
    EXPECT(!all_verify(t, requests, 1));
    free_requests(requests, MESSAGES), free(weights);
}

int main(void)
{
    for_each_case(test);
    return 0;
}
