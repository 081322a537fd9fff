/* The checks that a call makes before it writes anything. Each returns DL_OK, which is 0, or the
 * fault, so `a ?: b` gives the first fault of two. */
#ifndef DL_LOWMEM_ARGUMENTS_H
#define DL_LOWMEM_ARGUMENTS_H

#include "dilithium_lab_lowmem_research.h"

/* The set, and the lengths of whichever keys there are. The other checks come after this one. */
dl_status dl_check_setup(const dl_lowmem_setup *setup);
dl_status dl_check_workspace(const dl_lowmem_setup *setup, size_t needed);

/* It has the wanted length, is not NULL unless that is 0, and lies outside the workspace. */
dl_status dl_check_buffer(const dl_lowmem_setup *setup, const void *buffer, size_t bytes,
                          size_t wanted);
/* The same, or it is NULL, 0. */
dl_status dl_check_optional(const dl_lowmem_setup *setup, const void *buffer, size_t bytes,
                            size_t wanted);

static inline dl_status dl_require(bool holds)
{
    return holds ? DL_OK : DL_BAD_PARAMETERS;
}

#endif
