/* The checks of an attempt, and the orders in which a signer can run them. */
#ifndef DL_CHECKS_H
#define DL_CHECKS_H

#include "common.h"

typedef struct dl_loop dl_loop;

typedef struct {
    const char *name;
    dl_outcome failure;
    int (*passes)(dl_loop *loop, dl_attempt *attempt);
    /* How many products with c it takes when it runs to its end. */
    enum { DL_NO_PRODUCTS, DL_L_PRODUCTS, DL_K_PRODUCTS } products;
    dl_kind kind; /* of a signer that runs it as well as the standard's */
} dl_check;

typedef struct {
    const char *name;
    /* Hashed into the mask seed if the order can change a signature: under nonce reuse, or with a
     * check that is not the standard's. Each order has its own, for good. */
    uint8_t tag;
    const dl_check *checks[DL_OUTCOMES]; /* up to the first NULL */
} dl_order;

/* The records for dl_strategy.order and for an outcome, or NULL if there is none. */
const dl_order *dl_order_at(unsigned order);
const dl_check *dl_check_for(unsigned outcome);

/* The worst kind among its checks, or unknown if it lacks one of the standard's. */
dl_kind dl_order_kind(const dl_order *order);
int dl_checks_z_first(const dl_order *order);

/* The standard's four, in attempt.c. */
int dl_z_passes(dl_loop *loop, dl_attempt *attempt);
int dl_r0_passes(dl_loop *loop, dl_attempt *attempt);
int dl_ct0_passes(dl_loop *loop, dl_attempt *attempt);
int dl_hints_pass(dl_loop *loop, dl_attempt *attempt);

#endif
