/* ML-DSA (FIPS 204) for devices with 8 KiB of RAM or less.
 *
 * Every buffer is followed by its length in bytes. That must be exact, but a workspace or a stored
 * matrix may be longer than needed. A wrong argument is refused before anything is written. Inputs
 * are only read, so they may lie in flash. A signature is not touched until it is complete. */
#ifndef DILITHIUM_LAB_LOWMEM_H
#define DILITHIUM_LAB_LOWMEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "dilithium_lab_status.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define DL_MUST_CHECK __attribute__((warn_unused_result))
#else
#define DL_MUST_CHECK
#endif

/* ---- Sets and sizes ---- */

typedef struct dl_params dl_params;
extern const dl_params dl_ml_dsa_44, dl_ml_dsa_65, dl_ml_dsa_87;

#define DL_ML_DSA_SEED_BYTES 32
#define DL_ML_DSA_RND_BYTES 32
#define DL_ML_DSA_MU_BYTES 64
#define DL_ML_DSA_MAX_CONTEXT_BYTES 255

#define DL_ML_DSA_44_PUBLIC_KEY_BYTES 1312
#define DL_ML_DSA_65_PUBLIC_KEY_BYTES 1952
#define DL_ML_DSA_87_PUBLIC_KEY_BYTES 2592

#define DL_ML_DSA_44_PRIVATE_KEY_BYTES 2560
#define DL_ML_DSA_65_PRIVATE_KEY_BYTES 4032
#define DL_ML_DSA_87_PRIVATE_KEY_BYTES 4896

#define DL_ML_DSA_44_SIGNATURE_BYTES 2420
#define DL_ML_DSA_65_SIGNATURE_BYTES 3309
#define DL_ML_DSA_87_SIGNATURE_BYTES 4627

/* A stored matrix: its first entries, or all of them. */
#define DL_LOWMEM_MATRIX_BYTES(entries) (40 + 768 * (size_t)(entries))
#define DL_ML_DSA_44_MATRIX_BYTES 12328
#define DL_ML_DSA_65_MATRIX_BYTES 23080
#define DL_ML_DSA_87_MATRIX_BYTES 43048

/* Workspaces. One for signing is enough for every other call too. */
#define DL_ML_DSA_KEYGEN_WORKSPACE_BYTES 2064 /* also for making or checking a matrix */
#define DL_ML_DSA_VERIFY_WORKSPACE_BYTES 2280
#define DL_ML_DSA_PUBLIC_KEY_WORKSPACE_BYTES 2320 /* also for dl_lowmem_start_from_seed */

/* Signing with a private key, */
#define DL_ML_DSA_44_SIGN_WORKSPACE_BYTES 4592
#define DL_ML_DSA_65_SIGN_WORKSPACE_BYTES 6128
#define DL_ML_DSA_87_SIGN_WORKSPACE_BYTES 7664
/* from a seed, */
#define DL_ML_DSA_44_SEED_SIGN_WORKSPACE_BYTES 5680
#define DL_ML_DSA_65_SEED_SIGN_WORKSPACE_BYTES 7216
#define DL_ML_DSA_87_SEED_SIGN_WORKSPACE_BYTES 8752
/* and each of those with `minimal_memory`. */
#define DL_ML_DSA_44_MINIMAL_SIGN_WORKSPACE_BYTES 2624
#define DL_ML_DSA_65_MINIMAL_SIGN_WORKSPACE_BYTES 2688
#define DL_ML_DSA_87_MINIMAL_SIGN_WORKSPACE_BYTES 2752
#define DL_ML_DSA_44_MINIMAL_SEED_SIGN_WORKSPACE_BYTES 3712
#define DL_ML_DSA_65_MINIMAL_SEED_SIGN_WORKSPACE_BYTES 3776
#define DL_ML_DSA_87_MINIMAL_SEED_SIGN_WORKSPACE_BYTES 3840

/* ---- What the calls work with ---- */

/* It is only read, so it may be a constant. Leave what you do not use at zero. */
typedef struct {
    const dl_params *set;

    /* Aligned to 8 bytes, and apart from every other buffer. It is free between calls, and a call
     * that put secrets in it wipes them. */
    void *workspace;
    size_t workspace_bytes;

    /* Verification needs the public key. Signing needs either the private key or the seed that it
     * was generated from, and refuses both at once. From a seed, the public key spares a whole key
     * generation. */
    const uint8_t *public_key;
    size_t public_key_bytes;
    const uint8_t *private_key;
    size_t private_key_bytes;
    const uint8_t *seed;
    size_t seed_bytes;

    /* From dl_lowmem_expand_matrix, for speed. It may lie in the buffer of the signature that is
     * being made, which is written only after its last use. */
    const uint8_t *matrix;
    size_t matrix_bytes;

    /* Signing gives up with DL_ATTEMPTS_EXCEEDED after so many attempts. 0 allows over 9,000. */
    uint32_t max_attempts;
    /* Sign in about half the RAM, and twice the time. */
    bool minimal_memory;
    /* Verify each new signature under the public key, without the stored matrix. If it fails, it
     * is erased, and the call returns DL_FAULT. */
    bool verify_before_release;
} dl_lowmem_setup;

/* ---- ML-DSA.KeyGen, ML-DSA.Sign and ML-DSA.Verify ---- */

/* `seed` is fresh random bytes, and as secret as the private key. */
DL_MUST_CHECK dl_status dl_lowmem_keygen(const dl_lowmem_setup *setup, uint8_t *public_key,
                                         size_t public_key_bytes, uint8_t *private_key,
                                         size_t private_key_bytes, const uint8_t *seed,
                                         size_t seed_bytes);

/* The public key alone, from the setup's seed. */
DL_MUST_CHECK dl_status dl_lowmem_public_key(const dl_lowmem_setup *setup, uint8_t *public_key,
                                             size_t public_key_bytes);

/* The context may be NULL, 0. `rnd` is fresh random bytes, or NULL, 0 to sign deterministically. */
DL_MUST_CHECK dl_status dl_lowmem_sign(const dl_lowmem_setup *setup, uint8_t *signature,
                                       size_t signature_bytes, const uint8_t *message,
                                       size_t message_bytes, const uint8_t *context,
                                       size_t context_bytes, const uint8_t *rnd, size_t rnd_bytes);

/* The signature is valid only if this returns DL_OK, which is 0. */
DL_MUST_CHECK dl_status dl_lowmem_verify(const dl_lowmem_setup *setup, const uint8_t *signature,
                                         size_t signature_bytes, const uint8_t *message,
                                         size_t message_bytes, const uint8_t *context,
                                         size_t context_bytes);

/* ---- A message in pieces, and mu ----
 *
 * Start a hash, add the pieces, and finish. That gives mu, the hash of the public key, the context
 * and the message. To sign or verify mu is to do so for the message. A hash holds no secret. */

typedef struct {
    uint64_t opaque[27];
} dl_lowmem_hash;

/* With the setup's public key, or else its private key. Needs no workspace. */
DL_MUST_CHECK dl_status dl_lowmem_start(const dl_lowmem_setup *setup, dl_lowmem_hash *hash,
                                        const uint8_t *context, size_t context_bytes);
/* With its seed. Takes as long as key generation. */
DL_MUST_CHECK dl_status dl_lowmem_start_from_seed(const dl_lowmem_setup *setup,
                                                  dl_lowmem_hash *hash, const uint8_t *context,
                                                  size_t context_bytes);
/* If this or the start fails, so does dl_lowmem_finish. */
dl_status dl_lowmem_add(dl_lowmem_hash *hash, const uint8_t *piece, size_t piece_bytes);
DL_MUST_CHECK dl_status dl_lowmem_finish(dl_lowmem_hash *hash, uint8_t *mu, size_t mu_bytes);

DL_MUST_CHECK dl_status dl_lowmem_sign_mu(const dl_lowmem_setup *setup, uint8_t *signature,
                                          size_t signature_bytes, const uint8_t *mu,
                                          size_t mu_bytes, const uint8_t *rnd, size_t rnd_bytes);
DL_MUST_CHECK dl_status dl_lowmem_verify_mu(const dl_lowmem_setup *setup, const uint8_t *signature,
                                            size_t signature_bytes, const uint8_t *mu,
                                            size_t mu_bytes);

/* ---- Signing in slices ---- */

/* Where an unfinished signature stands. Zero it before the first slice; it is zeroed again when the
 * signature is done. It holds no secret and no pointer, so it may be kept across a reset. */
typedef struct {
    uint32_t attempts; /* so far */
    uint32_t opaque[12];
} dl_lowmem_progress;

/* dl_lowmem_sign_mu, one attempt to a call. While it returns DL_UNFINISHED, call it again with the
 * same key, mu and rnd.
 *
 * No slice takes longer than an attempt that is accepted, whatever the message. FROM A SEED THAT
 * IS THREE TIMES A USUAL SLICE, so size a watchdog by the longest slice that `dilithium-lab plan`
 * gives, and not by the slices that you happen to see. */
DL_MUST_CHECK dl_status dl_lowmem_sign_slice(const dl_lowmem_setup *setup,
                                             dl_lowmem_progress *progress, uint8_t *signature,
                                             size_t signature_bytes, const uint8_t *mu,
                                             size_t mu_bytes, const uint8_t *rnd, size_t rnd_bytes);

/* ---- HashML-DSA, given the digest of the message ---- */

/* Each is the last number of its OID. SHAKE128 gives 32 bytes, and SHAKE256 64. */
typedef enum {
    DL_PREHASH_SHA2_256 = 1,
    DL_PREHASH_SHA2_384,
    DL_PREHASH_SHA2_512,
    DL_PREHASH_SHA2_224,
    DL_PREHASH_SHA2_512_224,
    DL_PREHASH_SHA2_512_256,
    DL_PREHASH_SHA3_224,
    DL_PREHASH_SHA3_256,
    DL_PREHASH_SHA3_384,
    DL_PREHASH_SHA3_512,
    DL_PREHASH_SHAKE128,
    DL_PREHASH_SHAKE256
} dl_prehash;

DL_MUST_CHECK dl_status dl_lowmem_sign_prehashed(const dl_lowmem_setup *setup, uint8_t *signature,
                                                 size_t signature_bytes, dl_prehash prehash,
                                                 const uint8_t *digest, size_t digest_bytes,
                                                 const uint8_t *context, size_t context_bytes,
                                                 const uint8_t *rnd, size_t rnd_bytes);
DL_MUST_CHECK dl_status dl_lowmem_verify_prehashed(const dl_lowmem_setup *setup,
                                                   const uint8_t *signature, size_t signature_bytes,
                                                   dl_prehash prehash, const uint8_t *digest,
                                                   size_t digest_bytes, const uint8_t *context,
                                                   size_t context_bytes);

/* ---- ML-DSA.Sign_internal and Verify_internal ----
 *
 * These take the formatted message M' as it is, which test vectors need. Given a plain message,
 * they make signatures that other verifiers refuse. */

DL_MUST_CHECK dl_status dl_lowmem_sign_internal(const dl_lowmem_setup *setup, uint8_t *signature,
                                                size_t signature_bytes, const uint8_t *formatted,
                                                size_t formatted_bytes, const uint8_t *rnd,
                                                size_t rnd_bytes);
DL_MUST_CHECK dl_status dl_lowmem_verify_internal(const dl_lowmem_setup *setup,
                                                  const uint8_t *signature, size_t signature_bytes,
                                                  const uint8_t *formatted, size_t formatted_bytes);
/* dl_lowmem_start for the pieces of M'. */
DL_MUST_CHECK dl_status dl_lowmem_start_internal(const dl_lowmem_setup *setup,
                                                 dl_lowmem_hash *hash);

/* ---- A stored matrix ----
 *
 * It has a checksum, so signing and verification notice accidental damage, and return
 * DL_BAD_MATRIX. Whoever can write the matrix can write its checksum too, so protect it as you
 * would the key: two deterministic signatures of a message under different matrices give the
 * private key away, and a verifier trusts its matrix. */

/* Stores as many entries of the key's matrix A as fit, at any alignment. Any form of the key will
 * do. The bytes are public, and the same on every machine. */
DL_MUST_CHECK dl_status dl_lowmem_expand_matrix(const dl_lowmem_setup *setup, uint8_t *matrix,
                                                size_t matrix_bytes);
/* Makes each entry of the setup's matrix again from the key, and compares. */
DL_MUST_CHECK dl_status dl_lowmem_check_matrix(const dl_lowmem_setup *setup);

/* ---- A hardware Keccak ---- */

/* If the library is compiled with DL_KECCAK_HOOK, it calls this for every permutation, and the
 * firmware defines it: Keccak-f[1600] in place, with lane (x, y) of FIPS 202 in state[x + 5 y].
 * States hold secrets, so clear the accelerator afterwards. */
void dl_keccak_hook(uint64_t state[25]);

#ifdef __cplusplus
}
#endif

#endif
