/* No word of a seed is left on the stack, where the compiler spills registers. Sanitizers change
 * the frames, so this runs in the release builds. */
#include "harness.h"
#include "sign/attempt.h"

#include <pthread.h>

typedef uint64_t keccak_word;
#define KECCAK_ROTATE(x, n) ((x) << (n) | (x) >> (-(n) & 63))
#include "kernels/keccak_round.h"

enum { STACK_BYTES = 1 << 18 };

typedef struct {
    test_case *t;
    const uint8_t *seed; /* for key generation; NULL to sign */
    dl_request *request;
} task;

static uint8_t *live_stack, *snapshot;

/* Runs as soon as the core returns: later calls may save registers, which nothing clears. */
static void take_snapshot(const void *workspace, size_t bytes)
{
    (void)workspace, (void)bytes;
    memcpy(snapshot, live_stack, STACK_BYTES);
}

static void *run(void *context)
{
    const task *job = context;
    if (job->seed)
        generate_key(job->t, job->seed);
    else
        sign_all(job->t, job->request, 1);
    return NULL;
}

static uint8_t *stack_after(task job)
{
    uint8_t *stack = live_stack = memset(allocate(STACK_BYTES), 0, STACK_BYTES);
    snapshot = allocate(STACK_BYTES);
    pthread_attr_t attributes;
    pthread_t thread;
    EXPECT(!pthread_attr_init(&attributes) &&
           !pthread_attr_setstack(&attributes, stack, STACK_BYTES));
    EXPECT(!pthread_create(&thread, &attributes, run, &job) && !pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
    free(stack);
    return snapshot;
}

static int holds_a_word(const uint8_t *stack, const uint8_t *secret, size_t bytes)
{
    for (size_t at = 0; at < STACK_BYTES; at += 8)
        for (size_t word = 0; dl_load64(stack + at) && word < bytes; word += 8)
            if (dl_load64(stack + at) == dl_load64(secret + word))
                return 1;
    return 0;
}

/* Keccak alternates between its state and a second one on the stack. That ends up one round short
 * of a block of the mask's stream, and runs backwards to the seed. AVX2 holds it turned. */
static int holds_a_second_state(const uint8_t *stack, const uint8_t *mask_seed, const dl_params *p)
{
    enum { NONCES = 64, BLOCKS = 5 };
    uint64_t first_words[NONCES * BLOCKS][2];
    for (unsigned nonce = 0; nonce < NONCES; nonce++) {
        uint64_t a[2][25] = {{0}};
        memcpy(a, mask_seed, p->mu_bytes);
        a[0][p->mu_bytes / 8] = nonce | 0x1f << 16;
        a[0][16] = UINT64_C(1) << 63;
        for (unsigned round = 0; round < 24 * BLOCKS; round++) {
            uint64_t *in = a[round % 2], parity[5];
            for (unsigned x = 0; x < 5; x++)
                parity[x] = KECCAK_PARITY(in, x);
            first_words[nonce * BLOCKS + round / 24][0] = in[0];
            first_words[nonce * BLOCKS + round / 24][1] = KECCAK_ROTATE(in[0], 36);
            keccak_round(a[1 - round % 2], in, parity, dl_keccak_constants[round % 24], 0);
        }
    }
    return holds_a_word(stack, (const uint8_t *)first_words, sizeof first_words);
}

static void note_mask_seed(void *seed, size_t request, const dl_attempt *attempt)
{
    (void)request;
    memcpy(seed, attempt->signing->mask_seed, 64);
}

static void find_mask_seed(uint8_t seed[64], test_case t, dl_request request)
{
    t.strategy = (dl_strategy){0};
    dl_signer *signer = expand_signer(&t);
    void *workspace = allocate(dl_sign_workspace_bytes(t.p, &t.strategy, t.kernels, 1));
    const dl_sign_options options = {.observer = note_mask_seed, .context = seed};
    request.signer = signer;
    EXPECT(dl_sign(&request, 1, &options, workspace) == DL_OK);
    free(workspace), free(signer);
}

static void check(test_case *t)
{
    uint8_t *seed = random_bytes(t->p->seed_bytes), mask_seed[64];
    const uint8_t *key = t->private_key + 32;
    dl_request *request = new_requests(t, 1);
    uint8_t *after_keygen = stack_after((task){t, seed, NULL});
    uint8_t *after_signing = stack_after((task){t, NULL, request});
    find_mask_seed(mask_seed, *t, *request);

    EXPECT(!holds_a_word(after_keygen, seed + t->p->seed_bytes - 32, 32));
    EXPECT(!holds_a_word(after_keygen, key, 32));
    EXPECT(!holds_a_word(after_signing, key, 32));
    EXPECT(!holds_a_word(after_signing, mask_seed, t->p->mu_bytes));
    EXPECT(!holds_a_second_state(after_signing, mask_seed, t->p));
    free(after_keygen), free(after_signing), free(seed), free_requests(request, 1);
}

static void test(test_case *t)
{
    choose_strategy(t, DL_PRODUCT_AUTO);
    check(t);
    t->strategy = FASTEST;
    check(t);
    if (choose_streaming(t, DL_PRODUCT_AUTO, DL_MEMORY_LOW))
        check(t);
}

int main(void)
{
    inspect_workspace = take_snapshot;
    for_each_case(test);
    return 0;
}
