/* The signing loop's state, and its four stages: mask, commit, challenge, respond. */
#ifndef DL_ATTEMPT_H
#define DL_ATTEMPT_H

#include "hash/sponges.h"
#include "sign/policy.h"
#include "sign/signer.h"

/* One signature in the making. */
typedef struct {
    const dl_request *request; /* NULL once it is done */
    uint8_t mu[64], mask_seed[64];
    unsigned next_nonce;
    unsigned redraw; /* how many polynomials at the head of y the next attempt draws */
    dl_counts counts;
} dl_signing;

/* What a lane holds. */
struct dl_attempt {
    const dl_signer *signer;
    dl_signing *signing;
    dl_counts counts;            /* this attempt's; they join the signing's if it is reached */
    unsigned redrawn;            /* 0 if it came from a pool */
    uint16_t nonce[DL_MAX_RANK]; /* of each polynomial of y */
    dl_poly *y, *w0;
    uint8_t *w1;    /* packed */
    dl_poly *y_hat; /* the lane's own only if the cache needs it */
    dl_poly *cache; /* under nonce reuse: every A[i][j] y[j], or each row's sum over the tail */
    uint8_t c_tilde[64];
    dl_challenge c;
    dl_outcome outcome;
    unsigned failed_polynomial; /* the first that failed the z or r0 check */
};

/* A ring of masks for a single signature, drawn ahead in Keccak lanes that would have run empty.
 * Nonce n has slot n % size. */
typedef struct {
    dl_poly *y;
    uint32_t *blocks; /* that each took */
    unsigned size;    /* a multiple of l, or 0 if the schedule has no ring */
    unsigned oldest;  /* the first nonce that is still needed */
    unsigned drawn;   /* the first that has not been started */
} dl_lookahead;

typedef struct {
    const dl_params *p;
    const dl_kernels *kernels;
    const dl_strategy *strategy;
    dl_sponges *sponges;
    dl_attempt *lanes;
    dl_lookahead ahead;
    int watched; /* whether anyone reads the outcomes */
    /* Scratch that the lanes take turns with. */
    dl_poly *row;   /* of a packed matrix */
    dl_poly *z, *u; /* u = w0 - c s2 */
    dl_poly *temporary, *ct0;
    uint8_t *hints;
    dl_multiplier *multiplier;
} dl_loop;

/* Whether products are computed one polynomial at a time, each followed by its check. */
static inline int dl_exits_early(const dl_strategy *strategy)
{
    return strategy->early_exit != DL_EXIT_VECTOR || strategy->product == DL_PRODUCT_AUTO;
}

/* Whether the first stage leaves masks as they are squeezed, for the second to unpack. Those that
 * are drawn ahead in vain then cost less. Only masks that refuse no candidate can wait. */
static inline int dl_masks_stay_packed(const dl_loop *loop)
{
    return DL_MAX_LANES > 1 && loop->kernels->lanes > 1 && loop->p->generation != DL_ROUND2 &&
           !loop->p->aes && !loop->strategy->edge_weights;
}

/* Lays out a workspace for `lanes` attempts at a time, and returns its size. */
size_t dl_loop_lay_out(dl_loop *loop, unsigned lanes, int look_ahead, void *workspace);
void dl_loop_wipe(dl_loop *loop);

/* The seed is there once the sponges are drained. */
void dl_hash_mask_seed(dl_loop *loop, uint8_t *seed, const uint8_t *mu, const dl_request *request);
/* For a loop that looks ahead: makes both seeds while it finishes the work of dl_signer_begin. */
void dl_seed_beside_matrix(dl_loop *loop, dl_signing *signing);
/* Whether that is free, as A and the first masks leave a lane empty anyway. */
int dl_has_lane_for_seed(const dl_loop *loop);

/* The stages. The first and third run their lanes side by side. */
void dl_stage_mask(dl_loop *loop, dl_attempt *lanes, unsigned count);
void dl_stage_commit(dl_loop *loop, dl_attempt *attempt);
void dl_stage_challenge(dl_loop *loop, dl_attempt *lanes, unsigned count);
/* Sets the outcome, and writes the signature if there is one and `signature` is not NULL. */
void dl_stage_respond(dl_loop *loop, dl_attempt *attempt, uint8_t *signature);

/* How many of `most` lanes to run. With a ring, those whose masks have been started, or at first
 * those that one set of Keccak lanes draws. Waiting for more would cost more than another round. */
unsigned dl_attempts_at_hand(const dl_loop *loop, unsigned most);

/* Starts on the next masks in the Keccak lanes that are free, if the loop looks ahead, until the
 * ring holds `most`. */
void dl_draw_ahead(dl_loop *loop, unsigned most);

/* Replaces the first two stages with a precomputed attempt. Returns 0 if there is none. */
int dl_pool_take(dl_pool *pool, dl_loop *loop, dl_attempt *attempt);

#endif
