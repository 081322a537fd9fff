#include "hash/sponges.h"

#define EACH_LANE(lane, mask)                                                                      \
    for (unsigned left = (mask), lane; left && (lane = (unsigned)__builtin_ctz(left), 1);          \
         left &= left - 1)

static unsigned width_of(const dl_sponges *sponges)
{
    return DL_MAX_LANES > 1 ? sponges->kernels->lanes : 1;
}

static void forget_jobs(dl_sponges *sponges)
{
    sponges->busy = sponges->unplanned = sponges->fed = sponges->blank = 0;
    sponges->gathered = sponges->squeezing = sponges->longer = 0;
    sponges->sampling = sponges->refused = 0;
    memset(sponges->due, 0, sizeof sponges->due);
}

void dl_sponges_init(dl_sponges *sponges, const dl_kernels *kernels)
{
    sponges->kernels = kernels;
    sponges->aes_seed = NULL;
    sponges->clock = 0;
    forget_jobs(sponges);
    memset(sponges->state, 0, sizeof sponges->state);
    for (unsigned lane = 0; lane < DL_MAX_LANES; lane++) {
        sponges->job[lane].kernels = kernels;
        sponges->out[lane] = sponges->buffer[lane];
        sponges->stride[lane] = 0;
    }
}

/* A permutation leaves a second state on the stack, and a vector transform its passes. Wiping them
 * after each would slow it, so this covers the frames that the caller's work had. */
__attribute__((noinline)) void dl_wipe_frames(void)
{
    uint8_t frames[256 * sizeof(void *) + 32 * DL_MAX_VECTOR_BYTES];
    dl_wipe(frames, sizeof frames);
}

void dl_sponges_wipe(dl_sponges *sponges)
{
    dl_wipe_frames();
    dl_wipe(sponges, offsetof(dl_sponges, buffer) + width_of(sponges) * sizeof *sponges->buffer);
}

/* Padding has a byte after the input, and one at the end of the block. SHAKE128's lies past the
 * 136 bytes that a block has here, and is added to the state directly. */
enum { FIRST_PADDING = 0x1f, LAST_WORD_128 = DL_SHAKE128 / 8 - 1 };
#define LAST_PADDING (UINT64_C(0x80) << 56)

DL_INLINE void clear_block(uint8_t *block)
{
    if (!DL_HAS_VECTORS) { /* a build for size would call memset for the parts below */
        DL_ALWAYS_UNROLL(17)
        for (unsigned at = 0; at < DL_SHAKE256; at += 8)
            dl_store64(__builtin_assume_aligned(block + at, 8), 0);
        return;
    }
    __builtin_memset(block, 0, 64); /* in parts that compilers write out as plain stores */
    __builtin_memset(block + 64, 0, 64);
    __builtin_memset(block + 128, 0, 8);
}

static const uint8_t *gather_block(dl_job *job, uint8_t *buffer)
{
    unsigned have = 0;
    clear_block(buffer);
    for (; job->next_input < job->inputs; job->next_input++) {
        dl_input *input = &job->input[job->next_input];
        const unsigned take = (unsigned)DL_MIN(input->bytes, DL_SHAKE256 - have);
        memcpy(buffer + have, input->data, take);
        input->data += take;
        input->bytes -= take;
        have += take;
        if (have == DL_SHAKE256)
            return buffer;
    }
    buffer[have] = FIRST_PADDING;
    if (job->rate == DL_SHAKE256)
        buffer[DL_SHAKE256 - 1] |= 0x80;
    job->phase = DL_JOB_SQUEEZING;
    return buffer;
}

DL_INLINE size_t whole_blocks(const dl_job *job)
{
    return job->next_input < job->inputs ? job->input[job->next_input].bytes / DL_SHAKE256 : 0;
}

/* The next block of the job's input. The last one is padded, and starts the squeezing. */
DL_INLINE const uint8_t *next_block(dl_job *job, uint8_t *buffer)
{
    if (job->phase == DL_JOB_PADDED) {
        job->phase = DL_JOB_SQUEEZING;
        return buffer;
    }
    job->phase = DL_JOB_ABSORBING;
    if (!whole_blocks(job))
        return gather_block(job, buffer);
    dl_input *input = &job->input[job->next_input];
    input->data += DL_SHAKE256;
    input->bytes -= DL_SHAKE256;
    return input->data - DL_SHAKE256;
}

/* Whether a job without a consumer has absorbed all that it was given. */
DL_INLINE int pauses(const dl_job *job)
{
    return !job->consume && job->input[0].bytes == 0;
}

DL_INLINE void count_blocks(dl_job *job, unsigned blocks)
{
    if (job->blocks)
        *job->blocks += blocks;
}

/* Shows the buffer to the consumer, and keeps what it leaves over if it wants more. */
static void deliver(dl_job *job, uint8_t *buffer)
{
    job->phase = DL_JOB_FREE;
    job->carried = NULL;
    job->wanted = 0;
    job->consume(job, buffer, job->held);
    if (job->phase == DL_JOB_SQUEEZING) {
        job->held -= job->used;
        for (unsigned i = 0; i < job->held; i++)
            buffer[i] = buffer[job->used + i];
    }
}

/* A lane has been reading whole blocks from the job's input, which now catches up. */
static void end_run(dl_sponges *sponges, unsigned lane)
{
    dl_job *job = &sponges->job[lane];
    dl_input *input = &job->input[job->next_input];
    const unsigned bytes = (unsigned)(sponges->in[lane] - input->data);
    input->data += bytes;
    input->bytes -= bytes;
    count_blocks(job, bytes / DL_SHAKE256);
    sponges->fed &= ~(1u << lane);
}

/* ---- One job in a state of its own, which permutes faster ----
 *
 * In a build with several lanes that is a plain state. Otherwise it is the back end's one lane. */

static void absorb_alone(dl_job *job, uint64_t *state, uint8_t *buffer)
{
    const int starts = job->phase != DL_JOB_ABSORBING, blank = starts && !job->carried;
    if (starts && job->carried)
        memcpy(state, job->carried, 25 * sizeof *state);
    const uint8_t *block = next_block(job, buffer);
    if (DL_MAX_LANES == 1) {
        job->kernels->keccak_absorb(state, &block, 1, (unsigned)blank, job->rate == DL_SHAKE128);
        return;
    }
    if (blank)
        memset(state, 0, 25 * sizeof *state);
    for (unsigned w = 0; w < DL_SHAKE256 / 8; w++)
        state[w] ^= dl_load64(block + 8 * w);
    if (job->rate == DL_SHAKE128)
        state[LAST_WORD_128] ^= LAST_PADDING;
}

DL_INLINE void permute_alone(const dl_kernels *kernels, uint64_t *state)
{
    if (DL_MAX_LANES == 1)
        kernels->keccak_lanes(state, 1);
    else
        kernels->keccak(state);
}

DL_INLINE void extract_alone(const dl_job *job, uint8_t *out, const uint64_t *state)
{
    if (DL_MAX_LANES == 1)
        job->kernels->keccak_extract(&out, state, job->rate / 8);
    else
        for (unsigned w = 0; w < DL_SHAKE128 / 8; w++)
            dl_store64(out + 8 * w, state[w]);
}

/* Runs the only job, which has yet to squeeze, to its end. */
static void finish_alone(dl_sponges *sponges, unsigned lane)
{
    dl_job *job = &sponges->job[lane];
    uint8_t *buffer = sponges->buffer[lane];
    uint64_t *state = sponges->state;
    if (DL_MAX_LANES > 1 && job->phase == DL_JOB_ABSORBING) {
        if (sponges->fed)
            end_run(sponges, lane);
        for (unsigned w = 0; w < 25; w++)
            state[w] = state[w * width_of(sponges) + lane];
    }

    while (job->phase != DL_JOB_FREE) {
        if (job->phase != DL_JOB_SQUEEZING)
            absorb_alone(job, state, buffer);
        permute_alone(sponges->kernels, state);
        count_blocks(job, 1);
        if (job->phase == DL_JOB_SQUEEZING) {
            extract_alone(job, buffer + job->held, state);
            if ((job->held += job->rate) >= job->wanted)
                deliver(job, buffer);
        } else if (pauses(job)) {
            memcpy(job->carried, state, 25 * sizeof *state);
            job->phase = DL_JOB_FREE;
        }
    }
    forget_jobs(sponges);
}

/* ---- Jobs side by side ---- */

static void falls_due(dl_sponges *sponges, unsigned lane, unsigned steps)
{
    sponges->due[(sponges->clock + steps) % sizeof sponges->due] |= (uint8_t)(1 << lane);
}

/* From here until its bytes are there, the lane needs no attention. Returns the blocks. */
DL_INLINE unsigned squeeze(dl_sponges *sponges, unsigned lane, uint8_t *out, unsigned rate,
                           unsigned wanted)
{
    const int longer = rate == DL_SHAKE128;
    const unsigned beyond_first = wanted ? wanted - 1 : 0;
    const unsigned blocks = 1 + (longer ? beyond_first / DL_SHAKE128 : beyond_first / DL_SHAKE256);
    sponges->out[lane] = out;
    sponges->stride[lane] = rate;
    sponges->squeezing |= 1u << lane;
    sponges->longer |= (unsigned)longer << lane;
    falls_due(sponges, lane, blocks);
    return blocks;
}

DL_INLINE void start_squeezing(dl_sponges *sponges, unsigned lane)
{
    dl_job *job = &sponges->job[lane];
    const unsigned blocks =
        squeeze(sponges, lane, sponges->buffer[lane] + job->held, job->rate, job->wanted);
    job->held += blocks * job->rate;
    count_blocks(job, blocks);
}

/* Gives a lane its next input: a run of whole blocks where they lie, or one that is gathered. */
static void plan(dl_sponges *sponges, unsigned lane)
{
    dl_job *job = &sponges->job[lane];
    if (job->phase != DL_JOB_ABSORBING && job->carried)
        for (unsigned w = 0; w < 25; w++)
            sponges->state[w * width_of(sponges) + lane] = job->carried[w];
    else
        sponges->blank |= (unsigned)(job->phase != DL_JOB_ABSORBING) << lane;
    sponges->fed |= 1u << lane;
    job->phase = DL_JOB_ABSORBING;

    const size_t blocks = whole_blocks(job);
    if (blocks) {
        sponges->in[lane] = job->input[job->next_input].data;
        falls_due(sponges, lane, (unsigned)DL_MIN(blocks, sizeof sponges->due));
        return;
    }
    sponges->in[lane] = gather_block(job, sponges->buffer[lane]);
    if (job->phase == DL_JOB_SQUEEZING) {
        start_squeezing(sponges, lane);
        return;
    }
    count_blocks(job, 1);
    sponges->gathered |= 1u << lane;
}

static void absorb(dl_sponges *sponges)
{
    const unsigned fed = sponges->fed;
    sponges->kernels->keccak_absorb(sponges->state, sponges->in, fed, sponges->blank,
                                    fed & sponges->longer);
    sponges->blank = 0;
    sponges->unplanned = sponges->gathered;
    sponges->fed = fed & ~sponges->squeezing & ~sponges->gathered;
    sponges->gathered = 0;
    EACH_LANE (lane, sponges->fed)
        sponges->in[lane] += DL_SHAKE256;
}

/* The words of the fifth block that follow the 256th candidate. */
static void hold_last_candidates(dl_sponges *sponges, unsigned lane)
{
    enum { FIRST = (3 * DL_N - 4 * DL_SHAKE128) / 8 };
    dl_job *job = &sponges->job[lane];
    for (unsigned w = FIRST; w < DL_SHAKE128 / 8; w++)
        dl_store64(sponges->buffer[lane] + 8 * (w - FIRST),
                   sponges->state[w * width_of(sponges) + lane]);
    job->phase = DL_JOB_SQUEEZING;
    job->rate = DL_SHAKE128;
    job->held = DL_SHAKE128 - 8 * FIRST;
    job->blocks = NULL;
    sponges->refused &= ~(1u << lane);
}

DL_INLINE void attend(dl_sponges *sponges, unsigned lane)
{
    dl_job *job = &sponges->job[lane];
    const unsigned bit = 1u << lane;
    if (job->phase == DL_JOB_ABSORBING) {
        end_run(sponges, lane);
        if (!pauses(job)) {
            sponges->unplanned |= bit;
            return;
        }
        for (unsigned w = 0; w < 25; w++)
            job->carried[w] = sponges->state[w * width_of(sponges) + lane];
        sponges->busy &= ~bit;
        return;
    }
    sponges->out[lane] = sponges->buffer[lane];
    sponges->stride[lane] = 0;
    sponges->squeezing &= ~bit;
    sponges->longer &= ~bit;
    sponges->sampling &= ~bit;
    if (sponges->refused & bit)
        hold_last_candidates(sponges, lane);
    if (job->phase != DL_JOB_FREE) /* as are those that write to their output */
        deliver(job, sponges->buffer[lane]);
    if (job->phase == DL_JOB_FREE)
        sponges->busy &= ~bit;
    else if (job->phase == DL_JOB_SQUEEZING)
        start_squeezing(sponges, lane);
    else
        sponges->unplanned |= bit;
}

DL_INLINE void extract(dl_sponges *sponges)
{
    uint8_t *others[DL_MAX_LANES], **out = sponges->out;
    if (sponges->sampling) {
        out = memcpy(others, out, sizeof others);
        EACH_LANE (lane, sponges->sampling)
            out[lane] = sponges->buffer[lane];
    }
    const unsigned rate = sponges->longer & ~sponges->sampling ? DL_SHAKE128 : DL_SHAKE256;
    sponges->kernels->keccak_extract(out, sponges->state, rate / 8);
}

/* One permutation of every lane. */
DL_INLINE void step(dl_sponges *sponges)
{
    const dl_kernels *kernels = sponges->kernels;
    EACH_LANE (lane, sponges->unplanned)
        plan(sponges, lane);
    if (sponges->fed)
        absorb(sponges);
    kernels->keccak_lanes(sponges->state, sponges->busy);
    uint8_t *due = &sponges->due[++sponges->clock % sizeof sponges->due];
    if (sponges->squeezing != sponges->sampling)
        extract(sponges);
    if (sponges->sampling) {
        const unsigned refused = kernels->keccak_candidates(
            sponges->out, sponges->state, sponges->sampling, *due, sponges->unused);
        sponges->refused |= dl_declassified(refused, DL_PUBLIC_RHO);
    }
    for (unsigned lane = 0; lane < DL_MAX_LANES; lane++)
        sponges->out[lane] += sponges->stride[lane];
    EACH_LANE (lane, *due)
        attend(sponges, lane);
    *due = 0;
}

void dl_sponges_advance(dl_sponges *sponges)
{
    const unsigned busy = sponges->busy;
    const int lone = !(busy & (busy - 1));
    while (busy && sponges->busy == busy)
        if (DL_MAX_LANES == 1 || (lone && !sponges->squeezing))
            finish_alone(sponges, (unsigned)__builtin_ctz(busy));
        else
            step(sponges);
}

DL_INLINE unsigned take_lane(dl_sponges *sponges)
{
    if (!dl_sponges_have_room(sponges))
        dl_sponges_advance(sponges);
    const unsigned lane = (unsigned)__builtin_ctz(~sponges->busy);
    sponges->busy |= 1u << lane;
    return lane;
}

dl_job *dl_sponges_open(dl_sponges *sponges)
{
    const unsigned lane = take_lane(sponges);
    sponges->unplanned |= 1u << lane;
    dl_job *job = &sponges->job[lane];
    job->filled = 0;
    job->blocks = NULL;
    job->carried = NULL;
    return job;
}

void dl_sponges_drain(dl_sponges *sponges)
{
    while (sponges->busy)
        dl_sponges_advance(sponges);
    sponges->aes_seed = NULL; /* the seed may change from here on */
}

int dl_sponges_writing(const dl_sponges *sponges, const void *memory, size_t bytes)
{
    int writing = 0;
    EACH_LANE (lane, sponges->busy)
        writing |= (uintptr_t)sponges->job[lane].output - (uintptr_t)memory < bytes;
    return writing;
}

/* ---- Kinds of job ---- */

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

static void run_aes(dl_sponges *sponges, unsigned lane, const uint8_t *seed, unsigned nonce)
{
    dl_job *job = &sponges->job[lane];
    uint8_t *buffer = sponges->buffer[lane];
    if (sponges->aes_seed != seed)
        sponges->kernels->aes_expand(&sponges->aes_key, seed);
    sponges->aes_seed = seed;

    unsigned blocks = (job->wanted + 63) / 64 * 4;
    for (uint32_t done = 0; job->phase != DL_JOB_FREE; done += blocks, blocks = 4) {
        sponges->kernels->aes_ctr(buffer + job->held, &sponges->aes_key, nonce, done, blocks);
        job->held += 16 * blocks;
        count_blocks(job, blocks);
        deliver(job, buffer);
    }
    sponges->busy &= ~(1u << lane);
}

/* Pads a seed and a nonce to a block, and has the lane start on it. */
DL_INLINE void seed_lane(dl_sponges *sponges, unsigned lane, unsigned rate, const uint8_t *seed,
                         unsigned seed_bytes, unsigned nonce)
{
    uint8_t *block = sponges->buffer[lane];
    clear_block(block);
    DL_UNROLL(4)
    for (unsigned at = 0; at < 64; at += 16)
        if (at < seed_bytes)
            __builtin_memcpy(block + at, seed + at, 16);
    dl_store64(block + seed_bytes, (nonce & 0xffff) | FIRST_PADDING << 16);
    dl_store64(block + DL_SHAKE256 - 8, rate == DL_SHAKE256 ? LAST_PADDING : 0);
    sponges->in[lane] = block;
    sponges->fed |= 1u << lane;
    sponges->blank |= 1u << lane;
}

void dl_job_stream(dl_sponges *sponges, dl_job *job, int aes, unsigned rate, const uint8_t *seed,
                   unsigned seed_bytes, unsigned nonce, unsigned wanted, dl_consumer *consume)
{
    assert(wanted <= DL_MOST_WANTED && seed_bytes % 16 == 0 && seed_bytes <= 64);
    const unsigned lane = (unsigned)(job - sponges->job);
    dl_job_start(job, rate, wanted, consume);
    sponges->unplanned &= ~(1u << lane);
    if (aes) {
        run_aes(sponges, lane, seed, nonce);
        return;
    }
    seed_lane(sponges, lane, rate, seed, seed_bytes, nonce);
    job->phase = width_of(sponges) > 1 ? DL_JOB_SQUEEZING : DL_JOB_PADDED;
    if (width_of(sponges) > 1)
        start_squeezing(sponges, lane);
}

unsigned dl_sponges_squeeze_into(dl_sponges *sponges, dl_poly *out, const uint8_t seed[64],
                                 unsigned nonce, unsigned wanted)
{
    assert(wanted <= DL_MOST_WANTED && width_of(sponges) > 1);
    const unsigned lane = take_lane(sponges);
    sponges->job[lane].phase = DL_JOB_FREE;
    sponges->job[lane].output = out;
    seed_lane(sponges, lane, DL_SHAKE256, seed, 64, nonce);
    return squeeze(sponges, lane, (uint8_t *)out, DL_SHAKE256, wanted);
}

void dl_sponges_sample_into(dl_sponges *sponges, dl_poly *out, const uint8_t rho[32],
                            unsigned nonce, dl_consumer *consume)
{
    const unsigned lane = take_lane(sponges);
    sponges->job[lane].phase = DL_JOB_FREE;
    sponges->job[lane].output = out;
    sponges->job[lane].consume = consume;
    seed_lane(sponges, lane, DL_SHAKE128, rho, 32, nonce);
    squeeze(sponges, lane, (uint8_t *)out, DL_SHAKE128, 3 * DL_N);
    sponges->stride[lane] = DL_SHAKE128 / 3 * sizeof *out->c;
    sponges->sampling |= 1u << lane;
}
