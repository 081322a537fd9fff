/* The state of the signing loop, and the parts that attempt.c puts together. */
#ifndef DL_ATTEMPT_H
#define DL_ATTEMPT_H

#include "hash/sponges.h"
#include "sign/signer.h"

/* One signature in the making. */
typedef struct {
    const dl_request *request; /* NULL once it is done */
    const dl_order *order;
    uint8_t mu[64], mask_seed[64];
    unsigned next_nonce; /* kappa */
    unsigned redraw;     /* how many polynomials at the head of y the next attempt draws */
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
    unsigned failed_polynomial; /* the first that failed the z, r0 or ct0 check */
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

typedef struct dl_queue dl_queue;

struct dl_loop {
    const dl_params *p;
    const dl_kernels *kernels;
    const dl_strategy *strategy;
    const dl_steps *steps;
    dl_sign_options options;
    dl_sponges *sponges;
    dl_queue *queue;
    dl_attempt *lanes;
    unsigned open;    /* lanes that still have a signature to work on */
    unsigned running; /* those of them that this round runs */
    dl_lookahead ahead;
    /* What the lanes take turns with. */
    dl_poly *z, *u; /* u = w0 - c s2 */
    uint8_t *hints;
    unsigned hint_weight;
    dl_poly *row;     /* of a packed matrix */
    dl_poly *scratch; /* two polynomials, or k + 1 for dl_hints_by_vector */
    dl_multiplier *multiplier;
};

#define DL_EACH_ATTEMPT(a, loop)                                                                   \
    for (dl_attempt *a = (loop)->lanes; a < (loop)->lanes + (loop)->running; a++)

static inline dl_loop dl_loop_for(const dl_signer *s)
{
    return (dl_loop){
        .p = s->p, .kernels = s->kernels, .strategy = &s->strategy, .steps = &s->steps};
}

static inline void dl_enter(const dl_loop *loop, dl_stage stage)
{
    if (loop->options.entering)
        loop->options.entering(loop->options.context, stage);
}

static inline unsigned dl_redraw_after(const dl_loop *loop, const dl_attempt *a)
{
    const dl_rejection r = {loop->p->l, loop->steps->z_first, a->outcome, a->failed_polynomial};
    return loop->steps->policy->redraw(&r);
}

/* attempt.c: the loop itself, and the checks of one attempt. */
dl_outcome dl_check_attempt(dl_loop *loop, dl_attempt *attempt);
dl_status dl_run_attempts(dl_loop *loop);

/* workspace.c. It lays out a workspace for `lanes` attempts at a time, and returns its size. */
size_t dl_loop_lay_out(dl_loop *loop, unsigned lanes, int look_ahead, void *workspace);
void dl_loop_wipe(dl_loop *loop);

/* schedule.c. The first readies the lanes for a round, and returns 0 if all is signed. The second
 * counts and shows a checked attempt, and returns 0 if its signature may not have another. */
int dl_schedule_attempts(dl_loop *loop);
int dl_conclude(dl_loop *loop, dl_attempt *attempt);
/* dl_sign, for one request or more, in a loop from dl_loop_for. */
dl_status dl_sign_in(dl_loop *loop, const dl_request *requests, size_t count, void *workspace);

/* seed.c. The seed is there once the sponges are drained. */
void dl_hash_mask_seed(dl_loop *loop, uint8_t *seed, const uint8_t *mu, const dl_request *request);
/* For a loop that looks ahead: makes both seeds while it finishes the work of dl_signer_begin. */
void dl_seed_beside_matrix(dl_loop *loop, dl_signing *signing);
/* Whether that is free, as A and the first masks leave a lane empty anyway. */
int dl_has_lane_for_seed(const dl_loop *loop);

/* draw.c. If the loop looks ahead, the second starts on the next masks in the Keccak lanes that are
 * free, until the ring holds `most`. */
void dl_draw_masks(dl_loop *loop);
void dl_draw_ahead(dl_loop *loop, unsigned most);

/* pool.c. It stands in for the mask and the commitment, or returns 0 if it cannot. */
int dl_pool_take(dl_loop *loop);

/* challenge.c */
void dl_make_challenges(dl_loop *loop);

/* respond.c. It does nothing if the request wants no signature. Its parts write c_tilde, or in
 * round 2 the encoding of c; and z with the hints. */
void dl_encode_signature(const dl_loop *loop, const dl_attempt *attempt);
void dl_write_challenge(uint8_t *out, const dl_attempt *attempt);
void dl_encode_response(uint8_t *signature, const dl_poly *z, const uint8_t *hints,
                        const dl_params *p, const dl_kernels *kernels);

/* counts.c. The first completes a checked attempt's counts, and adds them to its signature's. The
 * second is how many of `count` polynomials the strategy would form, if that one failed first. */
void dl_count_attempt(const dl_loop *loop, dl_attempt *attempt);
unsigned dl_polynomials_counted(const dl_loop *loop, unsigned failed, unsigned count);

#endif
