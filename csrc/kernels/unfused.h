/* The fused steps of the kernel table, written with its other kernels, and their parts. */
#ifndef DL_UNFUSED_H
#define DL_UNFUSED_H

#include "kernels/kernels.h"

/* Goes on with the shuffle of Algorithm 29, from c->count coefficients, until there are tau. */
void dl_shuffle_into_ball(dl_challenge *c, const uint8_t *bytes, unsigned count, unsigned tau);
/* y_hat = NTT(y), for the first `count` polynomials. */
void dl_transform_masks(const dl_kernels *k, const dl_masks *masks, unsigned count,
                        const dl_params *p);
/* Turns a row of A y in the NTT domain into w0, and packs its w1. */
void dl_decompose_row(const dl_kernels *k, dl_poly *w, uint8_t *w1, dl_poly *scratch,
                      const dl_params *p);
/* product_hints, given c t0, which it overwrites. */
int dl_hints_from_product(const dl_kernels *k, uint8_t hint[32], unsigned *weight, dl_poly *ct0,
                          const dl_poly *u, const uint8_t *w1, dl_poly *scratch,
                          const dl_params *p);

#define DL_UNFUSED(name) __typeof__(*((dl_kernels *)0)->name) dl_unfused_##name
DL_UNFUSED(sample_ball);
DL_UNFUSED(public_row);
DL_UNFUSED(prepare_row);
DL_UNFUSED(commit);
DL_UNFUSED(product_hints);

/* The table's entries, in groups that a back end takes or replaces whole. */
#define DL_UNFUSED_BALL .sample_ball = dl_unfused_sample_ball
#define DL_UNFUSED_PUBLIC_ROW .public_row = dl_unfused_public_row
#define DL_UNFUSED_COMMIT .prepare_row = dl_unfused_prepare_row, .commit = dl_unfused_commit
#define DL_UNFUSED_HINTS .product_hints = dl_unfused_product_hints
#define DL_UNFUSED_ENTRIES                                                                         \
    DL_UNFUSED_BALL, DL_UNFUSED_PUBLIC_ROW, DL_UNFUSED_COMMIT, DL_UNFUSED_HINTS

#endif
