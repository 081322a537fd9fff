#include "host/signing_footprint.h"

#include "dilithium_lab_lowmem.h"

size_t dl_footprint_key(const dl_config *config)
{
    const int expands = config->strategy.memory == DL_MEMORY_FULL;
    return expands ? dl_signer_bytes(&config->params, &config->strategy) : 0;
}

size_t dl_footprint_workspace(const dl_config *config)
{
    switch (config->strategy.memory) {
    case DL_MEMORY_LOW:
        return DL_LOWMEM_SIGN_BYTES(config->params.k);
    case DL_MEMORY_MINIMAL:
        return DL_LOWMEM_MINIMAL_SIGN_BYTES(config->params.k);
    default:
        return dl_sign_workspace_bytes(&config->params, &config->strategy, config->kernels, 1);
    }
}
