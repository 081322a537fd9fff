/* What streaming key generation, signing and verification share. */
#ifndef DL_LOWMEM_PIECES_H
#define DL_LOWMEM_PIECES_H

#include "dilithium_lab_lowmem.h"
#include "lowmem/shake.h"

#define DL_NOINLINE __attribute__((noinline))

enum { DL_GROUPS = DL_N / 8 }; /* fields are read and written eight at a time */

/* A polynomial of w in 24 bits a coefficient, |.| < 2^23. In two planes, a coefficient takes two
 * aligned loads on every core. */
typedef struct {
    uint8_t low[DL_N];
    int16_t high[DL_N];
} dl_row;

DL_INLINE int32_t dl_row_get(const dl_row *row, unsigned j)
{
    return row->high[j] * 256 + row->low[j];
}

DL_INLINE void dl_row_set(dl_row *row, unsigned j, int32_t value)
{
    row->low[j] = (uint8_t)value;
    row->high[j] = (int16_t)(value >> 8);
}

/* The challenge in 68 bytes: bit n of `signs` is set if the coefficient at position[n] is -1. */
typedef struct {
    uint8_t signs[8];
    uint8_t position[DL_LOWMEM_MAX_TAU];
} dl_sparse;

DL_INLINE int32_t dl_sparse_sign(const dl_sparse *c, unsigned n)
{
    return 1 - 2 * (c->signs[n / 8] >> n % 8 & 1);
}

static inline int dl_can_stream(const dl_params *p)
{
    return p->generation != DL_ROUND2 && !p->aes && p->tau <= DL_LOWMEM_MAX_TAU;
}

/* One group of fields, each top - value, or the value itself if top is 0. dl_put_group overwrites
 * its input. */
void dl_get_group(int32_t value[8], const uint8_t *in, unsigned bits, int32_t top);
void dl_put_group(uint8_t *out, int32_t value[8], unsigned bits, int32_t top);
/* All 256. */
void dl_get_poly(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top);

/* w += 2^-32 A[row][column] o v_hat, where the entry of A goes from the sponge straight into the
 * sum. Column 0 starts the sum. In: |v_hat| < 10 q. */
void dl_add_matrix_term(dl_row *w, dl_shake *shake, const uint8_t *rho, unsigned row,
                        unsigned column, const dl_poly *v_hat);
/* The finished sum, out of the NTT domain. Out: |.| < 0.751 q. */
void dl_finish_row(dl_poly *out, const dl_row *w);

/* FIPS 204, Algorithm 29. */
void dl_sample_sparse(dl_sparse *c, dl_shake *shake, const uint8_t *c_tilde, const dl_params *p);

/* A polynomial that stays in its key, and is unpacked a group at a time. */
typedef struct {
    const uint8_t *bytes;
    unsigned bits;
    int32_t top;
} dl_packed;

/* sum += factor c a, by the schoolbook method. */
void dl_add_sparse_product(dl_poly *sum, const dl_sparse *c, unsigned tau, const dl_packed *a,
                           int32_t factor);

/* mu = H(tr || message). `mu` may be `tr`. */
void dl_stream_message(uint8_t *mu, dl_shake *shake, const uint8_t *tr, const dl_message *message,
                       const dl_params *p);
/* H(in), with SHAKE256. */
void dl_stream_digest(uint8_t *out, size_t out_bytes, dl_shake *shake, const uint8_t *in,
                      size_t in_bytes);

/* Zeroes the stack that the caller's finished calls have used, as far as C can reach it. */
void dl_wipe_stack(void);

#endif
