/* What Python calls: the core with a heap around it, and one entry point for every strategy.
 * Threads may share keys. Functions that return a pointer return NULL when memory runs out. */
#ifndef DL_HOST_H
#define DL_HOST_H

#include "dilithium_lab.h"

/* How to run a scheme. It must outlive the use of its keys, but not their freeing. */
typedef struct {
    dl_params params;
    dl_strategy strategy;
    const dl_kernels *kernels;
    int online; /* expand the private key again for each signature (Ravi et al., Scenario 1) */
} dl_config;

/* This thread's scratch memory, aligned to DL_ALIGNMENT. The functions below use it too, so it
 * lasts until the thread calls one of them, and an observer may call none. */
void *dl_thread_workspace(size_t bytes);

dl_status dl_host_keygen(const dl_config *config, uint8_t *public_key, uint8_t *private_key,
                         const uint8_t *seed);
dl_status dl_host_derive_public_key(const dl_config *config, uint8_t *public_key,
                                    const uint8_t *private_key);

/* A key in the form that its strategy works from. A private one is expanded at once, and wiped
 * when freed. A public one is expanded by its first verification. */
typedef struct dl_key dl_key;

dl_key *dl_private_key_new(const dl_config *config, const uint8_t *private_key);
dl_key *dl_public_key_new(const dl_config *config, const uint8_t *public_key);
void dl_key_free(dl_key *key);

/* NULL if the strategy streams, or expands online. Requests with the signers of several keys of
 * one config may share a call of dl_sign. */
const dl_signer *dl_key_signer(const dl_key *key);

/* dl_sign under any strategy. It sets each request's signer. Streaming ones ignore `options`. */
dl_status dl_key_sign_requests(const dl_key *key, dl_request *requests, size_t count,
                               const dl_sign_options *options);

/* dl_private_key_new and its first signature, which is quicker than one after the other. Free the
 * key whatever the status; it may be NULL. */
dl_status dl_key_new_and_sign(dl_key **key, const dl_config *config, const uint8_t *private_key,
                              dl_request *request);

/* Below, a NULL prefix means that the data is mu. Batches lie end to end in their arrays. */
dl_status dl_key_sign(const dl_key *key, uint8_t *signature, const uint8_t *prefix,
                      size_t prefix_bytes, const uint8_t *data, size_t data_bytes,
                      const uint8_t *rnd, dl_pool *pool);
dl_status dl_key_sign_many(const dl_key *key, uint8_t *signatures, const uint8_t *prefix,
                           size_t prefix_bytes, const uint8_t *data, const size_t *lengths,
                           size_t count, const uint8_t *rnd);
dl_status dl_key_verify(const dl_key *key, const uint8_t *signature, const uint8_t *prefix,
                        size_t prefix_bytes, const uint8_t *data, size_t data_bytes);
dl_status dl_key_verify_many(const dl_key *key, uint8_t *valid, const uint8_t *signatures,
                             const uint8_t *prefix, size_t prefix_bytes, const uint8_t *data,
                             const size_t *lengths, size_t count);

/* dl_pool_fill, for a key that has a signer. */
dl_status dl_key_fill_pool(const dl_key *key, dl_pool *pool, size_t count, const uint8_t *seed);

/* The strategies whose memory is not DL_MEMORY_FULL, in streaming.c. */
dl_status dl_streaming_keygen(const dl_config *config, uint8_t *public_key, uint8_t *private_key,
                              const uint8_t *seed);
dl_status dl_streaming_sign(const dl_config *config, const uint8_t *private_key,
                            const dl_request *request);
dl_status dl_streaming_verify(const dl_config *config, const uint8_t *public_key, dl_claim *claim);

#endif
