#include "host/arrays.h"

#include "host/host.h"
#include "host/primitives.h"
#include "scheme/encoding.h"
#include "scheme/sample.h"

#include <stdlib.h>

_Static_assert(DL_ARRAY_SLACK >= DL_STREAM_SLACK, "Python pads its buffers for every back end");

#define OUT(array) ((dl_poly *)(array) + n)
#define IN(array) ((const dl_poly *)(array) + n)

void dl_array_ntt(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a, int first)
{
    for (size_t n = 0; n < count; n++)
        k->ntt(OUT(out), IN(a), (dl_first_layer)first);
}

void dl_array_inverse_ntt(const dl_kernels *k, size_t count, int32_t *a)
{
    for (size_t n = 0; n < count; n++)
        k->inverse_ntt(OUT(a));
}

void dl_array_dot(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a,
                  const int32_t *b, unsigned terms)
{
    for (size_t n = 0; n < count; n++)
        k->dot(OUT(out), (const dl_poly *)a + n * terms, (const dl_poly *)b + n * terms, terms);
}

void dl_array_sum(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a, unsigned terms)
{
    for (size_t n = 0; n < count; n++) {
        const dl_poly *parts[DL_MOST_TERMS];
        for (unsigned i = 0; i < terms; i++)
            parts[i] = (const dl_poly *)a + n * terms + i;
        k->sum(OUT(out), parts, terms);
    }
}

void dl_array_commit(const dl_kernels *k, int32_t *w0, uint8_t *w1, int32_t *a, int32_t *y,
                     int packed, const dl_params *p)
{
    dl_poly y_hat[DL_MAX_RANK], rows[2 * DL_MAX_RANK], scratch;
    const size_t row_bytes = p->l * sizeof *rows;
    for (dl_poly *row = (dl_poly *)a; row < (dl_poly *)a + p->k * p->l; row += p->l) {
        memcpy(rows + k->rows_ahead * p->l, row, row_bytes);
        k->prepare_row(rows, p);
        memcpy(row, rows, row_bytes);
    }
    const dl_masks masks = {(dl_poly *)y, y_hat, packed, DL_FIRST_FULL};
    k->commit(k, (dl_poly *)w0, w1, (const dl_poly *)a, &masks, &scratch, p);
}

void dl_array_add(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a,
                  const int32_t *b)
{
    for (size_t n = 0; n < count; n++)
        k->add(OUT(out), IN(a), IN(b));
}

void dl_array_freeze(const dl_kernels *k, size_t count, int32_t *a)
{
    for (size_t n = 0; n < count; n++)
        k->freeze(OUT(a));
}

void dl_array_reduce(const dl_kernels *k, size_t count, int32_t *out, const int64_t *z,
                     int tailored)
{
    for (size_t n = 0; n < count; n++)
        (tailored ? k->reduce_tailored : k->reduce_montgomery)(OUT(out), z + n * DL_N);
}

void dl_array_power2round(const dl_kernels *k, size_t count, int32_t *r1, int32_t *r0,
                          const int32_t *r, unsigned d)
{
    for (size_t n = 0; n < count; n++)
        k->power2round(OUT(r1), OUT(r0), IN(r), d);
}

void dl_array_public_row(const dl_kernels *k, size_t count, uint8_t *t1, uint8_t *t0,
                         const int32_t *products, const int32_t *s2, const dl_params *p)
{
    for (size_t n = 0; n < count; n++) {
        dl_poly t[2] = {*IN(products)};
        k->public_row(k, t1 + 32 * n * p->t1_bits, t0 + 32 * n * p->d, t, IN(s2), p);
    }
}

void dl_array_decompose(const dl_kernels *k, size_t count, int32_t *r1, int32_t *r0,
                        const int32_t *r, const dl_params *p)
{
    for (size_t n = 0; n < count; n++)
        k->decompose(OUT(r1), OUT(r0), IN(r), p);
}

void dl_array_use_hint(const dl_kernels *k, size_t count, int32_t *r1, const int32_t *r,
                       const uint8_t *hints, const dl_params *p)
{
    for (size_t n = 0; n < count; n++)
        k->use_hint(OUT(r1), IN(r), hints + 32 * n, p);
}

void dl_array_make_hint(const dl_kernels *k, size_t count, uint8_t *hints, int32_t *weights,
                        const int32_t *e, const int32_t *w1, const dl_params *p)
{
    for (size_t n = 0; n < count; n++)
        weights[n] = (int32_t)k->make_hint(hints + 32 * n, IN(e), IN(w1), p);
}

void dl_array_exceeds(const dl_kernels *k, size_t count, int32_t *verdicts, const int32_t *a,
                      int32_t bound)
{
    for (size_t n = 0; n < count; n++)
        verdicts[n] = k->exceeds(IN(a), bound);
}

void dl_array_add_until(const dl_kernels *k, size_t count, int32_t *stops, int32_t *out,
                        const int32_t *a, const int32_t *b, int32_t bound)
{
    for (size_t n = 0; n < count; n++)
        stops[n] = (int32_t)k->add_until(OUT(out), IN(a), IN(b), bound);
}

void dl_array_pack(const dl_kernels *k, size_t count, uint8_t *out, const int32_t *a, unsigned bits,
                   int32_t top)
{
    for (size_t n = 0; n < count; n++)
        k->pack(out + 32 * bits * n, IN(a), bits, top);
}

void dl_array_unpack(const dl_kernels *k, size_t count, int32_t *a, const uint8_t *in,
                     unsigned bits, int32_t top)
{
    for (size_t n = 0; n < count; n++)
        k->unpack(OUT(a), in + 32 * bits * n, bits, top);
}

dl_status dl_array_add_secret_product(const dl_kernels *k, size_t count, int32_t *verdicts,
                                      int32_t *out, const int32_t *base, const int32_t *c,
                                      const uint8_t *fields, unsigned bits, int32_t top,
                                      unsigned negated, int32_t bound)
{
    dl_challenge challenge;
    dl_sparse_form(&challenge, c);
    dl_factor factor = {.c = &challenge, .eta = (unsigned)top};
    uint8_t *tables = dl_thread_workspace(count * k->secret_table_bytes);
    if (!tables)
        return DL_NO_MEMORY;
    k->tabulate_secrets(k, tables, fields, (unsigned)count, bits, top, negated);
    k->prepare_factor(&factor);
    for (size_t n = 0; n < count; n++)
        verdicts[n] = k->add_secret_product(k, OUT(out), IN(base),
                                            tables + n * k->secret_table_bytes, &factor, bound);
    return DL_OK;
}

void dl_array_product_hints(const dl_kernels *k, size_t count, uint8_t *hints, int32_t *weights,
                            int32_t *verdicts, const int32_t *c_hat, const int32_t *t0_hat,
                            const int32_t *u, const uint8_t *w1, const dl_params *p)
{
    dl_poly scratch[2];
    for (size_t n = 0; n < count; n++)
        verdicts[n] = k->product_hints(k, hints + 32 * n, (unsigned *)&weights[n], IN(c_hat),
                                       IN(t0_hat), IN(u), w1 + 32 * n * p->w1_bits, scratch, p);
}

int dl_array_sample_ball(const dl_kernels *k, int32_t *out, const uint8_t *block, unsigned tau)
{
    dl_challenge c;
    if (!k->sample_ball(&c, block, tau))
        return 0;
    dl_expand_challenge((dl_poly *)out, &c, 1);
    return 1;
}

dl_status dl_array_multiply(const dl_kernels *k, size_t count, int32_t *out, const int32_t *c,
                            const int32_t *a, unsigned method, int tailored, const dl_params *p,
                            int32_t bound)
{
    int64_t *always_first = calloc(count + 1, sizeof *always_first);
    const dl_polys challenge = {.data = c, .at = always_first}, factors = {.data = a};
    const dl_status status = always_first ? dl_each_multiply(k, count, out, &challenge, &factors,
                                                             count, method, tailored, p->tau, bound)
                                          : DL_NO_MEMORY;
    free(always_first);
    return status;
}

static void permute_in_lanes(const dl_kernels *k, size_t count, uint64_t *states)
{
    _Alignas(DL_ALIGNMENT) uint64_t lanes[25 * DL_MAX_LANES] = {0};
    const size_t width = k->lanes;
    for (size_t first = 0; first < count; first += width) {
        const unsigned busy = (unsigned)DL_MIN(width, count - first);
        uint64_t *words = states + 25 * first;
        for (unsigned i = 0; i < busy; i++)
            for (unsigned w = 0; w < 25; w++)
                lanes[w * width + i] = words[25 * i + w];
        k->keccak_lanes(lanes, (1u << busy) - 1);
        for (unsigned i = 0; i < busy; i++)
            for (unsigned w = 0; w < 25; w++)
                words[25 * i + w] = lanes[w * width + i];
    }
}

int dl_array_keccak(const dl_kernels *k, size_t count, uint64_t *states, dl_keccak_form form)
{
    void (*permute)(uint64_t *) = form == DL_KECCAK_ROWS ? k->keccak_rows : k->keccak;
    if (form == DL_KECCAK_ROWS && permute == k->keccak)
        return 0;
    if (form == DL_KECCAK_LANES)
        permute_in_lanes(k, count, states);
    else
        for (size_t n = 0; n < count; n++)
            permute(states + 25 * n);
    return 1;
}

unsigned dl_array_lanes(const dl_kernels *k)
{
    return k->lanes;
}

void dl_array_extract(const dl_kernels *k, uint8_t *out, size_t row_bytes, const uint64_t *lanes,
                      unsigned words)
{
    _Alignas(DL_ALIGNMENT) uint64_t state[25 * DL_MAX_LANES];
    uint8_t *rows[DL_MAX_LANES];
    memcpy(state, lanes, 25 * k->lanes * sizeof *state);
    for (unsigned i = 0; i < k->lanes; i++)
        rows[i] = out + i * row_bytes;
    k->keccak_extract(rows, state, words);
}

unsigned dl_array_candidates(const dl_kernels *k, int32_t *out, const uint64_t *lanes,
                             unsigned chosen, unsigned last)
{
    _Alignas(DL_ALIGNMENT) uint64_t state[25 * DL_MAX_LANES];
    uint8_t *rows[DL_MAX_LANES], unused[256];
    memcpy(state, lanes, 25 * k->lanes * sizeof *state);
    for (unsigned i = 0; i < k->lanes; i++)
        rows[i] = (uint8_t *)(out + 56 * i);
    return k->keccak_candidates(rows, state, chosen, last, unused);
}

unsigned dl_array_drop_refused(const dl_kernels *k, int32_t *a)
{
    return k->drop_refused((dl_poly *)a);
}

void dl_array_absorb(const dl_kernels *k, uint64_t *lanes, const uint8_t *blocks, unsigned fed,
                     unsigned blank, unsigned padded)
{
    _Alignas(DL_ALIGNMENT) uint64_t state[25 * DL_MAX_LANES];
    const uint8_t *rows[DL_MAX_LANES];
    memcpy(state, lanes, 25 * k->lanes * sizeof *state);
    for (unsigned i = 0; i < k->lanes; i++)
        rows[i] = blocks + i * DL_SHAKE256;
    k->keccak_absorb(state, rows, fed, blank, padded);
    memcpy(lanes, state, 25 * k->lanes * sizeof *state);
}

void dl_array_permute(const dl_kernels *k, uint64_t *lanes, unsigned busy)
{
    _Alignas(DL_ALIGNMENT) uint64_t state[25 * DL_MAX_LANES];
    memcpy(state, lanes, 25 * k->lanes * sizeof *state);
    k->keccak_lanes(state, busy);
    memcpy(lanes, state, 25 * k->lanes * sizeof *state);
}

void dl_array_aes(const dl_kernels *k, uint8_t *out, const uint8_t *key, unsigned nonce,
                  uint32_t first, unsigned blocks)
{
    dl_aes_key expanded;
    k->aes_expand(&expanded, key);
    k->aes_ctr(out, &expanded, nonce, first, blocks);
}

unsigned dl_array_sample_fields(const dl_kernels *k, int32_t *a, unsigned filled, const uint8_t *in,
                                unsigned groups, unsigned bits, uint32_t keep, uint32_t limit,
                                int32_t top)
{
    const dl_field_rule rule = {.bits = bits, .keep = keep, .limit = limit, .top = top};
    return k->sample_fields((dl_poly *)a, filled, in, groups, &rule);
}

unsigned dl_array_sample_eta(const dl_kernels *k, int32_t *a, unsigned filled, const uint8_t *in,
                             unsigned bytes, const dl_params *p)
{
    const dl_eta_rule rule = dl_secret_rule(p);
    return k->sample_eta((dl_poly *)a, filled, in, bytes, &rule);
}

void dl_array_expand_a(const dl_kernels *k, int32_t *out, const dl_params *p, const uint8_t *rho)
{
    dl_each_expand(k, 1, out, rho, 32, p, DL_EXPAND_A, 0);
}

void dl_array_expand_s(const dl_kernels *k, int32_t *out, const dl_params *p, const uint8_t *seed)
{
    dl_each_expand(k, 1, out, seed, p->rho_prime_bytes, p, DL_EXPAND_S, 0);
}

void dl_array_expand_mask(const dl_kernels *k, int32_t *out, const dl_params *p,
                          const uint8_t *seed, unsigned kappa)
{
    dl_each_expand(k, 1, out, seed, p->mu_bytes, p, DL_EXPAND_MASK, kappa);
}
