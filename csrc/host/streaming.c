/* The streaming code of csrc/lowmem, on this thread's workspace. */
#include "host/streaming.h"

#include "host/arrays.h"
#include "host/host.h"
#include "lowmem/workspaces.h"
#include "scheme/encoding.h"

size_t dl_streaming_bytes(dl_streaming_space space, const dl_params *params)
{
    if (space == DL_SPACE_KEYGEN)
        return DL_ML_DSA_KEYGEN_WORKSPACE_BYTES;
    if (space == DL_SPACE_VERIFY)
        return DL_ML_DSA_VERIFY_WORKSPACE_BYTES;
    return DL_LOWMEM_SIGN_WORKSPACE_BYTES(params->k, space == DL_SPACE_MINIMAL, false);
}

/* If there is no memory, its workspace is empty, and the calls return DL_NO_MEMORY. */
static dl_lowmem_setup setup_for(dl_streaming_space space, const dl_params *p,
                                 const uint8_t *public_key)
{
    const size_t bytes = dl_streaming_bytes(space, p);
    void *workspace = dl_thread_workspace(bytes);
    return (dl_lowmem_setup){.set = p,
                             .workspace = workspace,
                             .workspace_bytes = workspace ? bytes : 0,
                             .public_key = public_key,
                             .public_key_bytes = public_key ? p->public_key_bytes : 0};
}

dl_status dl_streaming_keygen(const dl_config *config, uint8_t *public_key, uint8_t *private_key,
                              const uint8_t *seed)
{
    const dl_params *p = &config->params;
    const dl_lowmem_setup setup = setup_for(DL_SPACE_KEYGEN, p, NULL);
    return dl_lowmem_keygen(&setup, public_key, p->public_key_bytes, private_key,
                            p->private_key_bytes, seed, p->seed_bytes);
}

/* Gives a setup all of A as a stored matrix, drawn by the back end, after its workspace. */
static void store_matrix(dl_lowmem_setup *setup, const dl_kernels *kernels)
{
    const dl_params *p = setup->set;
    const size_t entries = p->k * p->l, bytes = DL_LOWMEM_MATRIX_BYTES(entries);
    const size_t a_bytes = entries * sizeof(dl_poly);
    const size_t total = setup->workspace_bytes + a_bytes + bytes + 3 * DL_ALIGNMENT;
    dl_arena arena = {dl_thread_workspace(total), 0};
    if (!(setup->workspace = dl_take(&arena, setup->workspace_bytes))) {
        setup->workspace_bytes = 0;
        return;
    }
    int32_t *a = dl_take(&arena, a_bytes);
    dl_stored_matrix *stored = dl_take(&arena, bytes);
    memcpy(stored->rho, setup->private_key + DL_KEY_RHO, sizeof stored->rho);
    DL_DECLASSIFY(stored->rho, sizeof stored->rho, DL_PUBLIC_RHO);
    stored->columns = (uint8_t)p->l, stored->count = (uint8_t)entries;

    dl_array_expand_a(kernels, a, p, stored->rho);
    uint8_t *out = (uint8_t *)stored->entries;
    for (size_t j = 0; j < entries * DL_N; j += 2, out += 6) /* the next store covers the rest */
        dl_store64(out, (uint64_t)a[j] | (uint64_t)a[j + 1] << 24);
    dl_write_checksum(stored);
    setup->matrix = (const uint8_t *)stored, setup->matrix_bytes = bytes;
}

/* A simulation wants only the counts, which do not feel a stored matrix, so it takes that quicker
 * way. Python has its own gate for strategies that are outside the standard. */
dl_status dl_streaming_sign(const dl_config *config, const uint8_t *private_key,
                            const dl_request *r)
{
    const dl_params *p = &config->params;
    const bool minimal = config->strategy.memory == DL_MEMORY_MINIMAL;
    dl_lowmem_setup setup = setup_for(minimal ? DL_SPACE_MINIMAL : DL_SPACE_LOW, p, NULL);
    setup.private_key = private_key, setup.private_key_bytes = p->private_key_bytes;
    if (!r->signature)
        store_matrix(&setup, config->kernels);
    const dl_lowmem_method method = {&config->strategy, .experimental = true, .counts = r->counts};
    return dl_lowmem_sign_by(&setup, &method, NULL, r->signature,
                             r->signature ? p->signature_bytes : 0, &r->message, r->rnd,
                             r->rnd ? p->rnd_bytes : 0);
}

dl_status dl_streaming_verify(const dl_config *config, const uint8_t *public_key, dl_claim *claim)
{
    const dl_params *p = &config->params;
    const dl_lowmem_setup setup = setup_for(DL_SPACE_VERIFY, p, public_key);
    claim->verdict =
        dl_lowmem_verify_message(&setup, claim->signature, p->signature_bytes, &claim->message);
    return claim->verdict == DL_NO_MEMORY ? DL_NO_MEMORY : DL_OK;
}

size_t dl_streaming_matrix(uint8_t *out, const uint8_t *public_key, const dl_params *params)
{
    const size_t bytes = DL_LOWMEM_MATRIX_BYTES(params->k * params->l);
    const dl_lowmem_setup setup = setup_for(DL_SPACE_KEYGEN, params, public_key);
    return !out || dl_lowmem_expand_matrix(&setup, out, bytes) == DL_OK ? bytes : 0;
}

#define SLOT(type, field)                                                                          \
    (dl_slot)                                                                                      \
    {                                                                                              \
        #field, offsetof(type, field), sizeof((type *)0)->field                                    \
    }

static dl_slot *signing_slots(dl_slot *next, int minimal, const dl_params *params)
{
    *next++ = SLOT(dl_sign_space, poly);
    *next++ = SLOT(dl_sign_space, shake);
    *next++ = SLOT(dl_sign_space, mu);
    *next++ = SLOT(dl_sign_space, mask_seed);
    *next++ = SLOT(dl_sign_space, c_tilde);
    *next++ = SLOT(dl_sign_space, nonce);
    *next++ = SLOT(dl_sign_space, c);
    if (minimal) {
        *next++ = SLOT(dl_minimal_space, w);
        *next++ = SLOT(dl_minimal_space, hash);
        *next++ = (dl_slot){"hints", offsetof(dl_minimal_space, hints), 32 * params->k};
    } else {
        *next++ = (dl_slot){"w", offsetof(dl_low_space, w), params->k * sizeof(dl_row)};
        *next++ = (dl_slot){"hints", offsetof(dl_low_space, w), 32 * params->k};
    }
    return next;
}

size_t dl_streaming_slots(dl_slot slots[DL_MOST_SLOTS], dl_streaming_space space,
                          const dl_params *params)
{
    dl_slot *next = slots;
    if (space == DL_SPACE_KEYGEN) {
        *next++ = SLOT(dl_keygen_space, poly);
        *next++ = SLOT(dl_keygen_space, shake);
        *next++ = SLOT(dl_keygen_space, t);
        *next++ = SLOT(dl_keygen_space, rho_prime);
    } else if (space == DL_SPACE_VERIFY) {
        *next++ = SLOT(dl_verify_space, poly);
        *next++ = SLOT(dl_verify_space, shake);
        *next++ = SLOT(dl_verify_space, w);
        *next++ = SLOT(dl_verify_space, hash);
        *next++ = SLOT(dl_verify_space, c);
    } else {
        next = signing_slots(next, space == DL_SPACE_MINIMAL, params);
    }
    return (size_t)(next - slots);
}
