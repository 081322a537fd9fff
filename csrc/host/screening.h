/* A quicker way to count attempts, FOR THROWAWAY KEYS ONLY: its time depends on the masks. */
#ifndef DL_HOST_SCREENING_H
#define DL_HOST_SCREENING_H

#include "dilithium_lab.h"

/* Gives each request the counts that dl_sign would. It makes no signatures, so a request that asks
 * for one gets DL_BAD_PARAMETERS. */
dl_status dl_count_by_screening(const dl_request *requests, size_t count, void *workspace);

#endif
