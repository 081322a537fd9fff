/* One streamed signature in the making. sign.c has the loop and the commitment, respond.c the
 * checks, and multiply.c the products with s1 and s2. */
#ifndef DL_LOWMEM_SIGNING_H
#define DL_LOWMEM_SIGNING_H

#include "lowmem/workspaces.h"
#include "product/short.h"

typedef struct {
    const dl_lowmem_request *request;
    const dl_params *p;
    dl_sign_space *space;
    dl_row *w;      /* all k rows, or the one that `minimal` computes again for each use */
    dl_shake *hash; /* for c_tilde */
    uint8_t *hints; /* k maps of 256 bits */
    uint8_t minimal;
    uint8_t holds_c;           /* whether space->poly still has c in the product's form */
    uint8_t failed_polynomial; /* of the z check */
} dl_streamer;

#define DL_COUNT(streamer, field, amount)                                                          \
    ((streamer)->request->counts ? (void)((streamer)->request->counts->field += (amount)) : (void)0)

/* Opens polynomial j of y, and reads its next eight coefficients. */
void dl_open_mask(dl_streamer *s, unsigned j);
void dl_next_mask_group(dl_streamer *s, int32_t y[8]);

/* Leaves row `row` of w in s->w[0], in [0, q). */
void dl_recompute_row(dl_streamer *s, unsigned row);

/* c times polynomial `index` of s1 followed by s2. The result lies in space->poly. */
const dl_short *dl_multiply_secret(dl_streamer *s, unsigned index);
/* c times a row of t0, in space->poly. */
void dl_multiply_t0(dl_streamer *s, unsigned row);

/* Runs the checks, and writes the signature if they pass. */
dl_outcome dl_stream_response(dl_streamer *s);

#endif
