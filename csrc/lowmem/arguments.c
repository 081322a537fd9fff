#include "lowmem/arguments.h"

dl_status dl_check_buffer(const dl_lowmem_setup *setup, const void *buffer, size_t bytes,
                          size_t wanted)
{
    if (bytes != wanted)
        return DL_BAD_LENGTH;
    const uintptr_t start = (uintptr_t)buffer, workspace = (uintptr_t)setup->workspace;
    const bool apart = start - workspace >= setup->workspace_bytes && workspace - start >= bytes;
    return dl_require(!bytes || (buffer && (apart || !workspace)));
}

dl_status dl_check_optional(const dl_lowmem_setup *setup, const void *buffer, size_t bytes,
                            size_t wanted)
{
    return buffer || bytes ? dl_check_buffer(setup, buffer, bytes, wanted) : DL_OK;
}

static bool can_stream(const dl_params *p)
{
    return p && p->generation != DL_ROUND2 && !p->aes && p->tau <= DL_LOWMEM_MAX_TAU;
}

dl_status dl_check_setup(const dl_lowmem_setup *s)
{
    if (!s || !can_stream(s->set))
        return DL_BAD_PARAMETERS;
    const dl_params *p = s->set;
    return dl_check_buffer(s, s, sizeof *s, sizeof *s)
               ?: dl_check_optional(s, s->public_key, s->public_key_bytes, p->public_key_bytes)
               ?: dl_check_optional(s, s->private_key, s->private_key_bytes, p->private_key_bytes)
               ?: dl_check_optional(s, s->seed, s->seed_bytes, p->seed_bytes);
}

dl_status dl_check_workspace(const dl_lowmem_setup *setup, size_t needed)
{
    if (setup->workspace_bytes < needed)
        return DL_NO_MEMORY;
    return dl_require(setup->workspace && (uintptr_t)setup->workspace % 8 == 0);
}
