/* Dilithium (round 3, with SHAKE) and ML-DSA for devices with 8 KiB of RAM or less, after Bos,
 * Renes and Sprenkels, "Dilithium for Memory Constrained Devices".
 *
 * Every call works in one workspace, aligned to 8 bytes, and wipes it if it held secrets. Inputs
 * are only read, so they may lie in flash. Outputs are never scratch space: they receive final
 * values only, and a signature is not touched until an attempt has been accepted. */
#ifndef DILITHIUM_LAB_LOWMEM_H
#define DILITHIUM_LAB_LOWMEM_H

#include "dilithium_lab.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Workspace sizes, as constants for static arrays. */
#define DL_LOWMEM_KEYGEN_BYTES 2064
#define DL_LOWMEM_VERIFY_BYTES 2280
#define DL_LOWMEM_SIGN_BYTES(k) (1520 + 768 * (k))        /* DL_MEMORY_LOW */
#define DL_LOWMEM_MINIMAL_SIGN_BYTES(k) (2496 + 32 * (k)) /* DL_MEMORY_MINIMAL */
#define DL_LOWMEM_SEED_BYTES 1088 /* more than those, for any call that works from a seed */

enum { DL_LOWMEM_MAX_TAU = 60 }; /* the challenge is held in 8 + 60 bytes */

/* The published sets, already derived. Custom ones go through dl_params_derive. */
extern const dl_params dl_ml_dsa_44, dl_ml_dsa_65, dl_ml_dsa_87;
extern const dl_params dl_dilithium2, dl_dilithium3, dl_dilithium5;

/* Functions return DL_BAD_PARAMETERS for round 2, for AES and for a larger tau. */

dl_status dl_lowmem_keygen(uint8_t *public_key, uint8_t *private_key, const uint8_t seed[32],
                           const dl_params *params, void *workspace);

typedef struct {
    const dl_params *params;
    /* `memory` is DL_MEMORY_LOW or DL_MEMORY_MINIMAL. `order`, `nonce`, `max_attempts` and
     * DL_EXIT_COEFFICIENT act as in dl_sign, and a check always ends at the first polynomial that
     * fails. `product` is for c s1 and c s2: DL_PRODUCT_SCHOOLBOOK, DL_PRODUCT_KRONECKER, or the
     * small NTT for DL_PRODUCT_SMALL_NTT, _NTT and _AUTO. PSPM and edge weights are refused. */
    const dl_strategy *strategy;
    const uint8_t *private_key; /* its ranges must be right: see dl_check_private_key */
    dl_message message;
    const uint8_t *rnd; /* rnd_bytes long, or NULL to sign deterministically */
    uint8_t *signature; /* may be NULL */

    /* For measurements; each may be NULL. `counts` grows as the loop runs, and its `keccak`
     * includes the permutations for A and for drawing y again. */
    dl_counts *counts;
    void (*entering)(void *context, dl_stage stage);
    void *context;
} dl_lowmem_request;

dl_status dl_lowmem_sign(const dl_lowmem_request *request, void *workspace);

/* DL_OK, or why the signature was refused. */
dl_status dl_lowmem_verify(const uint8_t *public_key, const uint8_t *signature,
                           const dl_message *message, const dl_params *params, void *workspace);

/* ---- A message in pieces ----
 *
 * Start with any form of the key, add the prefix of dl_message (00 00 for pure ML-DSA with no
 * context) and then the pieces, and finish. The result is the message for signing or verifying.
 * It points to `mu`. The hash sees nothing of the key but its public part. */

typedef struct {
    uint64_t opaque[26];
} dl_lowmem_hash;

dl_status dl_lowmem_start_with_private_key(dl_lowmem_hash *hash, const uint8_t *private_key,
                                           const dl_params *params);
dl_status dl_lowmem_start_with_public_key(dl_lowmem_hash *hash, const uint8_t *public_key,
                                          const dl_params *params);
/* Takes as long as key generation, and DL_LOWMEM_KEYGEN_BYTES + DL_LOWMEM_SEED_BYTES. */
dl_status dl_lowmem_start_with_seed(dl_lowmem_hash *hash, const uint8_t seed[32],
                                    const dl_params *params, void *workspace);
void dl_lowmem_add(dl_lowmem_hash *hash, const uint8_t *piece, size_t bytes);
dl_message dl_lowmem_finish(dl_lowmem_hash *hash, uint8_t mu[64], const dl_params *params);

/* ---- A stored matrix ---- */

/* The whole of A has k l entries. */
#define DL_LOWMEM_MATRIX_BYTES(entries) (40 + 768 * (size_t)(entries))

/* Stores as many entries of A as fit in `bytes`, at any alignment, or returns DL_NO_MEMORY below
 * DL_LOWMEM_MATRIX_BYTES(0). `key` is the public or the private key, and any workspace will do.
 * The bytes are the same on every machine. They are public, but keep them from being altered as
 * you would the key: two deterministic signatures of a message under different matrices give the
 * private key away, and a verifier trusts its matrix. */
dl_status dl_lowmem_expand_matrix(uint8_t *matrix, size_t bytes, const uint8_t *key,
                                  const dl_params *params, void *workspace);

/* `matrix` may be NULL. Returns DL_BAD_KEY if it was made for another key. */
dl_status dl_lowmem_verify_with(const uint8_t *public_key, const uint8_t *signature,
                                const dl_message *message, const dl_params *params,
                                const uint8_t *matrix, void *workspace);

/* ---- Signing from a seed, with a stored matrix, or a few attempts at a time ---- */

/* Where an unfinished signature stands. Zero it before the first call; it is zeroed again when the
 * signature is done. It holds no secret and no pointer, so it may be kept across a reset. */
typedef struct {
    uint32_t attempts; /* so far */
    uint32_t next_nonce, redraw;
    uint16_t nonce[DL_MAX_RANK];
    uint8_t tag[16];
} dl_lowmem_progress;

/* Any of these may be NULL. None changes the signature or the counts. */
typedef struct {
    /* The 32 bytes of key generation, if the request's private key is NULL. */
    const uint8_t *seed;
    /* DL_BAD_KEY if it was made for another key. It may lie in the request's signature buffer,
     * which is written only after the last use of A. */
    const uint8_t *matrix;
    /* The call returns DL_UNFINISHED once `attempts`, or at least one, have been rejected. Call
     * again with the same request, `rnd` included, to go on; with another, it returns
     * DL_BAD_PARAMETERS. The workspace is wiped and free in between, and `counts` are those of one
     * call. Each call hashes the message, so give a long one as mu. */
    dl_lowmem_progress *progress;
    uint32_t attempts;
} dl_lowmem_options;

/* `options` may be NULL. */
dl_status dl_lowmem_sign_with(const dl_lowmem_request *request, const dl_lowmem_options *options,
                              void *workspace);

/* The public key alone. The workspace has DL_LOWMEM_KEYGEN_BYTES + DL_LOWMEM_SEED_BYTES. */
dl_status dl_lowmem_public_key(uint8_t *public_key, const uint8_t seed[32], const dl_params *params,
                               void *workspace);

/* ---- A hardware Keccak ---- */

/* If the library is compiled with DL_KECCAK_HOOK, it calls this for every permutation, and the
 * firmware defines it: Keccak-f[1600] in place, with lane (x, y) of FIPS 202 in state[x + 5 y].
 * States hold secrets, so clear the accelerator afterwards. */
void dl_keccak_hook(uint64_t state[25]);

#ifdef __cplusplus
}
#endif

#endif
