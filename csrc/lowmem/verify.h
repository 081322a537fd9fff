#ifndef DL_LOWMEM_VERIFY_H
#define DL_LOWMEM_VERIFY_H

#include "lowmem/workspaces.h"

/* Verifies mu, which may lie in the workspace before dl_verify_space's hash. The arguments have
 * been checked. `stored` is the setup's matrix, or NULL. */
dl_status dl_verify_prepared(const dl_lowmem_setup *setup, const uint8_t *signature,
                             const uint8_t *mu, const uint8_t *stored);

#endif
