/* mu = H(tr || message), from a whole message or from its pieces. */
#include "lowmem/pieces.h"
#include "scheme/encoding.h"

_Static_assert(sizeof(dl_lowmem_hash) == sizeof(dl_shake), "the header's size");

void dl_start_message(dl_shake *shake, const uint8_t *tr, const dl_params *p)
{
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, tr, p->tr_bytes);
}

void dl_stream_message(uint8_t *mu, dl_shake *shake, const uint8_t *tr, const dl_message *message,
                       const dl_params *p)
{
    if (message->is_mu) {
        memcpy(mu, message->data, p->mu_bytes);
        return;
    }
    dl_start_message(shake, tr, p);
    dl_shake_absorb(shake, message->prefix, message->prefix_bytes);
    dl_shake_absorb(shake, message->data, message->data_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, mu, p->mu_bytes);
}

dl_status dl_lowmem_start_with_private_key(dl_lowmem_hash *hash, const uint8_t *private_key,
                                           const dl_params *params)
{
    if (!dl_can_stream(params))
        return DL_BAD_PARAMETERS;
    dl_start_message((dl_shake *)hash, private_key + DL_KEY_TR, params);
    return DL_OK;
}

dl_status dl_lowmem_start_with_public_key(dl_lowmem_hash *hash, const uint8_t *public_key,
                                          const dl_params *params)
{
    uint8_t tr[64];
    if (!dl_can_stream(params))
        return DL_BAD_PARAMETERS;
    dl_stream_digest(tr, params->tr_bytes, (dl_shake *)hash, public_key, params->public_key_bytes);
    dl_start_message((dl_shake *)hash, tr, params);
    return DL_OK;
}

void dl_lowmem_add(dl_lowmem_hash *hash, const uint8_t *piece, size_t bytes)
{
    dl_shake_absorb((dl_shake *)hash, piece, bytes);
}

dl_message dl_lowmem_finish(dl_lowmem_hash *hash, uint8_t mu[64], const dl_params *params)
{
    dl_shake_finish((dl_shake *)hash);
    dl_shake_squeeze((dl_shake *)hash, mu, params->mu_bytes);
    return (dl_message){.data = mu, .data_bytes = params->mu_bytes, .is_mu = 1};
}
