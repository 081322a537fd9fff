/* Fuzzes the decoders of public keys and signatures, and verification. Every back end and method
 * must give the verdict of the portable reference, and accept nothing that was changed. */
#include "fuzz.h"

typedef struct {
    uint8_t *public_key;
    dl_request *request;
} example;

static const example *valid_example(unsigned scheme)
{
    static example examples[SCHEMES];
    example *e = &examples[scheme];
    if (!e->request) {
        test_case *t = new_case(scheme, DL_BACKEND_REF);
        uint8_t *seed = random_bytes(t->p->seed_bytes);
        generate_key(t, seed);
        *e = (example){duplicate(t->public_key, t->p->public_key_bytes), new_requests(t, 1)};
        sign_all(t, e->request, 1);
        free_case(t), free(seed);
    }
    return e;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_input in = {data, bytes};
    const unsigned scheme = take(&in, 1) % SCHEMES;
    const example *valid = valid_example(scheme);
    test_case *t = new_case(scheme, take_backend(&in));
    const dl_params *p = t->p;
    test_case portable = *t;
    portable.kernels = dl_backend_kernels(DL_BACKEND_REF);
    take_strategy(&in, t);

    uint8_t *signature = duplicate(valid->request->signature, p->signature_bytes);
    memcpy(t->public_key, valid->public_key, p->public_key_bytes);
    while (in.left)
        if (take(&in, 1) % 4)
            take_edit(&in, signature, p->signature_bytes);
        else
            take_edit(&in, t->public_key, p->public_key_bytes);
    const int same_key = memcmp(t->public_key, valid->public_key, p->public_key_bytes) == 0;
    const int same_signature =
        memcmp(signature, valid->request->signature, p->signature_bytes) == 0;

    /* The valid signature runs in the next lane, which a refusal must leave alone. */
    dl_claim claims[2] = {{valid->request->message, signature, DL_BAD_KEY},
                          {valid->request->message, valid->request->signature, DL_BAD_KEY}};
    dl_claim expected = claims[0];
    verify(&portable, &expected, 1);
    verify(t, claims, 2);
    EXPECT(claims[0].verdict == expected.verdict);
    EXPECT(!same_key || claims[1].verdict == DL_OK);
    /* Some custom sets have so few challenges that luck could forge. */
    EXPECT(p->custom || (expected.verdict == DL_OK) == (same_key && same_signature));
    free(signature), free_case(t);
    return 0;
}
