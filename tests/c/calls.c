/* The core's functions, each given exactly the memory that it asks for. */
#include "dilithium_lab_lowmem_research.h"
#include "harness.h"

void (*inspect_workspace)(const void *workspace, size_t bytes);

void *allocate(size_t bytes)
{
    void *memory = NULL;
    EXPECT(posix_memalign(&memory, DL_ALIGNMENT, bytes) == 0);
    return memory;
}

void *duplicate(const void *data, size_t bytes)
{
    return memcpy(allocate(bytes), data, bytes);
}

/* Not zeros: the core must not count on them. */
static void *new_workspace(size_t bytes)
{
    return memset(allocate(bytes), 0xa5, bytes);
}

static void free_workspace(void *workspace, size_t bytes)
{
    if (inspect_workspace)
        inspect_workspace(workspace, bytes);
    free(workspace);
}

static int streams(const test_case *t)
{
    return t->strategy.memory != DL_MEMORY_FULL;
}

static dl_lowmem_setup new_setup(const test_case *t, size_t bytes)
{
    return (dl_lowmem_setup){
        .set = t->p, .workspace = new_workspace(bytes), .workspace_bytes = bytes};
}

void generate_key(test_case *t, const uint8_t *seed)
{
    const dl_params *p = t->p;
    const dl_lowmem_setup setup =
        new_setup(t, streams(t) ? DL_ML_DSA_KEYGEN_WORKSPACE_BYTES : dl_keygen_workspace_bytes(p));
    if (streams(t))
        EXPECT(dl_lowmem_keygen(&setup, t->public_key, p->public_key_bytes, t->private_key,
                                p->private_key_bytes, seed, p->seed_bytes) == DL_OK);
    else
        dl_keygen(t->public_key, t->private_key, seed, p, t->kernels, setup.workspace);
    free_workspace(setup.workspace, setup.workspace_bytes);
}

dl_status derive_public_key(const test_case *t, uint8_t *public_key)
{
    const size_t bytes = dl_keygen_workspace_bytes(t->p);
    void *workspace = new_workspace(bytes);
    const dl_status status =
        dl_derive_public_key(public_key, t->private_key, t->p, t->kernels, workspace);
    free_workspace(workspace, bytes);
    return status;
}

dl_signer *expand_signer(const test_case *t)
{
    void *memory = new_workspace(dl_signer_bytes(t->p, &t->strategy));
    EXPECT(dl_signer_expand(memory, t->private_key, t->p, &t->strategy, t->kernels) == memory);
    return memory;
}

static dl_status stream_signature(const test_case *t, const dl_request *r)
{
    const dl_params *p = t->p;
    const bool minimal = t->strategy.memory == DL_MEMORY_MINIMAL;
    dl_lowmem_setup setup = new_setup(t, DL_LOWMEM_SIGN_WORKSPACE_BYTES(p->k, minimal, false));
    setup.private_key = t->private_key, setup.private_key_bytes = p->private_key_bytes;
    const dl_lowmem_method method = {&t->strategy, .experimental = true, .counts = r->counts};
    const dl_status status = dl_lowmem_sign_by(&setup, &method, NULL, r->signature,
                                               r->signature ? p->signature_bytes : 0, &r->message,
                                               r->rnd, r->rnd ? p->rnd_bytes : 0);
    free_workspace(setup.workspace, setup.workspace_bytes);
    return status;
}

dl_status sign(const test_case *t, const dl_request *requests, size_t count, dl_pool *pool)
{
    if (streams(t)) {
        dl_status status = DL_OK;
        for (size_t n = 0; n < count && status == DL_OK; n++)
            status = stream_signature(t, &requests[n]);
        return status;
    }
    const size_t bytes = dl_sign_workspace_bytes(t->p, &t->strategy, t->kernels, count);
    void *workspace = new_workspace(bytes);
    const dl_status status = dl_sign(requests, count, &(dl_sign_options){.pool = pool}, workspace);
    free_workspace(workspace, bytes);
    return status;
}

dl_pool fill_pool(const test_case *t, const dl_signer *signer, size_t count, int packed,
                  const uint8_t seed[64])
{
    dl_pool pool = {.entries = allocate(count * dl_pool_entry_bytes(t->p, packed)),
                    .packed = packed};
    const size_t bytes = dl_sign_workspace_bytes(t->p, &t->strategy, t->kernels, 1);
    void *workspace = new_workspace(bytes);
    dl_pool_fill(&pool, count, signer, seed, workspace);
    free_workspace(workspace, bytes);
    return pool;
}

static void stream_verdicts(const test_case *t, dl_claim *claims, size_t count)
{
    dl_lowmem_setup setup = new_setup(t, DL_ML_DSA_VERIFY_WORKSPACE_BYTES);
    setup.public_key = t->public_key, setup.public_key_bytes = t->p->public_key_bytes;
    for (dl_claim *c = claims; c < claims + count; c++)
        c->verdict =
            dl_lowmem_verify_message(&setup, c->signature, t->p->signature_bytes, &c->message);
    free(setup.workspace);
}

void verify(const test_case *t, dl_claim *claims, size_t count)
{
    if (streams(t)) {
        stream_verdicts(t, claims, count);
        return;
    }
    void *memory = new_workspace(dl_verifier_bytes(t->p, &t->strategy));
    void *workspace = new_workspace(dl_verify_workspace_bytes(t->p, t->kernels, count));
    dl_verify(dl_verifier_expand(memory, t->public_key, t->p, &t->strategy, t->kernels), claims,
              count, workspace);
    free(memory), free(workspace);
}

dl_request *new_requests(const test_case *t, size_t count)
{
    dl_request *requests = allocate(count * sizeof *requests);
    for (size_t n = 0; n < count; n++) {
        dl_message message = {.is_mu = n % 5 == 4};
        message.prefix_bytes = message.is_mu ? 0 : random_below(3) * random_below(129);
        message.prefix = random_bytes(message.prefix_bytes);
        message.data_bytes = message.is_mu ? t->p->mu_bytes : random_below(3) * random_below(300);
        message.data = random_bytes(message.data_bytes);
        requests[n] = (dl_request){.message = message,
                                   .rnd = n % 2 ? NULL : random_bytes(t->p->rnd_bytes),
                                   .signature = allocate(t->p->signature_bytes),
                                   .counts = n % 3 ? allocate(sizeof(dl_counts)) : NULL};
    }
    return requests;
}

void free_requests(dl_request *requests, size_t count)
{
    for (dl_request *r = requests; r < requests + count; r++) {
        free((void *)r->message.prefix), free((void *)r->message.data), free((void *)r->rnd);
        free(r->signature), free(r->counts);
    }
    free(requests);
}

dl_status expand_and_sign(const test_case *t, dl_request *request, dl_signer **signer)
{
    if (streams(t)) {
        *signer = NULL;
        return stream_signature(t, request);
    }
    const size_t bytes = dl_sign_workspace_bytes(t->p, &t->strategy, t->kernels, 1);
    void *workspace = new_workspace(bytes);
    *signer = new_workspace(dl_signer_bytes(t->p, &t->strategy));
    const dl_status status = dl_expand_and_sign(*signer, t->private_key, t->p, &t->strategy,
                                                t->kernels, request, NULL, workspace);
    free_workspace(workspace, bytes);
    EXPECT(request->signer == *signer);
    return status;
}

void sign_all(const test_case *t, dl_request *requests, size_t count)
{
    dl_signer *signer;
    for (size_t n = 0; n < count; n++)
        memset(requests[n].signature, 0, t->p->signature_bytes);
    EXPECT(expand_and_sign(t, requests, &signer) == DL_OK);
    for (size_t n = 1; n < count; n++)
        requests[n].signer = signer;
    EXPECT(count == 1 || sign(t, requests + 1, count - 1, NULL) == DL_OK);
    free(signer);
}

int all_verify(const test_case *t, const dl_request *requests, size_t count)
{
    dl_claim *claims = allocate(count * sizeof *claims);
    for (size_t n = 0; n < count; n++)
        claims[n] = (dl_claim){requests[n].message, requests[n].signature, DL_BAD_KEY};
    verify(t, claims, count);
    size_t accepted = 0;
    for (size_t n = 0; n < count; n++)
        accepted += claims[n].verdict == DL_OK;
    free(claims);
    return accepted == count;
}
