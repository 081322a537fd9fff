/* Dilithium (round 3.1, with SHAKE) and ML-DSA for devices with 8 KiB of RAM or less, after Bos,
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

enum { DL_LOWMEM_MAX_TAU = 60 }; /* the challenge is held in 8 + 60 bytes */

/* The published sets, already derived. Custom ones go through dl_params_derive. */
extern const dl_params dl_ml_dsa_44, dl_ml_dsa_65, dl_ml_dsa_87;
extern const dl_params dl_dilithium2, dl_dilithium3, dl_dilithium5;

/* All three functions return DL_BAD_PARAMETERS for round 2, for AES and for a larger tau. */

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

#ifdef __cplusplus
}
#endif

#endif
