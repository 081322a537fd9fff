/* Timed loops and profiles, so that no measurement of the core includes a call from Python.
 * Times are in nanoseconds of the monotonic clock. */
#ifndef DL_TIMING_H
#define DL_TIMING_H

#include "host/host.h"

enum { DL_TIMED_MESSAGE_BYTES = 32 };

double dl_now(void);

/* The name and version of the compiler that built the core. */
const char *dl_compiler(void);

/* `count` messages and signatures, end to end, and where their times go. Messages are signed with
 * an empty context. A `hedged` operation draws its randomness from the OS, and pays for that. */
typedef struct {
    const dl_config *config;
    size_t count;
    const uint8_t *messages;
    uint8_t *signatures;
    double *times;
    int hedged;
} dl_timed_batch;

/* Unless it is hedged, each seed is its message, repeated. */
dl_status dl_time_keygen(const dl_timed_batch *batch);

/* A pool is filled to `capacity` before each signature, off the clock. */
dl_status dl_time_sign(const dl_timed_batch *batch, const dl_key *key, dl_pool *pool,
                       size_t capacity);

/* If `key` is NULL, each verification expands `public_key`. */
dl_status dl_time_verify(const dl_timed_batch *batch, const dl_key *key, const uint8_t *public_key);

/* One call for the whole batch. Each time is an equal share of it. */
dl_status dl_time_sign_many(const dl_timed_batch *batch, const dl_key *key);
dl_status dl_time_verify_many(const dl_timed_batch *batch, const dl_key *key);

/* The attempts that each message takes under deterministic signing. Nothing is timed. */
dl_status dl_count_attempts(const dl_timed_batch *batch, const dl_key *key, uint32_t *attempts);

/* Signs deterministically, one by one or all `together`, and adds up the time of each dl_stage
 * in times[1 + stage]. times[0] is what comes before the loop, such as key expansion. */
dl_status dl_time_stages(const dl_timed_batch *batch, const dl_key *key, int together);

/* The kernels that can be timed alone, by index; NULL after the last. */
const char *dl_timed_kernel_name(unsigned kernel);
/* The mean time of `calls` calls, on data drawn from a seed of DL_TIMED_MESSAGE_BYTES. It is 0 if
 * the back end lacks the kernel. Products use the method of the config's strategy. */
dl_status dl_time_kernel(double *time, const dl_config *config, unsigned kernel,
                         const uint8_t *seed, size_t calls);

typedef enum {
    DL_USE_KECCAK,
    DL_USE_NTT,
    DL_USE_INVERSE_NTT,
    DL_USE_DOT,
    DL_USE_KINDS
} dl_use_kind;

typedef struct {
    uint64_t calls[DL_USE_KINDS];
    double times[DL_USE_KINDS];
    uint64_t busy_lanes; /* summed over Keccak's calls; a single state counts as one */
    unsigned lanes;
} dl_kernel_use;

/* A table that runs `kernels` and adds to `use`. It belongs to this thread, until its next call.
 * It does not see into a back end's own form of a fused step, such as `commit`. */
const dl_kernels *dl_watch_kernels(const dl_kernels *kernels, dl_kernel_use *use);

#endif
