/* The nonce policy. */
#ifndef DL_POLICY_H
#define DL_POLICY_H

#include "common.h"

/* How many polynomials at the head of y to draw after a rejection. */
unsigned dl_redraw_after(const dl_strategy *strategy, unsigned l, dl_outcome outcome,
                         unsigned failed_polynomial);

#endif
