/* Timing single kernels. Those whose branches follow their input get another input in each call,
 * so that the branch predictor cannot learn it. */
#include "host/arrays.h"
#include "host/timing.h"
#include "product/operand.h"
#include "scheme/sample.h"

enum { NOISE_BYTES = 1 << 14, CHALLENGES = 16, STREAMS = 8, UNIFORM_BYTES = 5 * DL_SHAKE128 };

typedef struct {
    _Alignas(DL_ALIGNMENT) dl_poly out[DL_MAX_RANK * DL_MAX_RANK];
    dl_poly small[2 * DL_MAX_RANK]; /* |.| <= eta */
    dl_poly large[2 * DL_MAX_RANK]; /* in [0, q) */
    dl_poly w1;
    uint8_t packed_small[2 * DL_MAX_RANK * 32 * 4 + 8];
    int64_t wide[DL_N];
    uint64_t state[25 * DL_MAX_LANES];
    _Alignas(DL_ALIGNMENT) uint8_t noise[NOISE_BYTES + UNIFORM_BYTES + DL_ARRAY_SLACK];
    _Alignas(DL_ALIGNMENT) uint8_t tables[2 * DL_MAX_RANK * 4 * sizeof(dl_poly)];
    dl_challenge challenges[CHALLENGES];
    dl_sponges sponges;
    dl_multiplier multiplier;
    dl_operand operand;
    dl_aes_key aes_key;
    const dl_kernels *k;
    const dl_params *p;
    unsigned setting; /* of the kernel's row in the list below */
    size_t call;
} bench;

static const uint8_t *noise(const bench *b)
{
    return b->noise + b->call * 1031 % NOISE_BYTES;
}

static uint8_t *bytes_out(bench *b)
{
    return (uint8_t *)b->out;
}

#define KERNEL(name, call)                                                                         \
    static void name(bench *b)                                                                     \
    {                                                                                              \
        const dl_kernels *k = b->k;                                                                \
        const dl_params *p = b->p;                                                                 \
        (void)p;                                                                                   \
        call;                                                                                      \
    }

KERNEL(ntt, k->ntt(b->out, b->small, (dl_first_layer)b->setting))
KERNEL(inverse_ntt, k->inverse_ntt(b->large))
KERNEL(pointwise, k->dot(b->out, b->large, b->large + 1, 1))
KERNEL(dot, k->dot(b->out, b->large, b->large + p->l, p->l))
KERNEL(reduce_montgomery, k->reduce_montgomery(b->out, b->wide))
KERNEL(reduce_tailored, k->reduce_tailored(b->out, b->wide))
KERNEL(keccak, k->keccak(b->state))
KERNEL(keccak_rows, k->keccak_rows(b->state))
KERNEL(aes, k->aes_ctr(bytes_out(b), &b->aes_key, 0, 0, 3 * DL_N / 16))
KERNEL(sample_uniform, dl_array_sample_fields(k, b->out->c, 0, noise(b), UNIFORM_BYTES / 24, 24,
                                              (1 << 23) - 1, DL_Q, 0))
KERNEL(sample_eta, dl_array_sample_eta(k, b->out->c, 0, noise(b), 3 * DL_SHAKE256, p))
KERNEL(expand_a, dl_array_expand_a(k, b->out->c, p, noise(b)))
KERNEL(expand_s, dl_array_expand_s(k, b->out->c, p, noise(b)))
KERNEL(expand_mask, dl_array_expand_mask(k, b->out->c, p, noise(b), 0))
KERNEL(power2round, k->power2round(b->out, b->out + 1, b->large, p->d))
KERNEL(decompose, k->decompose(b->out, b->out + 1, b->large, p))
KERNEL(make_hint, k->make_hint(bytes_out(b), b->small, &b->w1, p))
KERNEL(use_hint, k->use_hint(b->out, b->large, noise(b), p))
KERNEL(exceeds, k->exceeds(b->small, p->gamma2))
KERNEL(pack_w1, k->pack(bytes_out(b), &b->w1, p->w1_bits, 0))
KERNEL(unpack_z, k->unpack(b->out, b->noise, p->z_bits, p->mask_top))

static void keccak_eight(bench *b)
{
    for (unsigned done = 0; done < STREAMS; done += b->k->lanes)
        b->k->keccak_lanes(b->state, (1u << b->k->lanes) - 1);
}

static void drop(dl_job *job, const uint8_t *bytes, unsigned count)
{
    (void)job, (void)bytes, (void)count;
}

/* One block from each of eight seeds, at the rate in `setting`. */
static void shake_eight(bench *b)
{
    for (unsigned nonce = 0; nonce < STREAMS; nonce++)
        dl_job_stream(&b->sponges, dl_sponges_open(&b->sponges), 0, b->setting, b->noise, 32, nonce,
                      b->setting, drop);
    dl_sponges_drain(&b->sponges);
}

static void sample_in_ball(bench *b)
{
    dl_job *job = dl_sponges_open(&b->sponges);
    dl_job_ball(job, &b->challenges[b->call % CHALLENGES], b->p);
    dl_job_absorb(job, noise(b), b->p->c_tilde_bytes);
    dl_sponges_drain(&b->sponges);
}

enum { S1 = 1, S2 = 2 };

static unsigned polynomials(const bench *b)
{
    return (b->setting & S1 ? b->p->l : 0) + (b->setting & S2 ? b->p->k : 0);
}

/* From their packed form, as when a key is expanded, but with no gap between s1 and s2. */
static void prepare(bench *b)
{
    dl_params one_vector = *b->p;
    one_vector.l = polynomials(b), one_vector.k = 0;
    dl_operand_load_secrets(&b->operand, b->packed_small, &one_vector);
}

static void multiply(bench *b)
{
    dl_multiplier_start(&b->multiplier, &b->challenges[b->call % CHALLENGES]);
    for (unsigned n = 0; n < polynomials(b); n++)
        dl_multiply(&b->out[n], &b->multiplier, &b->operand, n);
}

static const struct {
    const char *name;
    void (*run)(bench *b);
    unsigned setting;
} timed[] = {
    {"ntt", ntt, DL_FIRST_FULL},
    {"ntt-tailored", ntt, DL_FIRST_TAILORED},
    {"ntt-lazy", ntt, DL_FIRST_LAZY},
    {"inverse-ntt", inverse_ntt, 0},
    {"pointwise", pointwise, 0},
    {"dot", dot, 0},
    {"reduce-montgomery", reduce_montgomery, 0},
    {"reduce-tailored", reduce_tailored, 0},
    {"keccak", keccak, 0},
    {"keccak-rows", keccak_rows, 0},
    {"keccak-x8", keccak_eight, 0},
    {"shake128-x8", shake_eight, DL_SHAKE128},
    {"shake256-x8", shake_eight, DL_SHAKE256},
    {"aes", aes, 0},
    {"sample-uniform", sample_uniform, 0},
    {"sample-eta", sample_eta, 0},
    {"sample-in-ball", sample_in_ball, 0},
    {"expand-a", expand_a, 0},
    {"expand-s", expand_s, 0},
    {"expand-mask", expand_mask, 0},
    {"power2round", power2round, 0},
    {"decompose", decompose, 0},
    {"make-hint", make_hint, 0},
    {"use-hint", use_hint, 0},
    {"exceeds", exceeds, 0},
    {"pack-w1", pack_w1, 0},
    {"unpack-z", unpack_z, 0},
    {"prepare-s1", prepare, S1},
    {"prepare-s2", prepare, S2},
    {"prepare-s", prepare, S1 | S2},
    {"multiply-s1", multiply, S1},
    {"multiply-s2", multiply, S2},
    {"multiply-s", multiply, S1 | S2},
};

const char *dl_timed_kernel_name(unsigned kernel)
{
    return kernel < sizeof timed / sizeof *timed ? timed[kernel].name : NULL;
}

/* Marsaglia's xorshift, which is random enough for a branch predictor. */
static uint64_t next(uint64_t *x)
{
    *x ^= *x << 13;
    *x ^= *x >> 7;
    return *x ^= *x << 17;
}

static void draw_inputs(bench *b, const uint8_t *seed)
{
    const dl_params *p = b->p;
    uint64_t x = dl_load64(seed) | 1;
    for (size_t i = 0; i + 8 <= sizeof b->noise; i += 8)
        dl_store64(b->noise + i, next(&x));
    for (unsigned j = 0; j < DL_N; j++) {
        for (unsigned n = 0; n < 2 * DL_MAX_RANK; n++) {
            b->small[n].c[j] = (int32_t)((uint32_t)next(&x) % (2 * p->eta + 1)) - (int32_t)p->eta;
            b->large[n].c[j] = (int32_t)((x >> 32) % DL_Q);
        }
        b->w1.c[j] = b->large->c[j] % p->w1_values;
        b->wide[j] = (int64_t)(next(&x) >> 24) - (INT64_C(1) << 39);
    }
    memcpy(b->state, b->noise, sizeof b->state);
    b->k->aes_expand(&b->aes_key, seed);
}

static dl_status prepare_products(bench *b, const dl_strategy *strategy)
{
    dl_arena arena = {b->tables, 0};
    dl_operand_init(&b->operand, strategy->product, strategy, b->p, (int32_t)b->p->eta, b->k);
    for (unsigned n = 0; n < polynomials(b); n++)
        b->k->pack(b->packed_small + 32 * n * b->p->eta_bits, &b->small[n], b->p->eta_bits,
                   (int32_t)b->p->eta);
    if (dl_operand_place(&b->operand, &arena, polynomials(b)) > sizeof b->tables)
        return DL_NO_MEMORY;
    prepare(b);
    for (b->call = 0; b->call < CHALLENGES; b->call++)
        sample_in_ball(b);
    return DL_OK;
}

dl_status dl_time_kernel(double *time, const dl_config *config, unsigned kernel,
                         const uint8_t *seed, size_t calls)
{
    *time = 0;
    if (!dl_timed_kernel_name(kernel) || !calls)
        return DL_BAD_PARAMETERS;
    void (*const run)(bench *) = timed[kernel].run;
    if (run == keccak_rows && config->kernels->keccak_rows == config->kernels->keccak)
        return DL_OK;
    bench *b = dl_thread_workspace(sizeof *b);
    if (!b)
        return DL_NO_MEMORY;
    b->k = config->kernels, b->p = &config->params, b->setting = timed[kernel].setting;
    dl_sponges_init(&b->sponges, b->k);
    draw_inputs(b, seed);
    if ((run == prepare || run == multiply) && prepare_products(b, &config->strategy) != DL_OK)
        return DL_NO_MEMORY;

    /* A quarter as many calls go first, while the caches fill and the vector units wake. */
    for (b->call = calls; b->call <= calls + calls / 4; b->call++)
        run(b);
    const double start = dl_now();
    for (b->call = 0; b->call < calls; b->call++)
        run(b);
    *time = (dl_now() - start) / (double)calls;
    return DL_OK;
}
