#include "host/primitives.h"

#include "host/arrays.h"
#include "host/host.h"
#include "product/operand.h"
#include "scheme/encoding.h"
#include "scheme/sample.h"
#include "sign/masks.h"

#define OUT(array) ((dl_poly *)(array) + n)
#define LOCAL _Alignas(DL_ALIGNMENT) dl_poly

/* ---- Passes that the kernel tables lack ---- */

/* The compiler vectorises them, and the loader picks the widest form. Sanitizers, which come with
 * assertions, are not yet ready when it does. */
#if defined(DL_X86) && defined(__GLIBC__) && defined(NDEBUG) && !defined(__clang__)
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

#define EIGHT_BITS(n) 1u << n, 2u << n, 4u << n, 8u << n, 16u << n, 32u << n, 64u << n, 128u << n
static const uint32_t bit_at[32] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24)};

/* In: |a| <= q. */
DL_INLINE int32_t centred(int32_t a)
{
    const uint32_t x = (uint32_t)(a + DL_Q / 2), positive = DL_MIN(x, x + DL_Q);
    return (int32_t)DL_MIN(positive, positive - DL_Q) - DL_Q / 2;
}

WIDEST static void centre(int32_t *out, const int32_t *a)
{
    for (unsigned j = 0; j < DL_N; j++)
        out[j] = centred(a[j]);
}

/* a / 2^32 modulo q, centred. In: |a| < q. The quotient of a times that factor by q is below 2^17,
 * so a float has it to within 0.05, and the bias lets truncation round it. */
WIDEST static void unscale(int32_t *restrict out, const int32_t *restrict a)
{
    enum { FACTOR = -114592, BIAS = 1 << 17 };
    _Static_assert((FACTOR * (INT64_C(1) << 32) - 1) % DL_Q == 0, "it is 2^-32");
    for (unsigned j = 0; j < DL_N; j++) {
        const int32_t biased = (int32_t)((float)a[j] * ((float)FACTOR / DL_Q) + (BIAS + 0.5f));
        const uint32_t quotient = (uint32_t)(biased - BIAS);
        out[j] = centred((int32_t)((uint32_t)a[j] * (uint32_t)FACTOR - quotient * DL_Q));
    }
}

WIDEST static void spread_bits(int32_t *restrict out, const uint8_t *restrict bits)
{
    for (unsigned start = 0; start < DL_N; start += 32, out += 32) {
        const uint32_t word = (uint32_t)(dl_load64(bits + start / 64 * 8) >> start % 64);
#pragma GCC unroll 2 /* unrolled in full, it would not be vectorised */
        for (unsigned j = 0; j < 32; j++)
            out[j] = (word & bit_at[j]) != 0;
    }
}

/* Marks the coefficients other than 0. */
WIDEST static void gather_bits(uint8_t *restrict bits, const int32_t *restrict a)
{
    for (unsigned start = 0; start < DL_N; start += 64, a += 64) {
        uint32_t low = 0, high = 0;
#pragma GCC unroll 2
        for (unsigned j = 0; j < 32; j++) {
            low |= bit_at[j] & -(uint32_t)(a[j] != 0);
            high |= bit_at[j] & -(uint32_t)(a[j + 32] != 0);
        }
        dl_store64(bits + start / 8, (uint64_t)high << 32 | low);
    }
}

/* Copies integers from `first` on, and says whether all were from `low` to `high`. */
WIDEST static int narrow(int32_t *restrict out, const dl_polys *a, size_t first, size_t size,
                         int32_t low, int32_t high)
{
    uint32_t most = 0, too_wide = 0;
    if (a->wide) {
        const int64_t *restrict in = (const int64_t *)a->data + first;
        uint64_t beyond = 0;
        for (size_t j = 0; j < size; j++) {
            beyond |= (uint64_t)in[j] - (uint64_t)low;
            out[j] = (int32_t)in[j];
            const uint32_t above = (uint32_t)in[j] - (uint32_t)low;
            most = above > most ? above : most;
        }
        too_wide = (uint32_t)(beyond >> 32);
    } else {
        const int32_t *restrict in = (const int32_t *)a->data + first;
        for (size_t j = 0; j < size; j++) {
            const uint32_t above = (uint32_t)(out[j] = in[j]) - (uint32_t)low;
            most = above > most ? above : most;
        }
    }
    return !too_wide && most <= (uint32_t)high - (uint32_t)low;
}

static int64_t integer_at(const dl_polys *a, size_t j)
{
    return a->wide ? ((const int64_t *)a->data)[j] : ((const int32_t *)a->data)[j];
}

/* The same into 64 bits, for |z| <= most < 2^62. */
WIDEST static int widen(int64_t *restrict out, const dl_polys *z, size_t first, size_t size,
                        int64_t most)
{
    const dl_polys in = *z;
    uint64_t signs = 0;
    for (size_t j = 0; j < size; j++) {
        const uint64_t value = (uint64_t)(out[j] = integer_at(&in, first + j));
        signs |= ((uint64_t)most - value) | ((uint64_t)most + value);
    }
    return !(signs >> 63);
}

WIDEST static unsigned weight_of(const int32_t *c)
{
    unsigned weight = 0;
    for (unsigned j = 0; j < DL_N; j++)
        weight += c[j] != 0;
    return weight;
}

void dl_centre(int32_t *out, const int32_t *a)
{
    centre(out, a);
}

void dl_spread_bits(int32_t *out, const uint8_t *bits)
{
    spread_bits(out, bits);
}

int dl_narrow(size_t size, int32_t *out, const dl_polys *a, int32_t low, int32_t high)
{
    return narrow(out, a, 0, size, low, high);
}

static size_t place_of(const dl_polys *a, size_t n)
{
    return a->at ? (size_t)a->at[n] : n;
}

/* The polynomial of output n, modulo q. Out: |.| < q. */
static void load(dl_poly *out, const dl_polys *a, size_t n)
{
    const size_t first = place_of(a, n) * DL_N;
    if (!narrow(out->c, a, first, DL_N, 1 - DL_Q, DL_Q - 1))
        for (unsigned j = 0; j < DL_N; j++)
            out->c[j] = (int32_t)(integer_at(a, first + j) % DL_Q);
}

/* ---- Transforms and products ---- */

int dl_each_ntt(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *a, int first,
                int32_t most)
{
    for (size_t n = 0; n < count; n++) {
        LOCAL in;
        load(&in, a, n);
        if (first != DL_FIRST_FULL) {
            centre(in.c, in.c);
            if (k->exceeds(&in, most + 1))
                return 0;
        }
        k->ntt(OUT(out), &in, (dl_first_layer)first);
        k->freeze(OUT(out));
    }
    return 1;
}

void dl_each_inverse_ntt(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *a)
{
    for (size_t n = 0; n < count; n++) {
        LOCAL in;
        load(&in, a, n);
        k->inverse_ntt(&in); /* which multiplies by 2^32 */
        unscale(OUT(out)->c, in.c);
    }
}

void dl_each_dot(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *a,
                 const dl_polys *b, unsigned terms)
{
    LOCAL restore, sum, left[DL_MOST_TERMS], right[DL_MOST_TERMS];
    const int64_t radix = (INT64_C(1) << 32) % DL_Q;
    for (unsigned j = 0; j < DL_N; j++) /* each of the two products divides by 2^32 */
        restore.c[j] = (int32_t)(radix * radix % DL_Q);
    for (size_t n = 0; n < count; n++) {
        for (unsigned j = 0; j < terms; j++) {
            load(&left[j], a, n * terms + j);
            load(&right[j], b, n * terms + j);
        }
        k->dot(&sum, left, right, terms);
        k->dot(OUT(out), &sum, &restore, 1);
        k->freeze(OUT(out));
    }
}

int dl_each_reduce(const dl_kernels *k, size_t size, int32_t *out, const dl_polys *z, int tailored,
                   int64_t most)
{
    _Alignas(DL_ALIGNMENT) int64_t in[DL_N] = {0};
    LOCAL last;
    for (size_t first = 0; first < size; first += DL_N) {
        const size_t count = DL_MIN(size - first, DL_N);
        if (!widen(in, z, first, count, most))
            return 0;
        dl_poly *reduced = count < DL_N ? &last : (dl_poly *)(out + first);
        (tailored ? k->reduce_tailored : k->reduce_montgomery)(reduced, in);
        if (count < DL_N)
            memcpy(out + first, last.c, count * sizeof *out);
    }
    return 1;
}

unsigned dl_largest_weight(size_t count, const int32_t *c)
{
    unsigned most = 0;
    for (size_t n = 0; n < count; n++) {
        const unsigned weight = weight_of(c + n * DL_N);
        most = weight > most ? weight : most;
    }
    return most;
}

void dl_sparse_form(void *challenge, const int32_t *dense)
{
    dl_challenge c = {0};
    uint8_t bits[32];
    gather_bits(bits, dense);
    for (unsigned start = 0; start < DL_N; start += 64)
        for (uint64_t word = dl_load64(bits + start / 8); word; word &= word - 1) {
            const unsigned j = start + (unsigned)__builtin_ctzll(word);
            c.signs |= (uint64_t)(dense[j] < 0) << c.count;
            c.position[c.count++] = (uint8_t)j;
        }
    memcpy(challenge, &c, sizeof c);
}

/* The factors that have tables at one time: memory stays flat, and a key's are made only once. */
enum { WINDOW = 2 * DL_MAX_RANK };

dl_status dl_each_multiply(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *c,
                           const dl_polys *a, size_t factors, unsigned method, int tailored,
                           unsigned tau, int32_t bound)
{
    const dl_strategy strategy = {.reduction =
                                      tailored ? DL_REDUCTION_TAILORED : DL_REDUCTION_MONTGOMERY};
    dl_operand operand;
    dl_arena arena = {0};
    dl_operand_init(&operand, method, &strategy, &(dl_params){.tau = tau}, bound, k);
    dl_operand_place(&operand, &arena, WINDOW);
    arena = (dl_arena){dl_thread_workspace(arena.used), 0};
    if (!arena.base)
        return DL_NO_MEMORY;
    dl_operand_place(&operand, &arena, WINDOW);

    dl_challenge challenge;
    dl_multiplier multiplier;
    for (size_t n = 0, first = 0; n < count; n++) {
        const size_t factor = place_of(a, n);
        const int moves = !n || factor - first >= WINDOW;
        if (moves) {
            first = factor - factor % WINDOW;
            for (size_t m = first; m < DL_MIN(first + WINDOW, factors); m++) {
                LOCAL copy;
                if (!narrow(copy.c, a, m * DL_N, DL_N, -bound, bound))
                    return DL_BAD_PARAMETERS;
                dl_operand_set(&operand, (unsigned)(m - first), &copy);
            }
        }
        if (moves || place_of(c, n) != place_of(c, n - 1)) {
            dl_sparse_form(&challenge, (const int32_t *)c->data + place_of(c, n) * DL_N);
            dl_multiplier_start(&multiplier, &challenge);
        }
        dl_multiply(OUT(out), &multiplier, &operand, (unsigned)(factor - first));
    }
    dl_wipe(arena.base, arena.used);
    return DL_OK;
}

/* ---- Rounding and encoding ---- */

void dl_each_split(const dl_kernels *k, size_t count, int32_t *r1, int32_t *r0, const dl_polys *r,
                   const dl_params *p, unsigned d)
{
    for (size_t n = 0; n < count; n++) {
        LOCAL in;
        load(&in, r, n);
        if (p)
            k->decompose(OUT(r1), OUT(r0), &in, p);
        else
            k->power2round(OUT(r1), OUT(r0), &in, d);
    }
}

void dl_each_make_hint(const dl_kernels *k, size_t count, int32_t *h, const dl_polys *z,
                       const dl_polys *r, const dl_params *p)
{
    for (size_t n = 0; n < count; n++) {
        LOCAL step, r1, r0;
        uint8_t bits[32];
        load(&step, z, n);
        centre(step.c, step.c);
        load(&r0, r, n);
        k->decompose(&r1, &r0, &r0, p);
        k->add(&r0, &r0, &step);
        k->make_hint(bits, &r0, &r1, p);
        spread_bits(OUT(h)->c, bits);
    }
}

int dl_each_use_hint(const dl_kernels *k, size_t count, int32_t *r1, const dl_polys *h,
                     const dl_polys *r, const dl_params *p)
{
    for (size_t n = 0; n < count; n++) {
        LOCAL in;
        uint8_t bits[32];
        if (!narrow(in.c, h, place_of(h, n) * DL_N, DL_N, 0, 1))
            return 0;
        gather_bits(bits, in.c);
        load(&in, r, n);
        k->use_hint(OUT(r1), &in, bits, p);
    }
    return 1;
}

void dl_each_exceeds(const dl_kernels *k, size_t count, uint8_t *verdicts, const dl_polys *a,
                     int32_t bound)
{
    for (size_t n = 0; n < count; n++) {
        LOCAL in;
        load(&in, a, n);
        centre(in.c, in.c);
        verdicts[n] = k->exceeds(&in, bound) != 0;
    }
}

int dl_each_pack(const dl_kernels *k, size_t count, uint8_t *out, const dl_polys *a, unsigned bits,
                 int32_t top)
{
    const int32_t most = (INT32_C(1) << bits) - 1, low = top ? top - most : 0;
    for (size_t n = 0; n < count; n++) {
        LOCAL in;
        if (!narrow(in.c, a, place_of(a, n) * DL_N, DL_N, low, low + most))
            return 0;
        k->pack(out + 32 * bits * n, &in, bits, top);
    }
    return 1;
}

/* ---- Sampling ---- */

static void sample_challenges(dl_sponges *sponges, size_t count, dl_poly *out, const uint8_t *seeds,
                              size_t seed_bytes, const dl_params *p)
{
    dl_challenge c[DL_MAX_LANES];
    for (size_t first = 0; first < count; first += DL_MAX_LANES) {
        const size_t some = DL_MIN(count - first, DL_MAX_LANES);
        for (size_t n = 0; n < some; n++) {
            dl_job *job = dl_sponges_open(sponges);
            dl_job_ball(job, &c[n], p);
            dl_job_absorb(job, seeds + (first + n) * seed_bytes, seed_bytes);
        }
        dl_sponges_drain(sponges);
        for (size_t n = 0; n < some; n++)
            dl_expand_challenge(&out[first + n], &c[n], 1);
    }
}

void dl_each_expand(const dl_kernels *k, size_t count, int32_t *out, const uint8_t *seeds,
                    size_t seed_bytes, const dl_params *p, dl_expansion what, unsigned kappa)
{
    static const dl_strategy standard;
    dl_poly *next = (dl_poly *)out;
    dl_sponges sponges;
    dl_sponges_init(&sponges, k);
    if (what == DL_EXPAND_C)
        sample_challenges(&sponges, count, next, seeds, seed_bytes, p);
    for (const uint8_t *seed = seeds; seed < seeds + count * seed_bytes; seed += seed_bytes) {
        for (unsigned n = 0; what == DL_EXPAND_A && n < p->k * p->l; n++)
            dl_sample_matrix(&sponges, next++, p, seed, n / p->l, n % p->l);
        for (unsigned n = 0; what == DL_EXPAND_S && n < p->l + p->k; n++)
            dl_sample_secret(&sponges, next++, p, seed, n);
        for (unsigned n = 0; what == DL_EXPAND_MASK && n < p->l; n++)
            dl_sample_mask(&sponges, next++, p, &standard, seed, kappa + n, NULL);
    }
    dl_sponges_drain(&sponges);
    if (what != DL_EXPAND_A) /* which is public */
        dl_sponges_wipe(&sponges);
}
