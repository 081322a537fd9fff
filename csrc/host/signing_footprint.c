#include "host/signing_footprint.h"

#include "dilithium_lab_lowmem_research.h"

size_t dl_footprint_key(const dl_config *config)
{
    const int expands = config->strategy.memory == DL_MEMORY_FULL;
    return expands ? dl_signer_bytes(&config->params, &config->strategy) : 0;
}

size_t dl_footprint_workspace(const dl_config *config)
{
    switch (config->strategy.memory) {
    case DL_MEMORY_LOW:
        return DL_LOWMEM_SIGN_WORKSPACE_BYTES(config->params.k, false, false);
    case DL_MEMORY_MINIMAL:
        return DL_LOWMEM_SIGN_WORKSPACE_BYTES(config->params.k, true, false);
    default:
        return dl_sign_workspace_bytes(&config->params, &config->strategy, config->kernels, 1);
    }
}
