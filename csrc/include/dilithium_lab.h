/* Dilithium (rounds 2 and 3.1) and ML-DSA, with a choice of signing strategies.
 *
 * Freestanding C11: no heap, no mutable globals, and no libc beyond memcpy and memset. The
 * caller supplies randomness and memory. Every `memory` and `workspace` argument is aligned to
 * DL_ALIGNMENT and has the size that the matching dl_*_bytes function returns. Workspaces that
 * held secrets are wiped before a function returns.
 *
 * cffi reads this file too, so constants are enums and not macros. */
#ifndef DILITHIUM_LAB_H
#define DILITHIUM_LAB_H

#include <stddef.h>
#include <stdint.h>

#include "dilithium_lab_status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DL_N = 256,
    DL_Q = 8380417,
    DL_MAX_RANK = 12, /* of k and l */
    DL_MAX_TAU = 64,  /* SampleInBall has 64 sign bits */
    DL_ALIGNMENT = 64,
    DL_MASK_NONCES = 65536 /* the mask counter has 16 bits, and never wraps */
};

/* ---- Parameters ---- */

/* DL_ROUND3 is round 3.1, and DL_IPD the 2023 draft of FIPS 204. Custom sets bind these numbers
 * into their keys, so a new generation goes at the end. */
enum { DL_ROUND2, DL_ROUND3, DL_FIPS204, DL_ROUND30, DL_IPD, DL_GENERATIONS };

typedef struct dl_params {
    /* Chosen by the caller. */
    uint32_t generation;
    uint32_t aes;    /* AES-256-CTR in place of SHAKE for A, s1, s2 and y */
    uint32_t custom; /* not a published set: all these fields are bound into keys and masks */
    uint32_t k, l, eta, tau, d, omega;
    int32_t beta, gamma1, gamma2;
    uint32_t c_tilde_bytes; /* round 2 stores the challenge itself, in 40 bytes */

    /* Filled by dl_params_derive. */
    uint32_t eta_bits, z_bits, w1_bits, t1_bits;
    int32_t mask_top;      /* the largest mask value; a field v stands for mask_top - v */
    int32_t w1_values;     /* (q - 1) / (2 gamma2) */
    int32_t divisor_shift; /* 2 gamma2 = odd * 2^divisor_shift */
    int32_t divisor_magic; /* (2^20 - 1) / odd */
    uint32_t seed_bytes, rho_prime_bytes, tr_bytes, mu_bytes, rnd_bytes;
    uint32_t public_key_bytes, private_key_bytes, signature_bytes;
} dl_params;

/* Checks the chosen fields against the limits of the code, and fills in the rest. */
dl_status dl_params_derive(dl_params *params);

/* ---- Back ends ---- */

typedef enum {
    DL_BACKEND_REF,
    DL_BACKEND_AVX2,
    DL_BACKEND_AVX512,
    DL_BACKEND_AVX512_IFMA, /* with IFMA, VNNI, VBMI and VBMI2 */
    DL_BACKEND_AVX512_ZEN4, /* the same features, with Keccak scheduled for Zen 4 */
    DL_BACKEND_AVX512_ZEN5, /* and for Zen 5 */
    DL_BACKEND_REF_PLAIN,   /* the portable kernels without inlining, unrolling or vectorising */
    DL_BACKEND_ARMV7EM,     /* Cortex-M4, M7 and M33 */
    DL_BACKEND_NEON,        /* any AArch64 */
    DL_BACKEND_NEON_AES,    /* with the AES instructions */
    DL_BACKEND_NEON_SHA3    /* with those and the SHA3 instructions */
} dl_backend;

typedef struct dl_kernels dl_kernels;

/* NULL if this build, CPU or OS cannot run it. Asks the CPU each time, so keep the result. */
const dl_kernels *dl_backend_kernels(dl_backend backend);
/* The fastest that can run. */
dl_backend dl_best_backend(void);

/* ---- Strategies ---- */

enum { DL_ORDER_Z, DL_ORDER_R0 };
enum { DL_EXIT_VECTOR, DL_EXIT_POLYNOMIAL, DL_EXIT_COEFFICIENT };
enum {
    DL_PRODUCT_NTT,
    DL_PRODUCT_PSPM32,
    DL_PRODUCT_PSPM64,
    DL_PRODUCT_SCHOOLBOOK,
    DL_PRODUCT_SMALL_NTT,
    DL_PRODUCT_KRONECKER,
    DL_PRODUCT_AUTO,    /* free to choose its methods; counted as DL_PRODUCT_NTT */
    DL_PRODUCT_PSPM_NTT /* DL_PRODUCT_PSPM32 for s1 and s2, and the NTT for t0 and t1 */
};
enum { DL_REDUCTION_MONTGOMERY, DL_REDUCTION_TAILORED };
enum { DL_NONCE_FRESH, DL_NONCE_TAIL, DL_NONCE_PREFIX };
enum { DL_CACHE_PRODUCTS, DL_CACHE_SUM };
enum { DL_MEMORY_FULL, DL_MEMORY_LOW, DL_MEMORY_MINIMAL };
enum { DL_SCHEDULE_SEQUENTIAL, DL_SCHEDULE_LANES };

typedef struct {
    uint8_t order, early_exit, product, reduction, nonce, cache, memory, schedule;
    uint8_t packed;        /* the expanded key holds NTT-domain polynomials in 23 bits */
    uint32_t max_attempts; /* 0, or anything above DL_MASK_NONCES / l, means that quotient */
    /* NULL for the standard masks. Otherwise beta + 1 weights that never rise, in units of
     * 2^-z_bits: entry j is that of |y| = gamma1 - beta + j. THESE MASKS LEAK THE KEY. */
    const uint32_t *edge_weights;
} dl_strategy;

/* What a strategy's signatures are, from best to worst after the first. */
typedef enum {
    DL_KIND_UNKNOWN,    /* a field has a value that this library does not define */
    DL_KIND_STANDARD,   /* the standard's bytes */
    DL_KIND_COMPATIBLE, /* other bytes, which verify */
    DL_KIND_BIASED      /* they verify, and leak the key */
} dl_kind;

/* Check it before any other use of a strategy: an unknown one must not be passed on. */
dl_kind dl_strategy_kind(const dl_strategy *strategy);

/* ---- Messages and counters ---- */

/* mu = H(tr || prefix || data), or `data` itself if is_mu is set. For pure ML-DSA the prefix is
 * 00, the context's length and the context; rounds 2 and 3.1 have none. */
typedef struct {
    const uint8_t *prefix;
    size_t prefix_bytes;
    const uint8_t *data;
    size_t data_bytes;
    int is_mu;
} dl_message;

/* How an attempt ends: it passes every check, or is named for the first that it fails. */
typedef enum {
    DL_ACCEPT,
    DL_REJECT_Z,
    DL_REJECT_R0,
    DL_REJECT_CT0,
    DL_REJECT_HINT,
    DL_OUTCOMES
} dl_outcome;

/* What the strategy's sequential algorithm does in the loop of one signature. Neither the back
 * end nor the lanes change it: an attempt that ran beside the accepted one is not counted. */
typedef struct {
    uint32_t attempts;
    uint32_t rejected[DL_OUTCOMES - 1]; /* by each outcome after DL_ACCEPT */
    uint32_t mask_polynomials;          /* drawn */
    uint32_t keccak;                    /* permutations for masks and challenges */
    uint32_t aes_blocks;
    uint32_t ntt, inverse_ntt;     /* modulo q */
    uint32_t pointwise;            /* products of two polynomials in the NTT domain modulo q */
    uint32_t products;             /* of c with a polynomial of s1, s2 or t0, by any method */
    uint32_t table_passes;         /* PSPM tables accumulated */
    uint32_t coefficients;         /* of z and r0 that were formed */
    uint32_t redrawn[DL_MAX_RANK]; /* [j]: attempts that drew j + 1 new mask polynomials */
} dl_counts;

/* ---- Key generation ---- */

size_t dl_keygen_workspace_bytes(const dl_params *params);
void dl_keygen(uint8_t *public_key, uint8_t *private_key, const uint8_t *seed,
               const dl_params *params, const dl_kernels *kernels, void *workspace);

/* Recomputes the public key. Returns DL_BAD_KEY if the stored t0 or tr disagrees with it.
 * The workspace is that of dl_keygen. */
dl_status dl_derive_public_key(uint8_t *public_key, const uint8_t *private_key,
                               const dl_params *params, const dl_kernels *kernels, void *workspace);

/* DL_BAD_KEY if a coefficient of s1 or s2 is out of range. Check before expanding a key. */
dl_status dl_check_private_key(const uint8_t *private_key, const dl_params *params);

/* ---- Signing ---- */

/* A private key expanded for one strategy. It is read-only once built, so threads may share it.
 * It keeps pointers to `params` and to the edge weights. Call dl_signer_wipe when done. */
typedef struct dl_signer dl_signer;

size_t dl_signer_bytes(const dl_params *params, const dl_strategy *strategy);
/* The part of that which holds A and the secrets, on the back end that needs the most. */
size_t dl_signer_table_bytes(const dl_params *params, const dl_strategy *strategy);
const dl_signer *dl_signer_expand(void *memory, const uint8_t *private_key, const dl_params *params,
                                  const dl_strategy *strategy, const dl_kernels *kernels);
void dl_signer_wipe(void *memory);

typedef struct {
    const dl_signer *signer; /* the requests of one call share parameters, strategy, kernels */
    dl_message message;
    const uint8_t *rnd; /* rnd_bytes long, or NULL to sign deterministically */
    uint8_t *signature; /* may be NULL */
    dl_counts *counts;  /* may be NULL */
} dl_request;

/* Precomputed attempts (y, w0, w1) for one signer whose masks are always fresh. Signing takes
 * entries from the end and wipes them. Not for concurrent use, and never to be copied. */
typedef struct {
    uint8_t *entries;
    size_t count;
    int packed;
    uint64_t misses; /* attempts computed online because the pool was empty */
} dl_pool;

/* A finished attempt, shown to an observer in each signature's order. All of it is secret. */
typedef struct dl_attempt dl_attempt;
typedef void (*dl_observer)(void *context, size_t request, const dl_attempt *attempt);

typedef enum {
    DL_STAGE_SEED, /* mu and the mask seed */
    DL_STAGE_MASK,
    DL_STAGE_COMMIT,
    DL_STAGE_CHALLENGE,
    DL_STAGE_RESPOND /* the checks, and the encoding of an accepted attempt */
} dl_stage;

typedef struct {
    dl_pool *pool; /* needs a single request, with fresh random `rnd` */
    dl_observer observer;
    void (*entering)(void *context, dl_stage stage); /* for profiles */
    void *context;
} dl_sign_options;

/* Signs `count` requests; `options` may be NULL. Several requests run side by side. */
size_t dl_sign_workspace_bytes(const dl_params *params, const dl_strategy *strategy,
                               const dl_kernels *kernels, size_t count);
dl_status dl_sign(const dl_request *requests, size_t count, const dl_sign_options *options,
                  void *workspace);

/* dl_signer_expand, which sets the request's signer, and dl_sign. Together they keep more lanes
 * busy. The signer is whole afterwards, whatever the status. */
dl_status dl_expand_and_sign(void *memory, const uint8_t *private_key, const dl_params *params,
                             const dl_strategy *strategy, const dl_kernels *kernels,
                             dl_request *request, const dl_sign_options *options, void *workspace);

/* Appends `count` entries to the pool, from 64 random bytes that are never used again.
 * count * l is at most DL_MASK_NONCES. The workspace is that of dl_sign for one request. */
size_t dl_pool_entry_bytes(const dl_params *params, int packed);
void dl_pool_fill(dl_pool *pool, size_t count, const dl_signer *signer, const uint8_t *seed,
                  void *workspace);

/* ---- Verification ---- */

/* A public key expanded for one strategy, of which only `product` and `reduction` matter. */
typedef struct dl_verifier dl_verifier;

size_t dl_verifier_bytes(const dl_params *params, const dl_strategy *strategy);
const dl_verifier *dl_verifier_expand(void *memory, const uint8_t *public_key,
                                      const dl_params *params, const dl_strategy *strategy,
                                      const dl_kernels *kernels);

typedef struct {
    dl_message message;
    const uint8_t *signature; /* signature_bytes long */
    dl_status verdict;        /* out */
} dl_claim;

size_t dl_verify_workspace_bytes(const dl_params *params, const dl_kernels *kernels, size_t count);
void dl_verify(const dl_verifier *verifier, dl_claim *claims, size_t count, void *workspace);

/* dl_verifier_expand and dl_verify of one claim. Together they keep more lanes busy. */
const dl_verifier *dl_expand_and_verify(void *memory, const uint8_t *public_key,
                                        const dl_params *params, const dl_strategy *strategy,
                                        const dl_kernels *kernels, dl_claim *claim,
                                        void *workspace);

/* Zeroes memory in a way that the compiler cannot drop. */
void dl_wipe(void *memory, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
