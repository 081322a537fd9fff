/* What streaming key generation, signing and verification share. */
#ifndef DL_LOWMEM_PIECES_H
#define DL_LOWMEM_PIECES_H

#include "lowmem/matrix.h"

#define DL_NOINLINE __attribute__((noinline))

/* The challenge in 68 bytes: the positions of its coefficients -1, and then of those that are 1. */
typedef struct {
    union {
        uint8_t signs[8]; /* only while it is sampled */
        uint8_t negative; /* how many */
    };
    uint8_t position[DL_LOWMEM_MAX_TAU];
} dl_sparse;

DL_INLINE int32_t dl_sparse_sign(const dl_sparse *c, unsigned n)
{
    return n < c->negative ? -1 : 1;
}

static inline int dl_can_stream(const dl_params *p)
{
    return p->generation != DL_ROUND2 && !p->aes && p->tau <= DL_LOWMEM_MAX_TAU;
}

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

/* Opens H(tr || ...). */
void dl_start_message(dl_shake *shake, const uint8_t *tr, const dl_params *p);
/* mu = H(tr || message). `mu` may be `tr`. */
void dl_stream_message(uint8_t *mu, dl_shake *shake, const uint8_t *tr, const dl_message *message,
                       const dl_params *p);
/* H(in), with SHAKE256. */
void dl_stream_digest(uint8_t *out, size_t out_bytes, dl_shake *shake, const uint8_t *in,
                      size_t in_bytes);

/* Zeroes the stack that the caller's finished calls have used, as far as C can reach it. */
void dl_wipe_stack(void);
/* The same after work from a seed, whose calls go deeper. */
void dl_wipe_deeper_stack(void);

#endif
