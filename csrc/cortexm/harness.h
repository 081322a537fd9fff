/* The firmware that `dilithium-lab memory` runs. A job, written by Python, says what to do; a
 * subject, on_core.c or on_streaming.c, does it; and main.c measures and reports. */
#ifndef DL_HARNESS_H
#define DL_HARNESS_H

#include "kernels/kernels.h"

/* All of it is in flash. */
typedef struct {
    dl_params params;
    dl_strategy strategy;
    const dl_kernels *kernels; /* NULL if the strategy streams */
    const uint8_t *seed, *public_key, *private_key;
    const uint8_t *matrix;    /* stored, or NULL */
    int matrix_in_signature;  /* whether signing first stores entries of A in its output */
    int from_seed;            /* whether it signs without the private key */
    const uint8_t *signature; /* of the first message */
    dl_message lengthened;    /* that message and more, for which it is refused */
    dl_message sliced;        /* a mu to sign in slices */
    const dl_message *messages;
    unsigned message_count;
    unsigned profiled; /* this many messages are signed stage by stage, and the rest whole */
    unsigned pool_entries;
    const uint8_t *pool_seed; /* 64 bytes, whose start is also the rnd of each signature */
    uint32_t fence_bytes;     /* 0 for as much RAM as the subject asks for */
} harness_job;

extern const harness_job job;

/* The arguments of the call that is being measured. */
typedef struct {
    uint8_t *workspace, *output;
    const dl_message *message;
    int profiled;
    dl_counts counts;
    dl_pool pool;
} harness_call;

extern harness_call call;

typedef struct {
    size_t (*workspace_bytes)(void);
    int (*run)(void); /* returns a dl_status; NULL if the subject has no such step */
} harness_step;

/* `expand` and `fill` run before `sign`, and what they leave in the workspace stays there.
 * `begin` runs before the slices of a signature, and what it leaves in the output stays there. */
typedef struct {
    uint32_t stack_bytes; /* enough for any step */
    harness_step keygen, expand, fill, sign, begin, slice, verify;
    size_t (*pool_bytes)(void);
} harness_subject;

extern const harness_subject subject;

/* For a profiled call. Their own time is left out. */
void harness_entering(void *context, dl_stage stage);
void harness_attempt_done(const dl_counts *counts);

#endif
