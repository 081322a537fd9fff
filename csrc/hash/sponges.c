#include "hash/sponges.h"

void dl_sponges_init(dl_sponges *sponges, const dl_kernels *kernels)
{
    sponges->kernels = kernels;
    sponges->width = kernels->lanes;
    sponges->aes_seed = NULL;
    memset(sponges->state, 0, 25 * kernels->lanes * sizeof *sponges->state);
    for (unsigned lane = 0; lane < kernels->lanes; lane++) {
        sponges->job[lane].phase = DL_JOB_FREE;
        sponges->job[lane].kernels = kernels;
    }
}

void dl_sponges_wipe(dl_sponges *sponges)
{
    dl_wipe(sponges,
            offsetof(dl_sponges, buffer) + sponges->kernels->lanes * sizeof *sponges->buffer);
}

/* The next block of the job's input. The last one is padded, and starts the squeezing. */
static const uint8_t *next_block(dl_job *job, uint8_t *buffer)
{
    unsigned have = 0;
    for (; job->next_input < job->inputs; job->next_input++) {
        const uint8_t *data = job->input[job->next_input].data;
        const unsigned take = (unsigned)DL_MIN(job->input[job->next_input].bytes, job->rate - have);
        job->input[job->next_input].data += take;
        job->input[job->next_input].bytes -= take;
        if (take == job->rate)
            return data;
        memcpy(buffer + have, data, take);
        have += take;
        if (have == job->rate)
            return buffer;
    }
    memset(buffer + have, 0, job->rate - have);
    buffer[have] = 0x1f;
    buffer[job->rate - 1] |= 0x80;
    job->phase = DL_JOB_SQUEEZING;
    return buffer;
}

/* Adds the next block of each job that is still absorbing to its lane. */
DL_INLINE void absorb(dl_sponges *sponges, unsigned width, unsigned absorbing)
{
    enum { COMMON = DL_SHAKE256 / 8 }; /* words that both rates have */
    static const uint8_t nothing[DL_SHAKE256];
    const uint8_t *in[DL_MAX_LANES];
    uint64_t *state = sponges->state;
    unsigned blank = 0, longer = 0;
    for (unsigned lane = 0; lane < width; lane++) {
        dl_job *job = &sponges->job[lane];
        in[lane] = nothing;
        if (!(absorbing >> lane & 1))
            continue;
        if (job->phase == DL_JOB_STARTING && job->carried)
            for (unsigned w = 0; w < 25; w++)
                state[w * width + lane] = job->carried[w];
        else if (job->phase == DL_JOB_STARTING)
            blank |= 1u << lane;
        job->phase = DL_JOB_ABSORBING;
        in[lane] = next_block(job, sponges->buffer[lane]);
        longer |= (unsigned)(job->rate == DL_SHAKE128) << lane;
    }

    if (width > 1) {
        sponges->kernels->keccak_absorb(state, in, blank);
    } else {
        if (blank)
            memset(state, 0, 25 * sizeof *state);
        for (unsigned w = 0; w < COMMON; w++)
            state[w] ^= dl_load64(in[0] + 8 * w);
    }
    for (unsigned lane = 0; longer >> lane; lane++)
        for (unsigned w = COMMON; longer >> lane & 1 && w < DL_SHAKE128 / 8; w++)
            state[w * width + lane] ^= dl_load64(in[lane] + 8 * w);
}

/* Shows the buffer to the consumer, and keeps what it leaves over if it wants more. */
static void deliver(dl_job *job, uint8_t *buffer)
{
    job->phase = DL_JOB_FREE;
    job->carried = NULL;
    job->consume(job, buffer, job->held);
    if (job->phase == DL_JOB_SQUEEZING) {
        job->held -= job->used;
        for (unsigned i = 0; i < job->held; i++)
            buffer[i] = buffer[job->used + i];
    }
}

/* One permutation of every lane. */
DL_INLINE void step_width(dl_sponges *sponges, unsigned width)
{
    const dl_kernels *kernels = sponges->kernels;
    uint8_t *out[DL_MAX_LANES];
    unsigned words = 0, busy = 0, absorbing = 0;
    for (unsigned lane = 0; lane < width; lane++) {
        const unsigned phase = sponges->job[lane].phase;
        busy |= (unsigned)(phase != DL_JOB_FREE) << lane;
        absorbing |= (unsigned)(phase == DL_JOB_STARTING || phase == DL_JOB_ABSORBING) << lane;
    }
    if (absorbing)
        absorb(sponges, width, absorbing);
    for (unsigned lane = 0; lane < width; lane++) {
        const dl_job *job = &sponges->job[lane];
        out[lane] = sponges->buffer[lane];
        if (job->phase == DL_JOB_SQUEEZING) {
            out[lane] += job->held;
            words = job->rate / 8 > words ? job->rate / 8 : words;
        }
    }

    if (width == 1) {
        kernels->keccak(sponges->state);
        for (unsigned w = 0; w < words; w++)
            dl_store64(out[0] + 8 * w, sponges->state[w]);
    } else {
        kernels->keccak_lanes(sponges->state, busy);
        kernels->keccak_extract(out, sponges->state, words);
    }

    for (unsigned lane = 0; lane < width; lane++) {
        dl_job *job = &sponges->job[lane];
        if (job->phase == DL_JOB_FREE)
            continue;
        if (job->blocks)
            ++*job->blocks;
        if (job->phase == DL_JOB_SQUEEZING) {
            job->held += job->rate;
            if (job->held >= job->wanted) {
                job->wanted = 0;
                deliver(job, sponges->buffer[lane]);
            }
        } else if (!job->consume && job->input[0].bytes == 0) {
            for (unsigned w = 0; w < 25; w++)
                job->carried[w] = sponges->state[w * width + lane];
            job->phase = DL_JOB_FREE;
        }
    }
}

static void step(dl_sponges *sponges)
{
#if DL_MAX_LANES > 1
    if (sponges->width == 8)
        step_width(sponges, 8);
    else if (sponges->width == 4)
        step_width(sponges, 4);
    else
#endif
        step_width(sponges, 1);
}

dl_job *dl_sponges_open(dl_sponges *sponges)
{
    for (;; step(sponges))
        for (dl_job *job = sponges->job; job < sponges->job + sponges->width; job++)
            if (job->phase == DL_JOB_FREE) {
                job->filled = 0;
                job->blocks = NULL;
                job->carried = NULL;
                return job;
            }
}

/* Moves the one job that is left into a state of its own, which permutes faster. */
static void narrow(dl_sponges *sponges, unsigned lane)
{
    for (unsigned w = 0; w < 25; w++)
        sponges->state[w] = sponges->state[w * sponges->width + lane];
    if (lane) {
        /* Its `nonce` stays where the copy's input points. */
        sponges->job[0] = sponges->job[lane];
        memcpy(sponges->buffer[0], sponges->buffer[lane], sponges->job[0].held);
        sponges->job[lane].phase = DL_JOB_FREE;
    }
    sponges->width = 1;
}

void dl_sponges_drain(dl_sponges *sponges)
{
    for (;; step(sponges)) {
        unsigned running = 0, last = 0;
        for (unsigned lane = 0; lane < sponges->width; lane++)
            if (sponges->job[lane].phase != DL_JOB_FREE) {
                running++;
                last = lane;
            }
        if (!running)
            break;
        if (DL_MAX_LANES > 1 && running == 1 && sponges->width > 1)
            narrow(sponges, last);
    }
    sponges->width = sponges->kernels->lanes;
    sponges->aes_seed = NULL; /* the seed may change from here on */
}

int dl_sponges_writing(const dl_sponges *sponges, const void *memory, size_t bytes)
{
    for (const dl_job *job = sponges->job; job < sponges->job + sponges->width; job++)
        if (job->phase != DL_JOB_FREE && (uintptr_t)job->output - (uintptr_t)memory < bytes)
            return 1;
    return 0;
}

static void copy_digest(dl_job *job, const uint8_t *bytes, unsigned count)
{
    (void)count;
    memcpy(job->output, bytes, job->filled);
}

void dl_job_digest(dl_job *job, uint8_t *out, unsigned bytes)
{
    job->output = out;
    job->filled = bytes;
    dl_job_start(job, DL_SHAKE256, bytes, copy_digest);
}

static void run_aes(dl_sponges *sponges, dl_job *job, const uint8_t *seed, unsigned nonce)
{
    uint8_t *buffer = sponges->buffer[job - sponges->job];
    if (sponges->aes_seed != seed)
        sponges->kernels->aes_expand(&sponges->aes_key, seed);
    sponges->aes_seed = seed;

    unsigned blocks = (job->wanted + 63) / 64 * 4;
    for (uint32_t done = 0; job->phase != DL_JOB_FREE; done += blocks, blocks = 4) {
        sponges->kernels->aes_ctr(buffer + job->held, &sponges->aes_key, nonce, done, blocks);
        job->held += 16 * blocks;
        if (job->blocks)
            *job->blocks += blocks;
        deliver(job, buffer);
    }
}

void dl_job_stream(dl_sponges *sponges, dl_job *job, int aes, unsigned rate, const uint8_t *seed,
                   unsigned seed_bytes, unsigned nonce, unsigned wanted, dl_consumer *consume)
{
    assert(wanted <= DL_MOST_WANTED);
    dl_job_start(job, rate, wanted, consume);
    if (aes) {
        run_aes(sponges, job, seed, nonce);
        return;
    }
    job->nonce[0] = (uint8_t)nonce;
    job->nonce[1] = (uint8_t)(nonce >> 8);
    dl_job_absorb(job, seed, seed_bytes);
    dl_job_absorb(job, job->nonce, 2);
}
