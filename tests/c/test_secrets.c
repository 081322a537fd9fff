/* Secret-independence and wiping, under MemorySanitizer or Valgrind.
 *
 * Seeds, keys and randomness are marked as uninitialised. The tool follows that mark through
 * every computation, and stops at a branch or an address that depends on it, unless
 * DL_DECLASSIFY has cleared it. The same mark shows what a workspace still holds after a call.
 *
 * An argument plants a fault, to show that the check can fail: `branch`, `address` or `residue`. */
#include "carries.h"
#include "dilithium_lab_lowmem_research.h"
#include "harness.h"
#include "host/host.h"
#include "kernels/kernels.h"
#include "marks.h"

#include <malloc.h>
#include <pthread.h>

enum { MESSAGES = 10, FEW = 3 };

static uint8_t *secret_bytes(size_t bytes)
{
    uint8_t *secret = random_bytes(bytes);
    MARK_SECRET(secret, bytes);
    return secret;
}

static void expect_wiped(const void *workspace, size_t bytes)
{
    EXPECT(!is_secret(workspace, bytes));
}

static void generate_secret_key(test_case *t)
{
    const dl_params *p = t->p;
    uint8_t *seed = secret_bytes(p->seed_bytes), *derived = allocate(p->public_key_bytes);
    generate_key(t, seed);
    EXPECT(!is_secret(t->public_key, p->public_key_bytes));
    /* The mark has reached K, s1 and t0: the samplers declassify no more than they should. */
    EXPECT(is_secret(t->private_key + 32, 32));
    EXPECT(is_secret(t->private_key + 64 + p->tr_bytes, 32));
    EXPECT(is_secret(t->private_key + p->private_key_bytes - 32, 32));

    MARK_SECRET(t->private_key, p->private_key_bytes);
    EXPECT(dl_check_private_key(t->private_key, p) == DL_OK);
    EXPECT(derive_public_key(t, derived) == DL_OK);
    free(seed), free(derived);
}

static void sign_secretly(const test_case *t, dl_request *requests, size_t count)
{
    secret_norm_checks = public_norm_checks = 0;
    sign_all(t, requests, count);
    EXPECT((secret_norm_checks > 0 || t->strategy.memory != DL_MEMORY_FULL) &&
           public_norm_checks == 0);
    for (size_t n = 0; n < count; n++)
        EXPECT(!is_secret(requests[n].signature, t->p->signature_bytes));
    EXPECT(all_verify(t, requests, count));
}

static void sign_from_pool(test_case *t, dl_request *request, int packed)
{
    const size_t entry_bytes = dl_pool_entry_bytes(t->p, packed), count = 3;
    uint8_t *seed = secret_bytes(64);
    dl_signer *signer = expand_signer(t);
    dl_pool pool = fill_pool(t, signer, count, packed, seed);
    EXPECT(is_secret(pool.entries, 32)); /* a mask */
    request->signer = signer;
    EXPECT(sign(t, request, 1, &pool) == DL_OK);
    expect_wiped(pool.entries + pool.count * entry_bytes, (count - pool.count) * entry_bytes);
    free(pool.entries), free(signer), free(seed);
}

/* A signer that gives up must wipe too. */
static void run_out_of_attempts(test_case *t, dl_request *requests)
{
    t->strategy.max_attempts = 1;
    dl_signer *signer = expand_signer(t);
    for (size_t n = 0; n < MESSAGES; n++)
        requests[n].signer = signer;
    const dl_status status = sign(t, requests, MESSAGES, NULL);
    EXPECT(status == DL_ATTEMPTS_EXCEEDED || t->p->custom);
    free(signer);
}

/* ---- The host layer: nothing that it frees may hold a secret ---- */

static _Thread_local int watching_heap;
static unsigned blocks_inspected;

/* The linker sends the heap's functions here. */
void *__real_malloc(size_t bytes), *__real_aligned_alloc(size_t alignment, size_t bytes);
void __real_free(void *block);

/* From here on, marked means secret. */
static void *unmarked(void *block)
{
    if (watching_heap)
        MARK_PUBLIC(block, malloc_usable_size(block));
    return block;
}

void *__wrap_malloc(size_t bytes)
{
    return unmarked(__real_malloc(bytes));
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return unmarked(__real_aligned_alloc(alignment, bytes));
}

void __wrap_free(void *block)
{
    if (watching_heap && block) {
        expect_wiped(block, malloc_usable_size(block));
        blocks_inspected++;
    }
    __real_free(block);
}

typedef struct {
    dl_config config;
    test_case *t;
    const uint8_t *seed;
    uint8_t *signature;
} host_run;

static void *use_host(void *context)
{
    const host_run *run = context;
    const test_case *t = run->t;
    watching_heap = 1;
    EXPECT(dl_host_keygen(&run->config, t->public_key, t->private_key, run->seed) == DL_OK);
    dl_key *key = dl_private_key_new(&run->config, t->private_key);
    EXPECT(dl_key_sign(key, run->signature, NULL, 0, t->public_key, t->p->mu_bytes, NULL, NULL) ==
           DL_OK);
    dl_key_free(key);
    dl_request request = {.signature = run->signature};
    EXPECT(dl_key_new_and_sign(&key, &run->config, t->private_key, &request) == DL_OK);
    dl_key_free(key);
    return NULL;
}

/* On a new thread, so that its workspace is made and freed under watch. */
static void host_wipes_what_it_frees(test_case *t, int online)
{
    uint8_t *seed = secret_bytes(t->p->seed_bytes), *signature = allocate(t->p->signature_bytes);
    host_run run = {{*t->p, t->strategy, t->kernels, online}, t, seed, signature};
    pthread_t thread;
    blocks_inspected = 0;
    EXPECT(pthread_create(&thread, NULL, use_host, &run) == 0 && pthread_join(thread, NULL) == 0);
    EXPECT(blocks_inspected >= 3); /* two keys and the workspace */
    free(seed), free(signature);
}

/* With part of A stored, in slices, and verified. The progress must come out public. */
static void stream_from_seed(test_case *t, const dl_request *r)
{
    const dl_params *p = t->p;
    const size_t bytes = DL_LOWMEM_SIGN_WORKSPACE_BYTES(p->k, false, true);
    uint8_t *seed = secret_bytes(32), *workspace = memset(allocate(bytes), 0, bytes);
    dl_lowmem_setup setup = {p, workspace, bytes, .seed = seed, .seed_bytes = 32};
    EXPECT(dl_lowmem_public_key(&setup, t->public_key, p->public_key_bytes) == DL_OK);
    expect_wiped(workspace, bytes);
    EXPECT(dl_lowmem_expand_matrix(&setup, r->signature, p->signature_bytes) == DL_OK);
    EXPECT(!is_secret(workspace, bytes));
    setup.matrix = r->signature, setup.matrix_bytes = p->signature_bytes;
    const dl_lowmem_method method = {&t->strategy, .experimental = true};
    dl_lowmem_progress progress = {0};
    for (dl_status status = DL_UNFINISHED; status != DL_OK;) {
        EXPECT(status == DL_UNFINISHED && !is_secret(&progress, sizeof progress));
        status = dl_lowmem_sign_by(&setup, &method, &progress, r->signature, p->signature_bytes,
                                   &r->message, r->rnd, r->rnd ? p->rnd_bytes : 0);
        expect_wiped(workspace, bytes);
        /* The first slice has made tr from the seed. */
        setup.public_key = t->public_key, setup.public_key_bytes = p->public_key_bytes;
        setup.verify_before_release = true;
    }
    EXPECT(!is_secret(r->signature, t->p->signature_bytes) && all_verify(t, r, 1));
    free(seed), free(workspace);
}

static void stream_secretly(test_case *t, dl_request *requests)
{
    for (unsigned product = DL_PRODUCT_SCHOOLBOOK; product <= DL_PRODUCT_KRONECKER; product++)
        for (unsigned memory = DL_MEMORY_LOW; memory <= DL_MEMORY_MINIMAL; memory++)
            if (choose_streaming(t, product, memory))
                sign_secretly(t, requests, 1);
    if (choose_streaming(t, DL_PRODUCT_AUTO, DL_MEMORY_LOW)) {
        host_wipes_what_it_frees(t, 0);
        generate_secret_key(t);
        stream_from_seed(t, requests);
    }
}

/* The kernels that no signer calls. */
static void reduce_secretly(const dl_kernels *k)
{
    _Alignas(DL_ALIGNMENT) int64_t z[DL_N] = {0};
    _Alignas(DL_ALIGNMENT) dl_poly a;
    MARK_SECRET(z, sizeof z);
    k->reduce_montgomery(&a, z);
    k->reduce_tailored(&a, z);
#ifdef DL_VALGRIND /* MemorySanitizer stops at the maximum across a vector */
    a.c[0] = k->norm(&a);
#endif
    EXPECT(is_secret(a.c, sizeof *a.c));
}

static void test(test_case *t)
{
#ifdef DL_VALGRIND /* slower, so ML-DSA and the smallest sets of round 2 stand for the rest */
    if (t->p->custom || (t->p->generation != DL_FIPS204 && t->p->k > 3))
        return;
#endif
    reduce_secretly(t->kernels);
    t->kernels = with_carries(t->kernels);
    choose_strategy(t, random_below(PRODUCTS));
    host_wipes_what_it_frees(t, 0);
    host_wipes_what_it_frees(t, 1);
    generate_secret_key(t);
    dl_request *requests = new_requests(t, MESSAGES);
    for (size_t n = 0; n < MESSAGES; n++)
        if (requests[n].rnd)
            MARK_SECRET(requests[n].rnd, t->p->rnd_bytes);

    for (unsigned product = 0; product < PRODUCTS; product++) {
        choose_strategy(t, product);
        sign_secretly(t, requests, FEW);
    }
    t->strategy = FASTEST;
    sign_secretly(t, requests, MESSAGES);
    sign_secretly(t, requests + 3, 2); /* each alone */
    choose_strategy(t, DL_PRODUCT_AUTO);
    sign_from_pool(t, requests, (int)random_below(2));

    uint32_t *weights = falling_weights(t->p);
    for (unsigned nonce = 0; nonce <= DL_NONCE_PREFIX; nonce++) {
        choose_strategy(t, DL_PRODUCT_NTT);
        t->strategy.nonce = (uint8_t)nonce;
        t->strategy.edge_weights = nonce == DL_NONCE_FRESH ? weights : NULL;
        sign_secretly(t, requests, FEW);
    }
    t->strategy = (dl_strategy){0};
    run_out_of_attempts(t, requests);
    stream_secretly(t, requests);
    free_requests(requests, MESSAGES), free(weights);
}

/* ---- Planted faults: a norm check, in the real loop, that is right but careless ---- */

static volatile uint8_t table[256];
static const char *planted;
static uint8_t *workspace_end;

static int careless_exceeds(const dl_poly *a, int32_t bound)
{
    if (strcmp(planted, "branch") == 0 && a->c[0] < 0)
        table[0] = 1;
    if (strcmp(planted, "address") == 0)
        (void)table[a->c[0] & 255];
    if (strcmp(planted, "residue") == 0)
        workspace_end[-1] = (uint8_t)a->c[0];
    return dl_kernels_ref.exceeds(a, bound);
}

static void sign_carelessly(void)
{
    test_case *t = new_case(0, DL_BACKEND_REF);
    generate_secret_key(t);
    dl_kernels careless = *with_carries(t->kernels);
    careless.exceeds = careless_exceeds;
    t->kernels = &careless;

    dl_request *request = new_requests(t, 1);
    request->signer = expand_signer(t);
    const size_t bytes = dl_sign_workspace_bytes(t->p, &t->strategy, t->kernels, 1) + 1;
    uint8_t *workspace = memset(allocate(bytes), 0, bytes);
    workspace_end = workspace + bytes;
    EXPECT(dl_sign(request, 1, NULL, workspace) == DL_OK);
    expect_wiped(workspace, bytes);
}

int main(int argc, char **argv)
{
    inspect_workspace = expect_wiped;
    planted = argv[argc - 1];
    if (argc > 1)
        sign_carelessly();
    else
        for_each_case(test);
    return 0;
}
