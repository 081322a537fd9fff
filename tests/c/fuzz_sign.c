/* Fuzzes parameter sets and the decoder of private keys, and signs with whatever they let through.
 * Every back end and method must give the bytes of the portable reference. */
#include "fuzz.h"
#include "scheme/encoding.h"

/* Changes up to three fields. Returns whether the core accepts the result. */
static int take_params(fuzz_input *in, dl_params *p)
{
    uint32_t *small[] = {&p->generation, &p->aes,          &p->k, &p->l, &p->eta, &p->tau, &p->d,
                         &p->omega,      &p->c_tilde_bytes};
    for (unsigned changes = take(in, 1) % 4; changes; changes--) {
        const unsigned field = take(in, 1) % (COUNT(small) + 3);
        if (field < COUNT(small))
            *small[field] = take(in, 1);
        else if (field == COUNT(small))
            p->beta = (int32_t)take(in, 2);
        else if (field == COUNT(small) + 1)
            p->gamma1 = (int32_t)take(in, 4);
        else
            p->gamma2 = (DL_Q - 1) / 2 / (1 + (int32_t)take(in, 2));
        p->custom = 1;
    }
    return dl_params_derive(p) == DL_OK;
}

/* Bit by bit, unlike dl_check_private_key. */
static int secrets_in_range(const uint8_t *private_key, const dl_params *p)
{
    for (size_t bit = 8 * dl_secret_at(p, 0); bit < 8 * dl_t0_at(p, 0);) {
        unsigned field = 0;
        for (unsigned n = 0; n < p->eta_bits; n++, bit++)
            field |= (private_key[bit / 8] >> bit % 8 & 1u) << n;
        if (field > 2 * p->eta)
            return 0;
    }
    return 1;
}

/* Zeros if the attempts ran out, as they do for most keys and sets that a fuzzer makes. */
static uint8_t *try_signing(test_case *t)
{
    t->strategy.max_attempts = 4;
    dl_signer *signer;
    dl_request request = {.signature =
                              memset(allocate(t->p->signature_bytes), 0, t->p->signature_bytes)};
    const dl_status status = expand_and_sign(t, &request, &signer);
    EXPECT(status == DL_OK || status == DL_ATTEMPTS_EXCEEDED);
    free(signer);
    return request.signature;
}

static void use_key(test_case *t, test_case *portable)
{
    uint8_t *derived = allocate(t->p->public_key_bytes);
    EXPECT(derive_public_key(t, t->public_key) == derive_public_key(portable, derived));
    EXPECT(memcmp(derived, t->public_key, t->p->public_key_bytes) == 0);
    uint8_t *expected = try_signing(portable), *signature = try_signing(t);
    EXPECT(memcmp(signature, expected, t->p->signature_bytes) == 0);
    free(derived), free(expected), free(signature);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    fuzz_input in = {data, bytes};
    const unsigned scheme = take(&in, 1) % SCHEMES, backend = take_backend(&in);
    dl_params p = *scheme_params(scheme);
    if (!take_params(&in, &p))
        return 0;
    test_case *t = new_case_with(&p, scheme, backend);
    test_case portable = *t;
    portable.kernels = dl_backend_kernels(DL_BACKEND_REF);
    take_strategy(&in, t);

    uint8_t *seed = random_bytes(p.seed_bytes);
    generate_key(t, seed);
    while (in.left)
        take_edit(&in, t->private_key, p.private_key_bytes);
    const int accepted = dl_check_private_key(t->private_key, &p) == DL_OK;
    EXPECT(accepted == secrets_in_range(t->private_key, &p));
    if (accepted)
        use_key(t, &portable);
    free(seed), free_case(t);
    return 0;
}
