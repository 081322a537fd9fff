/* The calls that sign. Each checks its arguments, leaves mu in the workspace, and hands over to
 * sign.c. That is a tail call, so the loop's stack does not hold the description of the message. */
#include "lowmem/arguments.h"
#include "lowmem/message.h"
#include "lowmem/signing.h"
#include "scheme/encoding.h"
#include "sign/policy.h"

/* Each memory with its quicker order of the checks. The signatures are the same. */
static const dl_lowmem_method *standard_method(const dl_lowmem_setup *setup)
{
    static const dl_strategy low = {.memory = DL_MEMORY_LOW, .order = DL_ORDER_R0};
    static const dl_strategy minimal = {.memory = DL_MEMORY_MINIMAL, .order = DL_ORDER_Z};
    static const dl_lowmem_method methods[2] = {{.strategy = &low}, {.strategy = &minimal}};
    return &methods[setup && setup->minimal_memory];
}

/* All but the signature and the message. */
static dl_status check_signer(const dl_lowmem_setup *setup, const dl_lowmem_method *method,
                              const uint8_t *rnd, size_t rnd_bytes)
{
    return dl_check_setup(setup)
               ?: dl_require(!setup->seed != !setup->private_key)
               ?: dl_require(setup->public_key || !setup->verify_before_release)
               ?: dl_check_workspace(setup, dl_signing_bytes(setup, method))
               ?: dl_check_matrix_header(setup)
               ?: dl_check_optional(setup, rnd, rnd_bytes, setup->set->rnd_bytes);
}

/* A whole key generation. Until the loop starts, w has room for its sponge. dl_sign_prepared wipes
 * what this leaves, and checks the matrix that it used. */
DL_NOINLINE static const uint8_t *tr_from_seed(const dl_lowmem_setup *setup,
                                               const dl_lowmem_method *method)
{
    dl_sign_space *space = setup->workspace;
    dl_seed_space *seed = dl_seed_space_of(setup, method);
    const dl_key_maker maker = dl_maker_from_seed(seed, setup->set, &space->poly, &space->shake,
                                                  (const dl_stored_matrix *)setup->matrix);
    dl_expand_seed(seed->head, seed->rho_prime, setup->seed, setup->set, &space->shake);
    dl_hash_seeded_key(&maker, (dl_shake *)(space + 1));
    return seed->head + DL_KEY_TR;
}

/* From the cheapest source. But a signature that is to be verified takes the tr that verifiers
 * will take, so that one which is damaged in the private key cannot pass unseen. */
static const uint8_t *find_tr(const dl_lowmem_setup *setup, const dl_lowmem_method *method)
{
    dl_sign_space *space = setup->workspace;
    if (setup->private_key && !setup->verify_before_release)
        return setup->private_key + DL_KEY_TR;
    if (!setup->public_key)
        return tr_from_seed(setup, method);
    dl_hash_public_key(space->mu, &space->shake, setup->public_key, setup->set);
    return space->mu;
}

/* The last of the checks, and then the first write. */
DL_NOINLINE static dl_status prepare_mu(const dl_lowmem_setup *setup,
                                        const dl_lowmem_method *method, const dl_input *input)
{
    const dl_status fault = dl_check_input(setup, input);
    if (fault)
        return fault;
    dl_sign_space *space = setup->workspace;
    const uint8_t *tr = input->form == DL_FORM_MU ? NULL : find_tr(setup, method);
    dl_hash_input(space->mu, &space->shake, tr, input, setup->set);
    return DL_OK;
}

DL_NOINLINE static dl_status check_call(const dl_lowmem_setup *setup, const uint8_t *signature,
                                        size_t signature_bytes, const uint8_t *rnd,
                                        size_t rnd_bytes)
{
    return check_signer(setup, standard_method(setup), rnd, rnd_bytes)
               ?: dl_check_buffer(setup, signature, signature_bytes, setup->set->signature_bytes);
}

DL_INLINE dl_status check_progress(const dl_lowmem_setup *setup, const dl_lowmem_progress *progress)
{
    return progress ? dl_check_buffer(setup, progress, sizeof *progress, sizeof *progress) : DL_OK;
}

/* The input is passed by value, so that it is dead before the tail call. */
DL_INLINE dl_status prepare(const dl_lowmem_setup *setup, const dl_lowmem_method *method,
                            dl_input input)
{
    return prepare_mu(setup, method, &input);
}

DL_INLINE dl_status sign(const dl_lowmem_setup *setup, dl_lowmem_progress *progress,
                         uint8_t *signature, size_t signature_bytes, dl_input input,
                         const uint8_t *rnd, size_t rnd_bytes)
{
    return check_call(setup, signature, signature_bytes, rnd, rnd_bytes)
               ?: check_progress(setup, progress)
               ?: prepare(setup, standard_method(setup), input)
               ?: dl_sign_prepared(setup, standard_method(setup), progress, signature, rnd);
}

dl_status dl_lowmem_sign(const dl_lowmem_setup *setup, uint8_t *signature, size_t signature_bytes,
                         const uint8_t *message, size_t message_bytes, const uint8_t *context,
                         size_t context_bytes, const uint8_t *rnd, size_t rnd_bytes)
{
    const dl_input input = {DL_FORM_PURE, 0, message, message_bytes, context, context_bytes};
    return sign(setup, NULL, signature, signature_bytes, input, rnd, rnd_bytes);
}

dl_status dl_lowmem_sign_prehashed(const dl_lowmem_setup *setup, uint8_t *signature,
                                   size_t signature_bytes, dl_prehash prehash,
                                   const uint8_t *digest, size_t digest_bytes,
                                   const uint8_t *context, size_t context_bytes, const uint8_t *rnd,
                                   size_t rnd_bytes)
{
    const dl_input input = {DL_FORM_PREHASHED, prehash, digest,
                            digest_bytes,      context, context_bytes};
    return sign(setup, NULL, signature, signature_bytes, input, rnd, rnd_bytes);
}

dl_status dl_lowmem_sign_internal(const dl_lowmem_setup *setup, uint8_t *signature,
                                  size_t signature_bytes, const uint8_t *formatted,
                                  size_t formatted_bytes, const uint8_t *rnd, size_t rnd_bytes)
{
    const dl_input input = dl_bare_input(DL_FORM_INTERNAL, formatted, formatted_bytes);
    return sign(setup, NULL, signature, signature_bytes, input, rnd, rnd_bytes);
}

dl_status dl_lowmem_sign_mu(const dl_lowmem_setup *setup, uint8_t *signature,
                            size_t signature_bytes, const uint8_t *mu, size_t mu_bytes,
                            const uint8_t *rnd, size_t rnd_bytes)
{
    const dl_input input = dl_bare_input(DL_FORM_MU, mu, mu_bytes);
    return sign(setup, NULL, signature, signature_bytes, input, rnd, rnd_bytes);
}

dl_status dl_lowmem_sign_slice(const dl_lowmem_setup *setup, dl_lowmem_progress *progress,
                               uint8_t *signature, size_t signature_bytes, const uint8_t *mu,
                               size_t mu_bytes, const uint8_t *rnd, size_t rnd_bytes)
{
    const dl_input input = dl_bare_input(DL_FORM_MU, mu, mu_bytes);
    return dl_require(progress)
               ?: sign(setup, progress, signature, signature_bytes, input, rnd, rnd_bytes);
}

static bool can_sign_by(const dl_lowmem_method *method)
{
    const dl_strategy *s = method ? method->strategy : NULL;
    return s && !s->edge_weights && dl_policy_at(s->nonce) &&
           (s->nonce == DL_NONCE_FRESH || method->experimental) && s->order <= DL_ORDER_R0 &&
           (s->memory == DL_MEMORY_LOW || s->memory == DL_MEMORY_MINIMAL) &&
           s->product != DL_PRODUCT_PSPM32 && s->product != DL_PRODUCT_PSPM64 &&
           s->product != DL_PRODUCT_PSPM_NTT;
}

dl_status dl_lowmem_sign_by(const dl_lowmem_setup *setup, const dl_lowmem_method *method,
                            dl_lowmem_progress *progress, uint8_t *signature,
                            size_t signature_bytes, const dl_message *message, const uint8_t *rnd,
                            size_t rnd_bytes)
{
    return dl_require(message && can_sign_by(method))
               ?: check_signer(setup, method, rnd, rnd_bytes)
               ?: dl_require(signature || !setup->verify_before_release)
               ?: dl_check_optional(setup, signature, signature_bytes, setup->set->signature_bytes)
               ?: check_progress(setup, progress)
               ?: prepare(setup, method, dl_input_of(message))
               ?: dl_sign_prepared(setup, method, progress, signature, rnd);
}
