/* One streamed signature in the making. sign_calls.c starts it. sign.c has the loop and the
 * commitment, respond.c the checks, and multiply.c the products with s1 and s2. */
#ifndef DL_LOWMEM_SIGNING_H
#define DL_LOWMEM_SIGNING_H

#include "lowmem/key.h"

typedef struct {
    const dl_lowmem_setup *setup;
    const dl_lowmem_method *method;
    const dl_params *p;
    dl_matrix matrix;    /* its rho is the start of the private key, or of the seed's space */
    dl_seed_space *seed; /* NULL if there is a private key */
    dl_sign_space *space;
    dl_row *w;      /* all k rows, or the one that `minimal` computes again for each use */
    dl_shake *hash; /* for c_tilde */
    uint8_t *hints; /* k maps of 256 bits */
    uint8_t minimal;
    uint8_t holds_c;           /* whether space->poly still has c in the product's form */
    uint8_t failed_polynomial; /* of the z check */
} dl_streamer;

#define DL_COUNT(streamer, field, amount)                                                          \
    ((streamer)->method->counts ? (void)((streamer)->method->counts->field += (amount)) : (void)0)

DL_INLINE size_t dl_signing_bytes(const dl_lowmem_setup *setup, const dl_lowmem_method *method)
{
    const bool minimal = method->strategy->memory == DL_MEMORY_MINIMAL;
    return DL_LOWMEM_SIGN_WORKSPACE_BYTES(setup->set->k, minimal, setup->seed);
}

/* For a setup with a seed. */
DL_INLINE dl_seed_space *dl_seed_space_of(const dl_lowmem_setup *setup,
                                          const dl_lowmem_method *method)
{
    return (dl_seed_space *)((uint8_t *)setup->workspace + dl_signing_bytes(setup, method)) - 1;
}

/* Signs the mu that lies in the workspace, and wipes. The arguments have been checked, and the last
 * three may be NULL. */
dl_status dl_sign_prepared(const dl_lowmem_setup *setup, const dl_lowmem_method *method,
                           dl_lowmem_progress *progress, uint8_t *signature, const uint8_t *rnd);

DL_INLINE dl_key_maker dl_streamer_maker(const dl_streamer *s)
{
    return dl_maker_from_seed(s->seed, s->p, &s->space->poly, &s->space->shake, s->matrix.stored);
}

/* Opens polynomial j of y in space->shake. */
void dl_open_mask(dl_streamer *s, unsigned j);

/* `rows` rows of A NTT(y) from `first` on, into s->w, a column at a time. */
void dl_multiply_rows(dl_streamer *s, unsigned first, unsigned rows);
/* Also decomposes the row, as dl_row_splitter says. Its w1 is in space->poly. */
void dl_leave_ntt_domain(dl_streamer *s, dl_row *w);
/* For a row that was spared both: the counts are those of the plain algorithm. */
void dl_count_recomputed_row(dl_streamer *s);

/* c times polynomial `index` of s1 followed by s2. The result lies in space->poly. */
const dl_short *dl_multiply_secret(dl_streamer *s, unsigned index);
/* A row of t0, in space->poly, for its product with c. */
const dl_shift_table *dl_tabulate_t0(dl_streamer *s, unsigned row);

/* Runs the checks. */
dl_outcome dl_stream_response(dl_streamer *s);
/* Of an attempt that has passed them. The work is the same if `signature` is NULL. */
void dl_write_signature(dl_streamer *s, uint8_t *signature);

#endif
