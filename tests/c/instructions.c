/* The work that benchmarks/instructions.py counts: `instructions SCHEME BACKEND COUNT` does each
 * operation COUNT times between a call of start_counting and one of stop_counting, and prints its
 * name. Every back end gets the same keys and messages, and so makes the same attempts. */
#include "harness.h"

#include <stdio.h>

static volatile int counting;

__attribute__((noinline)) void start_counting(void)
{
    counting = 1;
}

__attribute__((noinline)) void stop_counting(void)
{
    counting = 0;
}

#define COUNTED(name, ...)                                                                         \
    do {                                                                                           \
        start_counting();                                                                          \
        __VA_ARGS__;                                                                               \
        stop_counting();                                                                           \
        puts(name);                                                                                \
    } while (0)

enum { ROOM = 1 << 20, MESSAGE_BYTES = 32 };

static void run(test_case *t, size_t count)
{
    const dl_params *p = t->p;
    const dl_kernels *k = t->kernels;
    void *key = allocate(ROOM), *workspace = allocate(ROOM);
    EXPECT(dl_signer_bytes(p, &FASTEST) <= ROOM &&
           dl_sign_workspace_bytes(p, &FASTEST, k, count) <= ROOM);
    uint8_t *seeds = random_bytes(count * p->seed_bytes);
    dl_request *requests = allocate(count * sizeof *requests);
    dl_claim *claims = allocate(count * sizeof *claims);
    for (size_t n = 0; n < count; n++) {
        const dl_message message = {(const uint8_t *)"\0", 2, random_bytes(MESSAGE_BYTES),
                                    MESSAGE_BYTES, 0};
        requests[n] = (dl_request){.message = message,
                                   .rnd = random_bytes(p->rnd_bytes),
                                   .signature = allocate(p->signature_bytes)};
        claims[n] = (dl_claim){message, requests[n].signature, DL_BAD_KEY};
    }

#define EACH_ONE for (size_t n = 0; n < count; n++)
    COUNTED("keygen", EACH_ONE dl_keygen(t->public_key, t->private_key, seeds + n * p->seed_bytes,
                                         p, k, workspace));
    COUNTED("sign", EACH_ONE EXPECT(dl_expand_and_sign(key, t->private_key, p, &FASTEST, k,
                                                       &requests[n], NULL, workspace) == DL_OK));
    COUNTED("sign_many", EXPECT(dl_sign(requests, count, NULL, workspace) == DL_OK));
    COUNTED("verify", EACH_ONE dl_expand_and_verify(key, t->public_key, p, &FASTEST, k, &claims[n],
                                                    workspace));
    const dl_verifier *verifier = dl_verifier_expand(key, t->public_key, p, &FASTEST, k);
    COUNTED("verify_many", dl_verify(verifier, claims, count, workspace));
    EACH_ONE EXPECT(claims[n].verdict == DL_OK);
}

int main(int count, char **arguments)
{
    EXPECT(count == 4);
    unsigned scheme = 0, backend = 0;
    while (strcmp(scheme_name(scheme), arguments[1]))
        EXPECT(++scheme < SCHEMES);
    while (strcmp(backend_name(backend), arguments[2]))
        EXPECT(++backend < BACKENDS);
    test_case *t = new_case(scheme, backend);
    EXPECT(t->kernels);
    run(t, strtoul(arguments[3], NULL, 10));
    return 0;
}
