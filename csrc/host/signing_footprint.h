/* The memory that signing takes under a configuration, stack aside. */
#ifndef DL_HOST_SIGNING_FOOTPRINT_H
#define DL_HOST_SIGNING_FOOTPRINT_H

#include "host/host.h"

/* The expanded key. A streaming strategy has none. */
size_t dl_footprint_key(const dl_config *config);
/* The workspace for one signature. */
size_t dl_footprint_workspace(const dl_config *config);

#endif
