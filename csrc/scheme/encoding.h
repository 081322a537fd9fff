/* Where things are in keys and signatures, and the encodings that are not plain bit fields. */
#ifndef DL_ENCODING_H
#define DL_ENCODING_H

#include "common.h"

/* A public key is rho, t1. A private key is rho, K, tr, s1, s2, t0. */
enum { DL_KEY_RHO = 0, DL_KEY_K = 32, DL_KEY_TR = 64 };

static inline size_t dl_t1_at(const dl_params *p, unsigned row)
{
    return 32 + 32 * row * p->t1_bits;
}

/* Polynomial `index` of s1 followed by s2. */
static inline size_t dl_secret_at(const dl_params *p, unsigned index)
{
    return DL_KEY_TR + p->tr_bytes + 32 * index * p->eta_bits;
}

static inline size_t dl_t0_at(const dl_params *p, unsigned row)
{
    return dl_secret_at(p, p->l + p->k) + 32 * row * p->d;
}

static inline int32_t dl_t0_top(const dl_params *p)
{
    return INT32_C(1) << (p->d - 1);
}

/* A signature is c_tilde, z, hints; in round 2 it is z, hints, c. */
static inline size_t dl_challenge_at(const dl_params *p)
{
    return p->generation == DL_ROUND2 ? p->signature_bytes - p->c_tilde_bytes : 0;
}

static inline size_t dl_z_at(const dl_params *p, unsigned index)
{
    return (p->generation == DL_ROUND2 ? 0 : p->c_tilde_bytes) + 32 * index * p->z_bits;
}

static inline size_t dl_hints_at(const dl_params *p)
{
    return dl_z_at(p, p->l);
}

static inline size_t dl_w1_at(const dl_params *p, unsigned row)
{
    return 32 * row * p->w1_bits;
}

/* FIPS 204, Algorithm 20, from k maps of 256 bits with at most omega ones in all. */
void dl_encode_hints(uint8_t *out, const uint8_t *maps, const dl_params *p);

/* Algorithm 21: whether the omega + k bytes are an encoding at all, and the map of one row. */
int dl_hints_well_formed(const uint8_t *in, const dl_params *p);
void dl_decode_hint_row(uint8_t map[32], const uint8_t *in, unsigned row, const dl_params *p);

/* Round 2's 40 bytes: a map of the nonzero positions, then their signs by rising position. */
void dl_encode_challenge(uint8_t out[40], const dl_challenge *c);
/* Returns 0 unless the map has tau ones. Stray sign bits fail the comparison of encodings. */
int dl_decode_challenge(dl_challenge *c, const uint8_t in[40], const dl_params *p);

/* The challenge as a polynomial, times `scale`. */
void dl_expand_challenge(dl_poly *out, const dl_challenge *c, int32_t scale);

#endif
