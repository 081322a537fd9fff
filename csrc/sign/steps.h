/* How one signer carries out the steps of an attempt. Every form of a step gives the same values.
 */
#ifndef DL_STEPS_H
#define DL_STEPS_H

#include "kernels/kernels.h"
#include "sign/checks.h"
#include "sign/masks.h"
#include "sign/policy.h"

/* Whether out = base + c * secrets[first ...], in `count` polynomials, stays below the bound. */
typedef struct {
    dl_poly *out;
    const dl_poly *base;
    unsigned first, count;
    int32_t bound;
} dl_sum;

/* Starts on a polynomial of y, and adds the blocks of its stream to `blocks`. In draw.c. */
typedef void dl_draw_step(dl_loop *loop, dl_poly *y, const uint8_t *seed, unsigned nonce,
                          uint32_t *blocks);
dl_draw_step dl_draw_sampled, dl_draw_packed;

/* From y to w0 and the packed w1; and one row of A NTT(y), for which it returns the number of
 * pointwise products. In commit.c. */
typedef void dl_commit_step(dl_loop *loop, dl_attempt *attempt);
dl_commit_step dl_commit_at_once, dl_commit_by_rows;
typedef unsigned dl_row_step(dl_loop *loop, dl_attempt *attempt, dl_poly *w_hat, unsigned row);
dl_row_step dl_row_afresh, dl_row_from_products, dl_row_from_sum;

/* Returns whether the sum passes, and sets failed_polynomial. In respond.c. */
typedef int dl_sum_step(dl_loop *loop, dl_attempt *attempt, const dl_sum *sum);
dl_sum_step dl_sum_by_vector, dl_sum_by_polynomial, dl_sum_by_coefficient, dl_sum_fused;

/* The same for |c t0| < gamma2. It leaves the hints and their weight in the loop. */
typedef int dl_hint_step(dl_loop *loop, dl_attempt *attempt);
dl_hint_step dl_hints_by_vector, dl_hints_by_row, dl_hints_fused;

/* Counts the products of the checks. In counts.c. */
typedef void dl_count_step(const dl_loop *loop, dl_attempt *attempt);
dl_count_step dl_count_as_done, dl_count_as_ntt;

typedef struct {
    const dl_policy *policy;
    const dl_order *order;
    const dl_order *unwatched_order; /* for when nobody reads which check failed */
    int z_first;

    dl_draw_step *draw;
    dl_commit_step *commit;
    dl_row_step *multiply_row; /* for dl_commit_by_rows */
    dl_sum_step *add_and_check;
    dl_hint_step *make_hints;
    dl_count_step *count;

    int masks_packed;          /* whether `draw` leaves y for `commit` to unpack */
    dl_first_layer mask_layer; /* of NTT(y) */
} dl_steps;

dl_steps dl_choose_steps(const dl_params *p, const dl_strategy *strategy,
                         const dl_kernels *kernels);

/* Two of those choices, which the size of the memory depends on. */
int dl_commits_at_once(const dl_strategy *strategy);
int dl_exits_early(const dl_strategy *strategy);

#endif
