#include "sign/policy.h"

/* Sprenkels and Westerbaan, Algorithms 2 and 3. A polynomial that has been through a z verdict is
 * biased by it, and must go. So with z first, prefix resampling gives up everything when r0
 * fails, and tail reuse, which does not, is the known-biased control. By the ct0 and hint checks,
 * all of y has passed z. */
unsigned dl_redraw_after(const dl_strategy *strategy, unsigned l, dl_outcome outcome,
                         unsigned failed_polynomial)
{
    if (strategy->nonce == DL_NONCE_PREFIX && outcome == DL_REJECT_Z)
        return failed_polynomial + 1;
    const int keeps_tail = strategy->nonce == DL_NONCE_TAIL ||
                           (strategy->nonce == DL_NONCE_PREFIX && strategy->order == DL_ORDER_R0);
    return keeps_tail && outcome == DL_REJECT_R0 ? 1 : l;
}
