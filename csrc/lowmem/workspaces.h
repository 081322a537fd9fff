/* The workspaces. They hold no pointers, so they are laid out alike on every machine, and the
 * memory maps are drawn from these very types. */
#ifndef DL_LOWMEM_WORKSPACES_H
#define DL_LOWMEM_WORKSPACES_H

#include "lowmem/pieces.h"

/* What stands in for a private key when there is only its seed. It follows a signing workspace. */
typedef struct {
    uint8_t head[128]; /* rho, K and tr, as a private key starts */
    uint8_t rho_prime[64];
    uint8_t secret[128]; /* one polynomial of s1 or s2, packed */
    dl_row t;            /* one row of A s1, and then of t0 or t1, packed */
} dl_seed_space;

typedef struct {
    dl_poly poly;
    dl_shake shake;
    dl_seed_space seed;
} dl_seeded_key_space;

typedef struct {
    dl_poly poly;
    dl_shake shake;
    dl_row t;
    uint8_t rho_prime[64];
} dl_keygen_space;

typedef struct {
    dl_poly poly;
    dl_shake shake;
    dl_row w;
    dl_shake hash; /* of mu and w1, open while the rows are computed */
    dl_sparse c;
} dl_verify_space;

/* The start of both signing workspaces. */
typedef struct {
    dl_poly poly; /* also holds a product with s1 or s2, and c in the form that it needs */
    dl_shake shake;
    uint8_t mu[64], mask_seed[64], c_tilde[64];
    uint16_t nonce[DL_MAX_RANK]; /* of each polynomial of y, which is all that is kept of it */
    dl_sparse c;
} dl_sign_space;

typedef struct {
    dl_sign_space common;
    dl_row w[]; /* k of them; the hints then take the place of the first */
} dl_low_space;

typedef struct {
    dl_sign_space common;
    dl_row w;
    dl_shake hash;
    uint8_t hints[]; /* 32 k */
} dl_minimal_space;

_Static_assert(sizeof(dl_sparse) == 68 && sizeof(dl_row) == 768, "the paper's sizes");

#define DL_FITS(type, bytes) _Static_assert(sizeof(type) <= (bytes), "the header's size")
DL_FITS(dl_keygen_space, DL_ML_DSA_KEYGEN_WORKSPACE_BYTES);
DL_FITS(dl_verify_space, DL_ML_DSA_VERIFY_WORKSPACE_BYTES);
DL_FITS(dl_seeded_key_space, DL_ML_DSA_PUBLIC_KEY_WORKSPACE_BYTES);
DL_FITS(dl_low_space, DL_LOWMEM_SIGN_WORKSPACE_BYTES(0, false, false));
DL_FITS(dl_minimal_space, DL_LOWMEM_SIGN_WORKSPACE_BYTES(0, true, false));
DL_FITS(dl_seed_space, DL_LOWMEM_SIGN_WORKSPACE_BYTES(0, false, true) -
                           DL_LOWMEM_SIGN_WORKSPACE_BYTES(0, false, false));
DL_FITS(dl_verify_space, DL_LOWMEM_SIGN_WORKSPACE_BYTES(1, false, false)); /* before release */

#endif
