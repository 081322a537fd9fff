/* The core's rules, for Python to take its names and its model's policies from. */
#ifndef DL_HOST_RULES_H
#define DL_HOST_RULES_H

#include "dilithium_lab.h"

/* The names of dl_strategy.nonce, dl_strategy.order and dl_outcome; NULL after the last. */
const char *dl_policy_name(unsigned nonce);
const char *dl_order_name(unsigned order);
const char *dl_outcome_name(unsigned outcome);
/* The name of check n of that order; NULL after the last. */
const char *dl_check_name(unsigned order, unsigned n);

/* How many polynomials of y the strategy draws again after that rejection. */
unsigned dl_strategy_redraws(const dl_strategy *strategy, unsigned l, dl_outcome outcome,
                             unsigned failed_polynomial);

/* Whether a mask with these weights spends half of its stream on cut-offs: see scheme/edge.c. */
int dl_weights_are_wide(const dl_params *params, const uint32_t *weights);

/* What key generation hashes after the seed and the ranks. Returns its length: 0 unless the
 * parameters are custom. */
unsigned dl_keygen_binding(uint8_t out[32], const dl_params *params);

#endif
