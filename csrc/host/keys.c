/* Keys on the heap, and the routing of each call to the code for its strategy. */
#include "common.h"
#include "host/host.h"

#include <stdatomic.h>
#include <stdlib.h>

struct dl_key {
    const dl_config *config;
    uint8_t *memory; /* the signer, or else the key's encoding */
    size_t secret_bytes;
    const dl_signer *signer;
    _Atomic(void *) verifier; /* from malloc, once the first verification has made it */
};

static int streams(const dl_config *config)
{
    return config->strategy.memory != DL_MEMORY_FULL;
}

static int expands(const dl_config *config)
{
    return !streams(config) && !config->online;
}

dl_status dl_host_keygen(const dl_config *config, uint8_t *public_key, uint8_t *private_key,
                         const uint8_t *seed)
{
    const dl_params *p = &config->params;
    if (streams(config))
        return dl_streaming_keygen(config, public_key, private_key, seed);
    void *workspace = dl_thread_workspace(dl_keygen_workspace_bytes(p));
    if (!workspace)
        return DL_NO_MEMORY;
    dl_keygen(public_key, private_key, seed, p, config->kernels, workspace);
    return DL_OK;
}

dl_status dl_host_derive_public_key(const dl_config *config, uint8_t *public_key,
                                    const uint8_t *private_key)
{
    void *workspace = dl_thread_workspace(dl_keygen_workspace_bytes(&config->params));
    if (!workspace)
        return DL_NO_MEMORY;
    return dl_derive_public_key(public_key, private_key, &config->params, config->kernels,
                                workspace);
}

/* Aligning by hand is quicker than aligned_alloc, which splits and merges chunks. */
static uint8_t *aligned(void *memory)
{
    return (uint8_t *)memory + -(uintptr_t)memory % DL_ALIGNMENT;
}

static dl_key *allocate(const dl_config *config, size_t bytes)
{
    dl_key *key = malloc(sizeof *key + DL_ALIGNMENT + bytes);
    if (key)
        *key = (dl_key){.config = config, .memory = aligned(key + 1)};
    return key;
}

dl_key *dl_private_key_new(const dl_config *config, const uint8_t *private_key)
{
    const dl_params *p = &config->params;
    dl_key *key = allocate(config, expands(config) ? dl_signer_bytes(p, &config->strategy)
                                                   : p->private_key_bytes);
    if (key && expands(config))
        key->signer =
            dl_signer_expand(key->memory, private_key, p, &config->strategy, config->kernels);
    else if (key)
        memcpy(key->memory, private_key, key->secret_bytes = p->private_key_bytes);
    return key;
}

dl_key *dl_public_key_new(const dl_config *config, const uint8_t *public_key)
{
    dl_key *key = allocate(config, config->params.public_key_bytes);
    if (key)
        memcpy(key->memory, public_key, config->params.public_key_bytes);
    return key;
}

void dl_key_free(dl_key *key)
{
    if (!key)
        return;
    if (key->signer)
        dl_signer_wipe(key->memory);
    dl_wipe(key->memory, key->secret_bytes);
    free(key->verifier);
    free(key);
}

const dl_signer *dl_key_signer(const dl_key *key)
{
    return key->signer;
}

static size_t sign_workspace_bytes(const dl_config *config, size_t count)
{
    return dl_sign_workspace_bytes(&config->params, &config->strategy, config->kernels, count);
}

static dl_status sign_online(const dl_key *key, dl_request *request, const dl_sign_options *options)
{
    const dl_config *config = key->config;
    const size_t signer_bytes = dl_signer_bytes(&config->params, &config->strategy);
    uint8_t *memory = dl_thread_workspace(signer_bytes + sign_workspace_bytes(config, 1));
    if (!memory)
        return DL_NO_MEMORY;
    const dl_status status =
        dl_expand_and_sign(memory, key->memory, &config->params, &config->strategy, config->kernels,
                           request, options, memory + signer_bytes);
    dl_signer_wipe(memory);
    return status;
}

dl_status dl_key_sign_requests(const dl_key *key, dl_request *requests, size_t count,
                               const dl_sign_options *options)
{
    for (size_t n = 0; n < count; n++)
        requests[n].signer = key->signer;
    if (key->signer) {
        void *workspace = dl_thread_workspace(sign_workspace_bytes(key->config, count));
        return workspace ? dl_sign(requests, count, options, workspace) : DL_NO_MEMORY;
    }
    dl_status status = DL_OK;
    for (size_t n = 0; n < count && status == DL_OK; n++)
        status = streams(key->config) ? dl_streaming_sign(key->config, key->memory, &requests[n])
                                      : sign_online(key, &requests[n], options);
    return status;
}

static dl_message message(const uint8_t *prefix, size_t prefix_bytes, const uint8_t *data,
                          size_t data_bytes)
{
    return (dl_message){prefix, prefix_bytes, data, data_bytes, .is_mu = !prefix};
}

dl_status dl_key_sign(const dl_key *key, uint8_t *signature, const uint8_t *prefix,
                      size_t prefix_bytes, const uint8_t *data, size_t data_bytes,
                      const uint8_t *rnd, dl_pool *pool)
{
    dl_request request = {.message = message(prefix, prefix_bytes, data, data_bytes),
                          .rnd = rnd,
                          .signature = signature};
    return dl_key_sign_requests(key, &request, 1, &(dl_sign_options){.pool = pool});
}

dl_status dl_key_new_and_sign(dl_key **key, const dl_config *config, const uint8_t *private_key,
                              dl_request *request)
{
    if (!expands(config)) {
        *key = dl_private_key_new(config, private_key);
        return *key ? dl_key_sign_requests(*key, request, 1, NULL) : DL_NO_MEMORY;
    }
    void *workspace = dl_thread_workspace(sign_workspace_bytes(config, 1));
    *key = workspace ? allocate(config, dl_signer_bytes(&config->params, &config->strategy)) : NULL;
    if (!*key)
        return DL_NO_MEMORY;
    const dl_status status =
        dl_expand_and_sign((*key)->memory, private_key, &config->params, &config->strategy,
                           config->kernels, request, NULL, workspace);
    (*key)->signer = request->signer;
    return status;
}

dl_status dl_key_sign_many(const dl_key *key, uint8_t *signatures, const uint8_t *prefix,
                           size_t prefix_bytes, const uint8_t *data, const size_t *lengths,
                           size_t count, const uint8_t *rnd)
{
    const dl_params *p = &key->config->params;
    dl_request *requests = calloc(count + 1, sizeof *requests);
    if (!requests)
        return DL_NO_MEMORY;
    for (size_t n = 0; n < count; data += lengths[n++]) {
        requests[n].message = message(prefix, prefix_bytes, data, lengths[n]);
        requests[n].rnd = rnd ? rnd + n * p->rnd_bytes : NULL;
        requests[n].signature = signatures + n * p->signature_bytes;
    }
    const dl_status status = dl_key_sign_requests(key, requests, count, NULL);
    free(requests);
    return status;
}

dl_status dl_key_fill_pool(const dl_key *key, dl_pool *pool, size_t count, const uint8_t *seed)
{
    void *workspace = dl_thread_workspace(sign_workspace_bytes(key->config, 1));
    if (!workspace)
        return DL_NO_MEMORY;
    dl_pool_fill(pool, count, key->signer, seed, workspace);
    return DL_OK;
}

/* Threads that race here each expand the key, and the first to finish keeps its work. */
static dl_status verify_first(dl_key *key, dl_claim *claim, void *workspace)
{
    const dl_config *config = key->config;
    void *none = NULL;
    void *memory = malloc(DL_ALIGNMENT + dl_verifier_bytes(&config->params, &config->strategy));
    if (!memory)
        return DL_NO_MEMORY;
    dl_expand_and_verify(aligned(memory), key->memory, &config->params, &config->strategy,
                         config->kernels, claim, workspace);
    if (!atomic_compare_exchange_strong(&key->verifier, &none, memory))
        free(memory);
    return DL_OK;
}

static dl_status verify_claims(const dl_key *key, dl_claim *claims, size_t count)
{
    const dl_config *config = key->config;
    dl_status status = DL_OK;
    if (streams(config) || count == 0) {
        for (size_t n = 0; n < count && status == DL_OK; n++)
            status = dl_streaming_verify(config, key->memory, &claims[n]);
        return status;
    }
    void *workspace =
        dl_thread_workspace(dl_verify_workspace_bytes(&config->params, config->kernels, count));
    if (!workspace)
        return DL_NO_MEMORY;
    if (!key->verifier) {
        status = verify_first((dl_key *)key, claims++, workspace);
        count--;
    }
    if (status == DL_OK && count)
        dl_verify((const dl_verifier *)aligned(key->verifier), claims, count, workspace);
    return status;
}

dl_status dl_key_verify(const dl_key *key, const uint8_t *signature, const uint8_t *prefix,
                        size_t prefix_bytes, const uint8_t *data, size_t data_bytes)
{
    dl_claim claim = {message(prefix, prefix_bytes, data, data_bytes), signature, DL_BAD_CHALLENGE};
    const dl_status status = verify_claims(key, &claim, 1);
    return status == DL_OK ? claim.verdict : status;
}

dl_status dl_key_verify_many(const dl_key *key, uint8_t *valid, const uint8_t *signatures,
                             const uint8_t *prefix, size_t prefix_bytes, const uint8_t *data,
                             const size_t *lengths, size_t count)
{
    dl_claim *claims = calloc(count + 1, sizeof *claims);
    if (!claims)
        return DL_NO_MEMORY;
    for (size_t n = 0; n < count; data += lengths[n++])
        claims[n] =
            (dl_claim){message(prefix, prefix_bytes, data, lengths[n]),
                       signatures + n * key->config->params.signature_bytes, DL_BAD_CHALLENGE};
    const dl_status status = verify_claims(key, claims, count);
    for (size_t n = 0; n < count; n++)
        valid[n] = claims[n].verdict == DL_OK;
    free(claims);
    return status;
}
