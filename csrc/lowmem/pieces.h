/* What streaming key generation, signing and verification share. */
#ifndef DL_LOWMEM_PIECES_H
#define DL_LOWMEM_PIECES_H

#include "lowmem/matrix.h"

#define DL_NOINLINE __attribute__((noinline))

DL_INLINE int32_t dl_sparse_sign(const dl_sparse *c, unsigned n)
{
    return n < c->negative ? -1 : 1;
}

/* FIPS 204, Algorithm 29. */
void dl_sample_sparse(dl_sparse *c, dl_shake *shake, const uint8_t *c_tilde, const dl_params *p,
                      dl_poly *scratch);

/* A polynomial that stays in its key until it is needed. */
typedef struct {
    const uint8_t *bytes;
    unsigned bits;
    int32_t top;
} dl_packed;

void dl_tabulate_shifts(dl_shift_table *table, const dl_packed *a);

/* H(in), with SHAKE256. */
void dl_stream_digest(uint8_t *out, size_t out_bytes, dl_shake *shake, const uint8_t *in,
                      size_t in_bytes);

DL_INLINE void dl_hash_public_key(uint8_t *tr, dl_shake *shake, const uint8_t *public_key,
                                  const dl_params *p)
{
    dl_stream_digest(tr, p->tr_bytes, shake, public_key, p->public_key_bytes);
}

/* Zeroes the stack that the caller's finished calls have used, as far as C can reach it. */
void dl_wipe_stack(void);
/* The same after work from a seed, whose calls go deeper. */
void dl_wipe_deeper_stack(void);

#endif
