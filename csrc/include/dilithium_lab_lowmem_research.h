/* The streaming code beyond FIPS 204: older generations, custom sets, strategies and counters. It
 * follows Bos, Renes and Sprenkels, "Dilithium for Memory Constrained Devices". */
#ifndef DILITHIUM_LAB_LOWMEM_RESEARCH_H
#define DILITHIUM_LAB_LOWMEM_RESEARCH_H

#include "dilithium_lab.h"
#include "dilithium_lab_lowmem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A setup takes these too, and any set from dl_params_derive, with the lengths that it states.
 * Round 2, AES and a larger tau are refused. Before FIPS 204 a message has no context, so use the
 * calls for mu or the internal ones. */
extern const dl_params dl_dilithium2, dl_dilithium3, dl_dilithium5;
enum { DL_LOWMEM_MAX_TAU = 60 }; /* the challenge is held in 8 + 60 bytes */

/* The signing workspace for k rows, where `minimal` and `from_seed` are true or false. */
#define DL_LOWMEM_SIGN_WORKSPACE_BYTES(k, minimal, from_seed)                                      \
    (((minimal) ? 2496 + 32 * (k) : 1520 + 768 * (k)) + ((from_seed) ? 1088 : 0))

typedef struct {
    /* `memory` is DL_MEMORY_LOW or DL_MEMORY_MINIMAL, in place of the setup's choice. `order`,
     * `nonce`, `max_attempts` and DL_EXIT_COEFFICIENT act as in dl_sign, and a check always ends at
     * the first polynomial that fails. `product` is for c s1 and c s2: DL_PRODUCT_SCHOOLBOOK,
     * DL_PRODUCT_KRONECKER, or the small NTT for DL_PRODUCT_SMALL_NTT, _NTT and _AUTO. PSPM and
     * edge weights are refused. */
    const dl_strategy *strategy;
    /* Nonce reuse is outside the standard, and one form of it leaks the key. It needs this. */
    bool experimental;

    /* Each may be NULL. `counts` are those of one call, and grow as the loop runs. Their `keccak`
     * includes the permutations for A and for drawing y again. */
    dl_counts *counts;
    void (*entering)(void *context, dl_stage stage);
    void *context;
} dl_lowmem_method;

/* With a `progress`, it makes one attempt, as dl_lowmem_sign_slice does. If only the counts are
 * wanted, the signature may be NULL, 0. */
DL_MUST_CHECK dl_status dl_lowmem_sign_by(const dl_lowmem_setup *setup,
                                          const dl_lowmem_method *method,
                                          dl_lowmem_progress *progress, uint8_t *signature,
                                          size_t signature_bytes, const dl_message *message,
                                          const uint8_t *rnd, size_t rnd_bytes);

DL_MUST_CHECK dl_status dl_lowmem_verify_message(const dl_lowmem_setup *setup,
                                                 const uint8_t *signature, size_t signature_bytes,
                                                 const dl_message *message);

#ifdef __cplusplus
}
#endif

#endif
