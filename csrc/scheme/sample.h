/* The scheme's samplers, as jobs. Each result is there once the sponges are drained. */
#ifndef DL_SAMPLE_H
#define DL_SAMPLE_H

#include "hash/sponges.h"

/* FIPS 204, Algorithm 32: one entry of A, in the NTT domain. Out: in [0, q). */
void dl_sample_matrix(dl_sponges *sponges, dl_poly *out, const dl_params *p, const uint8_t *rho,
                      unsigned row, unsigned column);

/* All of A on its way, in rows that are `columns` apart. The caller sets the first four fields. */
typedef struct {
    dl_poly *matrix;
    unsigned columns;
    const dl_params *p;
    const uint8_t *rho;
    unsigned row, column;         /* of the next entry to start */
    unsigned complete;            /* rows */
    uint8_t running[DL_MAX_RANK]; /* the lanes that work on each row */
} dl_rows;

/* Starts entries in the free lanes. Call dl_rows_advance in place of dl_sponges_advance. */
void dl_rows_start(dl_rows *rows, dl_sponges *sponges);
void dl_rows_advance(dl_rows *rows, dl_sponges *sponges);

/* The same to the end. Whenever a job has ended, `meanwhile` hears how many rows are complete, and
 * may use them and open a job. Returns with the sponges drained. */
typedef void dl_row_listener(void *context, unsigned rows);
void dl_sample_rows(dl_sponges *sponges, dl_poly *matrix, unsigned columns, const dl_params *p,
                    const uint8_t *rho, dl_row_listener *meanwhile, void *context);

/* Algorithm 33: polynomial `index` of s1 followed by s2. */
void dl_sample_secret(dl_sponges *sponges, dl_poly *out, const dl_params *p,
                      const uint8_t *rho_prime, unsigned index);

/* Algorithm 29. The caller gives the job its seed with dl_job_absorb. */
void dl_job_ball(dl_job *job, dl_challenge *c, const dl_params *p);

/* Which candidates make a polynomial of s1 or s2. */
dl_eta_rule dl_secret_rule(const dl_params *p);

/* Which candidates make a polynomial of y. Only round 2 refuses any. */
static inline dl_field_rule dl_mask_rule(const dl_params *p)
{
    return (dl_field_rule){.bits = p->z_bits,
                           .keep = UINT32_MAX,
                           .limit = (uint32_t)(p->mask_top + p->gamma1),
                           .top = p->mask_top};
}

/* Consumers that make a polynomial of y, for sign/masks.c: that of Algorithm 34, and that of
 * edge.c. The job's context is the parameters, and its detail the strategy. */
dl_consumer dl_take_uniform_mask, dl_take_thinned_mask;

/* Whether edge.c draws cut-offs for every eight candidates, and not once for a polynomial. */
int dl_edge_is_wide(const dl_params *p, const uint32_t *weights);

#endif
