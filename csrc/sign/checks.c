/* One record for each check, and one for each order of them. Python's names, labels and counters
 * follow these. A new check is a value of dl_outcome, a record, and an order that lists it. */
#include "sign/checks.h"

static const dl_check z = {"z", DL_REJECT_Z, dl_z_passes, DL_L_PRODUCTS, DL_KIND_STANDARD};
static const dl_check r0 = {"r0", DL_REJECT_R0, dl_r0_passes, DL_K_PRODUCTS, DL_KIND_STANDARD};
static const dl_check ct0 = {"ct0", DL_REJECT_CT0, dl_ct0_passes, DL_K_PRODUCTS, DL_KIND_STANDARD};
static const dl_check hint = {"hint", DL_REJECT_HINT, dl_hints_pass, DL_NO_PRODUCTS,
                              DL_KIND_STANDARD};

/* ct0 reads what r0 has formed, and hint what ct0 has. */
static const dl_order orders[] = {
    [DL_ORDER_Z] = {"z", 0, {&z, &r0, &ct0, &hint}},
    [DL_ORDER_R0] = {"r0", 1, {&r0, &z, &ct0, &hint}},
};

enum { ORDERS = sizeof orders / sizeof *orders };

const dl_order *dl_order_at(unsigned order)
{
    return order < ORDERS ? &orders[order] : NULL;
}

/* The place of the check with that outcome, or DL_OUTCOMES. */
static unsigned place_in(const dl_order *order, unsigned outcome)
{
    for (unsigned n = 0; order->checks[n]; n++)
        if (order->checks[n]->failure == outcome)
            return n;
    return DL_OUTCOMES;
}

const dl_check *dl_check_for(unsigned outcome)
{
    for (const dl_order *order = orders; order < orders + ORDERS; order++)
        if (place_in(order, outcome) < DL_OUTCOMES)
            return order->checks[place_in(order, outcome)];
    return NULL;
}

int dl_checks_z_first(const dl_order *order)
{
    return place_in(order, DL_REJECT_Z) < place_in(order, DL_REJECT_R0);
}

dl_kind dl_order_kind(const dl_order *order)
{
    dl_kind kind = DL_KIND_STANDARD;
    unsigned outcomes = 0;
    for (const dl_check *const *check = order->checks; *check; check++) {
        kind = dl_worse_kind(kind, (*check)->kind);
        outcomes |= 1u << (*check)->failure;
    }
    const unsigned standard = (2u << DL_REJECT_HINT) - (1u << DL_REJECT_Z);
    return (outcomes & standard) == standard ? kind : DL_KIND_UNKNOWN;
}
