#include "host/rules.h"

#include "scheme/binding.h"
#include "scheme/sample.h"
#include "sign/steps.h"

const char *dl_policy_name(unsigned nonce)
{
    return dl_policy_at(nonce) ? dl_policy_at(nonce)->name : NULL;
}

const char *dl_order_name(unsigned order)
{
    return dl_order_at(order) ? dl_order_at(order)->name : NULL;
}

const char *dl_outcome_name(unsigned outcome)
{
    if (outcome == DL_ACCEPT)
        return "accept";
    return dl_check_for(outcome) ? dl_check_for(outcome)->name : NULL;
}

const char *dl_check_name(unsigned order, unsigned n)
{
    const dl_check *check = dl_order_at(order)->checks[n];
    return check ? check->name : NULL;
}

unsigned dl_strategy_redraws(const dl_strategy *strategy, unsigned l, dl_outcome outcome,
                             unsigned failed_polynomial)
{
    const int z_first = dl_checks_z_first(dl_order_at(strategy->order));
    const dl_rejection rejection = {l, z_first, outcome, failed_polynomial};
    return dl_policy_at(strategy->nonce)->redraw(&rejection);
}

int dl_weights_are_wide(const dl_params *params, const uint32_t *weights)
{
    return dl_edge_is_wide(params, weights);
}

unsigned dl_keygen_binding(uint8_t out[32], const dl_params *params)
{
    _Static_assert(DL_DESCRIPTION_BYTES <= 32, "the description fits");
    return dl_describe(out, params, NULL);
}
