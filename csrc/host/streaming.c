/* The streaming code of csrc/lowmem, on this thread's workspace. */
#include "host/streaming.h"

#include "host/host.h"
#include "lowmem/workspaces.h"

size_t dl_streaming_bytes(dl_streaming_space space, const dl_params *params)
{
    const size_t bytes[] = {[DL_SPACE_KEYGEN] = DL_LOWMEM_KEYGEN_BYTES,
                            [DL_SPACE_LOW] = DL_LOWMEM_SIGN_BYTES(params->k),
                            [DL_SPACE_MINIMAL] = DL_LOWMEM_MINIMAL_SIGN_BYTES(params->k),
                            [DL_SPACE_VERIFY] = DL_LOWMEM_VERIFY_BYTES};
    return bytes[space];
}

dl_status dl_streaming_keygen(const dl_config *config, uint8_t *public_key, uint8_t *private_key,
                              const uint8_t *seed)
{
    void *workspace = dl_thread_workspace(DL_LOWMEM_KEYGEN_BYTES);
    if (!workspace)
        return DL_NO_MEMORY;
    return dl_lowmem_keygen(public_key, private_key, seed, &config->params, workspace);
}

dl_status dl_streaming_sign(const dl_config *config, const uint8_t *private_key,
                            const dl_request *request)
{
    const int minimal = config->strategy.memory == DL_MEMORY_MINIMAL;
    void *workspace = dl_thread_workspace(
        dl_streaming_bytes(minimal ? DL_SPACE_MINIMAL : DL_SPACE_LOW, &config->params));
    const dl_lowmem_request streamed = {.params = &config->params,
                                        .strategy = &config->strategy,
                                        .private_key = private_key,
                                        .message = request->message,
                                        .rnd = request->rnd,
                                        .signature = request->signature,
                                        .counts = request->counts};
    return workspace ? dl_lowmem_sign(&streamed, workspace) : DL_NO_MEMORY;
}

dl_status dl_streaming_verify(const dl_config *config, const uint8_t *public_key, dl_claim *claim)
{
    void *workspace = dl_thread_workspace(DL_LOWMEM_VERIFY_BYTES);
    if (!workspace)
        return DL_NO_MEMORY;
    claim->verdict =
        dl_lowmem_verify(public_key, claim->signature, &claim->message, &config->params, workspace);
    return DL_OK;
}

size_t dl_streaming_matrix(uint8_t *out, const uint8_t *key, const dl_params *params)
{
    const size_t bytes = DL_LOWMEM_MATRIX_BYTES(params->k * params->l);
    dl_shake workspace = {0};
    return !out || dl_lowmem_expand_matrix(out, bytes, key, params, &workspace) == DL_OK ? bytes
                                                                                         : 0;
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
