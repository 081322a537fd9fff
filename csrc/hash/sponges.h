/* Keeps the Keccak lanes full.
 *
 * Every hash and every sampled stream is a job. Jobs of any kind and length share one vector
 * permutation, and a lane whose job ends takes the next. A caller opens jobs one after another,
 * then drains; a job's input and output must stay in place until then. */
#ifndef DL_SPONGES_H
#define DL_SPONGES_H

#include "kernels/kernels.h"

enum { DL_SHAKE128 = 168, DL_SHAKE256 = 136 }; /* rates, in bytes */
enum { DL_MOST_WANTED = 768 };

typedef struct dl_job dl_job;

typedef struct {
    const uint8_t *data;
    size_t bytes;
} dl_input;

/* Receives the `count` bytes squeezed so far. The job then ends, unless the consumer calls
 * dl_job_more, or dl_job_start to chain another hash in the same lane. */
typedef void dl_consumer(dl_job *job, const uint8_t *bytes, unsigned count);

struct dl_job {
    /* The consumer's own. Opening a job clears `filled` and `blocks`; chaining keeps them all. */
    void *output;
    const void *context, *detail;
    const dl_kernels *kernels; /* the engine's */
    unsigned filled;
    uint64_t scratch[2];
    uint32_t *blocks; /* if not NULL, counts permutations or AES blocks */

    /* The engine's. */
    enum {
        DL_JOB_FREE,
        DL_JOB_STARTING,
        DL_JOB_PADDED, /* starting, with its only block already in the buffer */
        DL_JOB_ABSORBING,
        DL_JOB_SQUEEZING
    } phase;
    dl_consumer *consume;
    dl_input input[4];
    unsigned inputs, next_input;
    unsigned rate, wanted, held, used;
    uint64_t *carried; /* see dl_job_carry */
};

typedef struct {
    _Alignas(DL_ALIGNMENT) uint64_t state[25 * DL_MAX_LANES];
    uint8_t unused[DL_MAX_LANES > 1 ? 256 : 1]; /* for keccak_candidates */
    const dl_kernels *kernels;
    /* Sets of lanes: those with a job; whose next blocks have yet to be planned; that absorb in the
     * next step, and of them those that start from zeros, and those whose block is gathered and not
     * their last; that squeeze, and of them those that do so at SHAKE128's rate. */
    unsigned busy, unplanned, fed, blank, gathered, squeezing, longer;
    /* The lanes that squeeze candidates for A, and those of them that have met a refusal. */
    unsigned sampling, refused;
    /* A timing wheel: the lanes that need attention after each of the next steps. */
    unsigned clock;
    uint8_t due[DL_MAX_LANES > 1 ? 16 : 1];
    /* Where each lane's next block comes from, where it goes, and how far that moves. Lanes that
     * do not squeeze write in place. */
    const uint8_t *in[DL_MAX_LANES];
    uint8_t *out[DL_MAX_LANES];
    size_t stride[DL_MAX_LANES];
    const uint8_t *aes_seed;
    dl_aes_key aes_key;
    dl_job job[DL_MAX_LANES];
    /* Last, so that the lanes that a back end lacks need no wiping. */
    _Alignas(DL_ALIGNMENT)
        uint8_t buffer[DL_MAX_LANES][DL_MOST_WANTED + DL_SHAKE128 + 24 + DL_STREAM_SLACK];
} dl_sponges;

void dl_sponges_init(dl_sponges *sponges, const dl_kernels *kernels);
/* The first wipes the stack below the caller, where kernels ran. The second does that too. */
void dl_wipe_frames(void);
void dl_sponges_wipe(dl_sponges *sponges);

/* Runs until a job ends, or until all have. */
void dl_sponges_advance(dl_sponges *sponges);
void dl_sponges_drain(dl_sponges *sponges);

static inline int dl_sponges_have_room(const dl_sponges *sponges)
{
    return sponges->busy + 1 != 1u << sponges->kernels->lanes;
}

/* A free job, for dl_job_start. Runs the others until there is one. */
dl_job *dl_sponges_open(dl_sponges *sponges);

/* Whether a running job has its `output` in that memory. */
int dl_sponges_writing(const dl_sponges *sponges, const void *memory, size_t bytes);

/* Makes the job a SHAKE whose consumer is called once `wanted` bytes are there. SHAKE128 takes
 * fewer than 136 bytes of input. */
static inline void dl_job_start(dl_job *job, unsigned rate, unsigned wanted, dl_consumer *consume)
{
    job->phase = DL_JOB_STARTING;
    job->rate = rate;
    job->wanted = wanted;
    job->consume = consume;
    job->inputs = job->next_input = job->held = 0;
}

static inline void dl_job_absorb(dl_job *job, const uint8_t *data, size_t bytes)
{
    assert(job->inputs < sizeof job->input / sizeof *job->input);
    job->input[job->inputs].data = data;
    job->input[job->inputs].bytes = bytes;
    job->inputs += bytes != 0;
}

/* Asks for another block, which will follow the bytes past the first `used`. */
static inline void dl_job_more(dl_job *job, unsigned used)
{
    job->phase = DL_JOB_SQUEEZING;
    job->used = used;
}

/* Starts from the sponge in `state`, which begins as zeros. A job without a consumer takes whole
 * blocks only, and leaves the sponge there for a later job to go on with. */
static inline void dl_job_carry(dl_job *job, uint64_t state[25])
{
    job->carried = state;
}

/* Makes the job SHAKE256 with at most 136 bytes of output. */
void dl_job_digest(dl_job *job, uint8_t *out, unsigned bytes);

/* Makes the job the stream of a seed and a nonce: SHAKE at `rate`, or AES-256-CTR, which runs at
 * once. Set the consumer's fields first. */
void dl_job_stream(dl_sponges *sponges, dl_job *job, int aes, unsigned rate, const uint8_t *seed,
                   unsigned seed_bytes, unsigned nonce, unsigned wanted, dl_consumer *consume);

/* Opens a job that squeezes SHAKE256 of a seed and a nonce straight into the first `wanted` bytes
 * of a polynomial, and leaves junk after them. Returns the permutations that it will take. Only for
 * back ends with several lanes. */
unsigned dl_sponges_squeeze_into(dl_sponges *sponges, dl_poly *out, const uint8_t seed[64],
                                 unsigned nonce, unsigned wanted);

/* Opens a job that writes the first 256 candidates of an entry of A straight to `out`, for back
 * ends with several lanes. Only if one may be refused does the consumer see the stream, from
 * the next candidate on. */
void dl_sponges_sample_into(dl_sponges *sponges, dl_poly *out, const uint8_t rho[32],
                            unsigned nonce, dl_consumer *consume);

#endif
