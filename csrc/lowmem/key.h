/* The parts of a private key, from its seed (FIPS 204, Algorithm 6). Key generation writes them
 * all, and signing from the seed makes each again when it is needed. */
#ifndef DL_LOWMEM_KEY_H
#define DL_LOWMEM_KEY_H

#include "lowmem/workspaces.h"

typedef struct {
    const dl_params *p;
    dl_poly *poly; /* these three are scratch */
    dl_shake *shake;
    dl_row *sum;
    dl_matrix matrix;
    const uint8_t *private_key; /* holds s1 and s2, unless there is a seed */
    dl_seed_space *seed;
} dl_key_maker;

/* Writes rho and K as a private key starts, and the seed of s1 and s2. */
void dl_expand_seed(uint8_t *private_key, uint8_t rho_prime[64], const uint8_t *seed,
                    const dl_params *p, dl_shake *shake);
/* Polynomial `index` of s1 followed by s2, packed as in a private key. */
void dl_draw_secret(uint8_t *out, unsigned index, const uint8_t rho_prime[64], const dl_params *p,
                    dl_shake *shake);
/* A row of t = A s1 + s2, split and packed as in the keys. Either may be NULL, or lie in `sum`. */
void dl_make_key_row(uint8_t *t1, uint8_t *t0, unsigned row, const dl_key_maker *maker);
/* Makes the public key a row at a time, and leaves its hash tr in the seed's space. */
void dl_hash_seeded_key(const dl_key_maker *maker, dl_shake *hash);

DL_INLINE dl_key_maker dl_maker_from_seed(dl_seed_space *seed, const dl_params *p, dl_poly *poly,
                                          dl_shake *shake, const dl_stored_matrix *stored)
{
    return (dl_key_maker){p, poly, shake, &seed->t, {seed->head, stored}, NULL, seed};
}

#endif
