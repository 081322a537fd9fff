/* Placeholder: core/combinations.py refuses the streaming strategies. */
#include "host/host.h"

dl_status dl_streaming_keygen(const dl_config *config, uint8_t *public_key, uint8_t *private_key,
                              const uint8_t *seed)
{
    (void)config, (void)public_key, (void)private_key, (void)seed;
    return DL_BAD_PARAMETERS;
}

dl_status dl_streaming_sign(const dl_config *config, const uint8_t *private_key,
                            const dl_request *request)
{
    (void)config, (void)private_key, (void)request;
    return DL_BAD_PARAMETERS;
}

dl_status dl_streaming_verify(const dl_config *config, const uint8_t *public_key, dl_claim *claim)
{
    (void)config, (void)public_key, (void)claim;
    return DL_BAD_PARAMETERS;
}
