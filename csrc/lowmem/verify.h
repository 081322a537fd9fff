#ifndef DL_LOWMEM_VERIFY_H
#define DL_LOWMEM_VERIFY_H

#include "lowmem/workspaces.h"

dl_status dl_start_verifying(const dl_lowmem_setup *setup, const uint8_t *mu,
                             const uint8_t *stored);
dl_status dl_verify_rows(const dl_lowmem_setup *setup, const uint8_t *signature,
                         const uint8_t *stored);

/* Verifies mu, which may lie in the workspace before dl_verify_space's hash. The arguments have
 * been checked. `stored` is the setup's matrix, or NULL. The two steps are separate calls, so that
 * their frames do not add up on a core without tail calls. */
DL_INLINE dl_status dl_verify_prepared(const dl_lowmem_setup *setup, const uint8_t *signature,
                                       const uint8_t *mu, const uint8_t *stored)
{
    return dl_start_verifying(setup, mu, stored) ?: dl_verify_rows(setup, signature, stored);
}

#endif
