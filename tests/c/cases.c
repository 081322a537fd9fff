/* The schemes, back ends and strategies that the tests run over. */
#include "dilithium_lab_lowmem_research.h"
#include "harness.h"

#include <stdio.h>

#define Q1 (DL_Q - 1)
/* k, l, eta, tau, d, omega, beta, gamma1, gamma2 */
#define LEVEL2 4, 4, 2, 39, 13, 80, 78, 1 << 17, Q1 / 88
#define LEVEL3 6, 5, 4, 49, 13, 55, 196, 1 << 19, Q1 / 32
#define LEVEL5 8, 7, 2, 60, 13, 75, 120, 1 << 19, Q1 / 32
#define ROUND2(k, eta, omega, beta) k, k - 1, eta, 60, 14, omega, beta, Q1 / 16, Q1 / 32

static const struct {
    const char *name;
    uint32_t generation, aes, k, l, eta, tau, d, omega;
    int32_t beta, gamma1, gamma2;
    uint32_t c_tilde_bytes;
} sets[SCHEMES] = {
    {"ML-DSA-44", DL_FIPS204, 0, LEVEL2, 32},
    {"ML-DSA-65", DL_FIPS204, 0, LEVEL3, 48},
    {"ML-DSA-87", DL_FIPS204, 0, LEVEL5, 64},
    {"Dilithium2", DL_ROUND3, 0, LEVEL2, 32},
    {"Dilithium3", DL_ROUND3, 0, LEVEL3, 32},
    {"Dilithium5", DL_ROUND3, 0, LEVEL5, 32},
    {"Dilithium2-AES", DL_ROUND3, 1, LEVEL2, 32},
    {"Dilithium3-AES", DL_ROUND3, 1, LEVEL3, 32},
    {"Dilithium5-AES", DL_ROUND3, 1, LEVEL5, 32},
    {"Dilithium1-R2", DL_ROUND2, 0, ROUND2(3, 7, 64, 375), 40},
    {"Dilithium2-R2", DL_ROUND2, 0, ROUND2(4, 6, 80, 325), 40},
    {"Dilithium3-R2", DL_ROUND2, 0, ROUND2(5, 5, 96, 275), 40},
    {"Dilithium4-R2", DL_ROUND2, 0, ROUND2(6, 3, 120, 175), 40},
    {"Dilithium1-R2-AES", DL_ROUND2, 1, ROUND2(3, 7, 64, 375), 40},
    {"Dilithium2-R2-AES", DL_ROUND2, 1, ROUND2(4, 6, 80, 325), 40},
    {"Dilithium3-R2-AES", DL_ROUND2, 1, ROUND2(5, 5, 96, 275), 40},
    {"Dilithium4-R2-AES", DL_ROUND2, 1, ROUND2(6, 3, 120, 175), 40},
    {"ML-DSA-65-ipd", DL_IPD, 0, LEVEL3, 48},
    {"Dilithium2-R3.0", DL_ROUND30, 0, LEVEL2, 32},
    {"largest", DL_FIPS204, 0, 12, 12, 7, 64, 14, 255, 448, 1 << 21, Q1 / 8, 64},
    {"largest that streams", DL_ROUND3, 0, 12, 12, 7, 60, 14, 255, 420, 1 << 21, Q1 / 8, 32},
    {"smallest", DL_FIPS204, 0, 1, 1, 1, 1, 10, 1, 1, 1 << 13, Q1 / 8, 32},
    {"narrowest gamma2", DL_ROUND3, 1, 2, 12, 1, 8, 10, 255, 8, 1 << 16, Q1 / 512, 32},
    {"widest beta", DL_ROUND3, 0, 1, 2, 3, 64, 11, 9, 4096, 1 << 21, Q1 / 8, 32},
    {"odd gamma1", DL_ROUND2, 0, 12, 1, 4, 3, 12, 90, 12, 8193, Q1 / 66, 40},
};

const dl_params *scheme_params(unsigned scheme)
{
    static dl_params derived[SCHEMES];
    dl_params *p = &derived[scheme];
    if (!p->k) {
#define FIELD(name) .name = sets[scheme].name
        *p = (dl_params){FIELD(generation), FIELD(aes),    FIELD(k),      FIELD(l),
                         FIELD(eta),        FIELD(tau),    FIELD(d),      FIELD(omega),
                         FIELD(beta),       FIELD(gamma1), FIELD(gamma2), FIELD(c_tilde_bytes)};
        p->custom = scheme >= PUBLISHED_SCHEMES;
        EXPECT(dl_params_derive(p) == DL_OK);
    }
    return p;
}

const char *scheme_name(unsigned scheme)
{
    return sets[scheme].name;
}

const char *backend_name(unsigned backend)
{
    static const char *const names[BACKENDS] = {
        "ref",   "avx2",    "avx512", "avx512-ifma", "avx512-zen4", "avx512-zen5",
        "plain", "armv7em", "neon",   "neon-aes",    "neon-sha3"};
    return names[backend];
}

static struct {
    const test_case *t;
    unsigned scheme;
} current;

void fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    if (current.t) {
        const dl_strategy *s = &current.t->strategy;
        fprintf(stderr,
                "%s on %s: order %u, early_exit %u, product %u, reduction %u, nonce %u, cache %u, "
                "memory %u, schedule %u, packed %u, thinned %d\n",
                scheme_name(current.scheme), backend_name(current.t->backend), s->order,
                s->early_exit, s->product, s->reduction, s->nonce, s->cache, s->memory, s->schedule,
                s->packed, s->edge_weights != NULL);
    }
    abort();
}

static uint64_t generator;

void seed_random(uint64_t seed)
{
    generator = seed;
}

uint32_t random_below(uint32_t limit)
{
    generator = generator * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX */
    return (uint32_t)((generator >> 32) * limit >> 32);
}

uint8_t *random_bytes(size_t bytes)
{
    uint8_t *data = allocate(bytes);
    for (size_t i = 0; i < bytes; i++)
        data[i] = (uint8_t)random_below(256);
    return data;
}

test_case *new_case(unsigned scheme, unsigned backend)
{
    return new_case_with(scheme_params(scheme), scheme, backend);
}

test_case *new_case_with(const dl_params *p, unsigned scheme, unsigned backend)
{
    test_case *t = allocate(sizeof *t);
    *t = (test_case){.p = p, .backend = backend, .kernels = dl_backend_kernels(backend)};
    t->public_key = allocate(t->p->public_key_bytes);
    t->private_key = allocate(t->p->private_key_bytes);
    current.t = t, current.scheme = scheme;
    seed_random(scheme);
    return t;
}

void free_case(test_case *t)
{
    current.t = NULL;
    dl_wipe(t->private_key, t->p->private_key_bytes);
    free(t->public_key), free(t->private_key), free(t);
}

/* Whether the variable is unset, or has the name among those that its commas separate. */
static int chosen(const char *variable, const char *name)
{
    const char *list = getenv(variable);
    for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        if (strcspn(at, ",") == strlen(name) && strncmp(at, name, strlen(name)) == 0)
            return 1;
    return !list;
}

void for_each_case(void (*test)(test_case *t))
{
    unsigned cases = 0;
    for (unsigned backend = 0; backend < BACKENDS; backend++) {
        if (!chosen("DL_TEST_BACKENDS", backend_name(backend)))
            continue;
        const int present = dl_backend_kernels(backend) != NULL;
        EXPECT(present || !getenv("DL_TEST_BACKENDS"));
        for (unsigned scheme = 0; present && scheme < SCHEMES; scheme++) {
            if (!chosen("DL_TEST_SCHEMES", scheme_name(scheme)))
                continue;
            test_case *t = new_case(scheme, backend);
            test(t);
            free_case(t);
            cases++;
        }
        fprintf(stderr, "%s: %s\n", backend_name(backend),
                present ? "passed" : "SKIPPED, as this CPU lacks it");
    }
    EXPECT(cases > 0);
}

void choose_strategy(test_case *t, unsigned product)
{
    dl_strategy *s = &t->strategy;
    *s = (dl_strategy){.product = (uint8_t)product};
    s->order = (uint8_t)random_below(2);
    s->early_exit = (uint8_t)random_below(3);
    s->reduction = (uint8_t)random_below(2);
    s->cache = (uint8_t)random_below(2);
    s->schedule = (uint8_t)random_below(2);
    s->packed = (uint8_t)random_below(2);
}

int choose_streaming(test_case *t, unsigned product, unsigned memory)
{
    const dl_params *p = t->p;
    if (t->backend != DL_BACKEND_REF || p->generation == DL_ROUND2 || p->aes ||
        p->tau > DL_LOWMEM_MAX_TAU || product == DL_PRODUCT_PSPM32 ||
        product == DL_PRODUCT_PSPM64 || product == DL_PRODUCT_PSPM_NTT)
        return 0;
    choose_strategy(t, product);
    t->strategy.memory = (uint8_t)memory;
    return 1;
}

uint32_t *falling_weights(const dl_params *p)
{
    uint32_t *weights = allocate(((size_t)p->beta + 1) * sizeof *weights);
    for (int32_t j = 0; j <= p->beta; j++)
        weights[j] = (uint32_t)(((uint64_t)(p->beta - j) << p->z_bits) / (uint64_t)p->beta);
    return weights;
}
