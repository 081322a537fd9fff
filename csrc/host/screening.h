/* A quicker way to judge attempts, whose time depends on the masks. It is ONLY FOR THROWAWAY KEYS,
 * and for callers that hand out the masks anyway. */
#ifndef DL_HOST_SCREENING_H
#define DL_HOST_SCREENING_H

#include "dilithium_lab.h"

/* Gives each request the counts that dl_sign would. It makes no signatures, so a request that asks
 * for one gets DL_BAD_PARAMETERS. */
dl_status dl_count_by_screening(const dl_request *requests, size_t count, void *workspace);

/* Fills a dl_steps with the steps that do so, which give verdicts but no z or hints. */
void dl_choose_screening(void *steps, const dl_signer *signer);

#endif
