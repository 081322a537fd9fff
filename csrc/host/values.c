#include "host/values.h"

#include "host/primitives.h"
#include "scheme/encoding.h"
#include "sign/attempt.h"

/* One row, ready for products with its challenge. */
typedef struct {
    dl_multiplier by_c;
    dl_challenge c;
    const dl_config *config;
    const dl_signer *signer;
    const dl_facts *facts;
    const dl_poly *y, *low, *e;
    const uint8_t *w1;
} source;

static void open_source(source *s, const dl_record *record, int64_t at)
{
    const dl_params *p = &record->config->params;
    s->config = record->config;
    s->facts = &record->facts[at];
    s->signer = dl_key_signer(record->keys[s->facts->key]);
    s->y = (const dl_poly *)record->y + at * p->l;
    s->low = (const dl_poly *)record->low + at * p->k;
    s->e = record->e ? (const dl_poly *)record->e + at * p->k : NULL;
    s->w1 = record->w1 + (size_t)at * dl_w1_at(p, p->k);
    s->c.signs = s->facts->c_signs;
    s->c.count = p->tau;
    memcpy(s->c.position, s->facts->c_positions, sizeof s->c.position);
    dl_multiplier_start(&s->by_c, &s->c);
}

void dl_recompose(const dl_config *config, int32_t *out, const uint8_t *w1, const int32_t *low)
{
    const int32_t step = 2 * config->params.gamma2;
    _Alignas(DL_ALIGNMENT) dl_poly high;
    config->kernels->unpack(&high, w1, config->params.w1_bits, 0);
    for (unsigned j = 0; j < DL_N; j++)
        out[j] = high.c[j] * step + low[j];
    config->kernels->freeze((dl_poly *)out);
}

static const uint8_t *packed_w1(const source *s, unsigned i)
{
    return s->w1 + dl_w1_at(&s->config->params, i);
}

/* r0 is u, except where that has left the range of its w1. */
static void wrap_to_r0(dl_poly *u, const source *s, unsigned i)
{
    const dl_params *p = &s->config->params;
    if (!s->config->kernels->exceeds(u, p->gamma2))
        return;
    _Alignas(DL_ALIGNMENT) dl_poly r;
    dl_recompose(s->config, r.c, packed_w1(s, i), u->c);
    s->config->kernels->decompose(&r, u, &r, p);
}

/* out = base + c times that polynomial of the signer's secrets. */
static void add_product(dl_poly *out, const dl_poly *base, source *s, unsigned index)
{
    const dl_operand *secrets = &s->signer->secrets;
    if (secrets->method == DL_PRODUCT_AUTO) {
        dl_add_product_exceeds(out, base, &s->by_c, secrets, index, DL_Q); /* which it never does */
    } else {
        dl_multiply(out, &s->by_c, secrets, index);
        s->config->kernels->add(out, out, base);
    }
}

/* Polynomial i of a value. */
static void form(dl_poly *out, source *s, dl_value value, unsigned i)
{
    const dl_kernels *k = s->config->kernels;
    _Alignas(DL_ALIGNMENT) dl_poly part;
    switch (value) {
    case DL_VALUE_C:
        dl_expand_challenge(out, &s->c, 1);
        break;
    case DL_VALUE_Y:
        *out = s->y[i];
        break;
    case DL_VALUE_CS1:
        dl_multiply(out, &s->by_c, &s->signer->secrets, DL_S1_FIRST + i);
        break;
    case DL_VALUE_Z:
        add_product(out, &s->y[i], s, DL_S1_FIRST + i);
        break;
    case DL_VALUE_E:
        *out = s->e ? s->e[i] : (dl_poly){{0}};
        break;
    case DL_VALUE_W0:
        if (s->e)
            k->add(out, &s->low[i], &s->e[i]);
        else
            *out = s->low[i];
        break;
    case DL_VALUE_W1:
        k->unpack(out, packed_w1(s, i), s->config->params.w1_bits, 0);
        break;
    case DL_VALUE_W:
        form(&part, s, DL_VALUE_W0, i);
        dl_recompose(s->config, part.c, packed_w1(s, i), part.c);
        dl_centre(out->c, part.c);
        break;
    case DL_VALUE_C_HAT:
    case DL_VALUE_Y_HAT:
    case DL_VALUE_W_HAT: /* each follows its value in the list */
        form(&part, s, value - 1, i);
        k->ntt(&part, &part, DL_FIRST_FULL);
        k->freeze(&part);
        dl_centre(out->c, part.c);
        break;
    case DL_VALUE_CS2: /* a signer holds -s2 */
        dl_multiply(&part, &s->by_c, &s->signer->secrets, s->signer->s2_first + i);
        for (unsigned j = 0; j < DL_N; j++)
            out->c[j] = -part.c[j];
        break;
    case DL_VALUE_U:
        add_product(out, &s->low[i], s, s->signer->s2_first + i);
        break;
    case DL_VALUE_R0:
        form(out, s, DL_VALUE_U, i);
        wrap_to_r0(out, s, i);
        break;
    case DL_VALUE_CT0:
        dl_multiply(out, &s->by_c, &s->signer->t0, i);
        break;
    case DL_VALUE_H: /* which is formed whole */
        break;
    }
}

unsigned dl_value_rank(const dl_config *config, dl_value value)
{
    return value < DL_VALUE_Y ? 1 : value < DL_VALUE_E ? config->params.l : config->params.k;
}

static void form_vector(dl_poly *out, source *s, dl_value value)
{
    for (unsigned i = 0; i < dl_value_rank(s->config, value); i++)
        form(&out[i], s, value, i);
}

/* ---- What the checks see ---- */

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* The most that c s1 or c s2 moves a coefficient. A product is formed only where that can matter.
 */
static int32_t reach(const dl_params *p)
{
    return (int32_t)(p->tau * p->eta);
}

/* Of z from y, or of u from w0 - e. */
static int32_t norm_of_sum(source *s, dl_value sum, const dl_poly *base)
{
    const dl_kernels *k = s->config->kernels;
    const unsigned count = dl_value_rank(s->config, sum);
    int32_t norms[DL_MAX_RANK], most = 0, found = 0;
    for (unsigned i = 0; i < count; i++)
        most = larger(most, norms[i] = k->norm(&base[i]));
    for (unsigned i = 0; i < count; i++)
        if (norms[i] + 2 * reach(&s->config->params) >= most) {
            _Alignas(DL_ALIGNMENT) dl_poly part;
            form(&part, s, sum, i);
            found = larger(found, k->norm(&part));
        }
    return found;
}

static int32_t norm_of_r0(source *s)
{
    int32_t found = 0;
    for (unsigned i = 0; i < s->config->params.k; i++) {
        _Alignas(DL_ALIGNMENT) dl_poly part;
        form(&part, s, DL_VALUE_R0, i);
        found = larger(found, s->config->kernels->norm(&part));
    }
    return found;
}

/* The hints as bits, with their weight and the norm of c t0. */
static void find_hints(uint8_t *bits, dl_norms *norms, source *s)
{
    const dl_params *p = &s->config->params;
    const dl_kernels *k = s->config->kernels;
    dl_params narrowed = *p, widened = *p;
    narrowed.gamma2 -= reach(p), widened.gamma2 += reach(p);
    _Alignas(DL_ALIGNMENT) dl_poly ct0[DL_MAX_RANK], w1, sum;
    form_vector(ct0, s, DL_VALUE_CT0);
    norms->ct0 = norms->hint_weight = 0;
    for (unsigned i = 0; i < p->k; i++, bits += 32) {
        norms->ct0 = larger(norms->ct0, k->norm(&ct0[i]));
        form(&w1, s, DL_VALUE_W1, i);
        k->add(&sum, &ct0[i], &s->low[i]);
        unsigned weight = k->make_hint(bits, &sum, &w1, &widened);
        if (narrowed.gamma2 <= 0 || weight != k->make_hint(bits, &sum, &w1, &narrowed)) {
            _Alignas(DL_ALIGNMENT) dl_poly u;
            form(&u, s, DL_VALUE_U, i);
            k->add(&sum, &ct0[i], &u);
            weight = k->make_hint(bits, &sum, &w1, p);
        }
        norms->hint_weight += (int32_t)weight;
    }
}

void dl_record_norms(const dl_record *record, const int64_t *at, size_t count)
{
    source s;
    for (size_t n = 0; n < count; n++) {
        dl_facts *row = &record->facts[at[n]];
        if (row->has_norms)
            continue;
        uint8_t hints[32 * DL_MAX_RANK];
        open_source(&s, record, at[n]);
        find_hints(hints, &row->norms, &s);
        row->norms.z = norm_of_sum(&s, DL_VALUE_Z, s.y);
        row->norms.u = norm_of_sum(&s, DL_VALUE_U, s.low);
        row->norms.r0 = row->norms.u < s.config->params.gamma2 ? row->norms.u : norm_of_r0(&s);
        row->has_norms = 1;
    }
}

/* ---- Whole values ---- */

static void fetch(const dl_poly *a)
{
    for (unsigned j = 0; j < DL_N; j += 16)
        __builtin_prefetch(a->c + j);
}

static void form_hints(dl_poly *out, source *s)
{
    uint8_t bits[32 * DL_MAX_RANK];
    find_hints(bits, &(dl_norms){0}, s);
    for (unsigned i = 0; i < s->config->params.k; i++)
        dl_spread_bits(out[i].c, bits + 32 * i);
}

/* Most values wait for memory, so each polynomial asks for its like in the next row. */
void dl_record_value(const dl_record *record, const int64_t *at, size_t count, dl_value value,
                     int32_t *out)
{
    const unsigned rank = dl_value_rank(record->config, value);
    const dl_poly *from = (const dl_poly *)(value < DL_VALUE_E ? record->y : record->low);
    source s;
    for (size_t n = 0; n < count; n++) {
        dl_poly *row = (dl_poly *)out + n * rank;
        open_source(&s, record, at[n]);
        if (value == DL_VALUE_H)
            form_hints(row, &s);
        for (unsigned i = 0; value != DL_VALUE_H && i < rank; i++) {
            if (n + 1 < count && value >= DL_VALUE_Y) {
                fetch(from + at[n + 1] * rank + i);
                fetch(row + rank + i);
            }
            form(&row[i], &s, value, i);
        }
    }
}

/* A mask's stream has only two bytes after the seed. */
void dl_record_coins(const dl_record *record, const int64_t *at, size_t count, uint8_t *out)
{
    dl_sponges sponges;
    dl_sponges_init(&sponges, record->config->kernels);
    for (size_t first = 0; first < count; first += DL_MAX_LANES) {
        uint8_t numbers[DL_MAX_LANES][8];
        for (size_t n = first; n < DL_MIN(count, first + DL_MAX_LANES); n++) {
            const dl_facts *row = &record->facts[at[n]];
            dl_store64(numbers[n - first], (uint64_t)row->attempt);
            dl_job *job = dl_sponges_open(&sponges);
            dl_job_digest(job, out + 8 * n, 8);
            dl_job_absorb(job, row->seed, record->config->params.mu_bytes);
            dl_job_absorb(job, (const uint8_t *)"coins", 5);
            dl_job_absorb(job, numbers[n - first], 8);
        }
        dl_sponges_drain(&sponges);
    }
}

/* ---- Signatures ---- */

void dl_encode_parts(const dl_config *config, uint8_t *signature, const uint8_t *c_tilde,
                     const int32_t *z, const uint8_t *hints)
{
    const dl_params *p = &config->params;
    memcpy(signature + dl_challenge_at(p), c_tilde, p->c_tilde_bytes);
    dl_encode_response(signature, (const dl_poly *)z, hints, p, config->kernels);
}

void dl_record_encode(const dl_record *record, const int64_t *at, size_t count, dl_facts *facts,
                      uint8_t *signatures, uint8_t *fits)
{
    const dl_params *p = &record->config->params;
    source s;
    for (size_t n = 0; n < count; n++) {
        _Alignas(DL_ALIGNMENT) dl_poly z[DL_MAX_RANK];
        uint8_t hints[32 * DL_MAX_RANK];
        dl_norms norms = {0};
        open_source(&s, record, at[n]);
        find_hints(hints, &norms, &s);
        form_vector(z, &s, DL_VALUE_Z);
        for (unsigned j = 0; j < p->l; j++)
            norms.z = larger(norms.z, record->config->kernels->norm(&z[j]));
        const size_t place = (size_t)s.facts->place;
        uint8_t *signature = signatures + place * p->signature_bytes;
        facts[place] = *s.facts;
        fits[place] = norms.z < p->gamma1 && norms.hint_weight <= (int32_t)p->omega;
        if (fits[place])
            dl_encode_parts(record->config, signature, s.facts->c_tilde, (int32_t *)z, hints);
        else
            memset(signature, 0, p->signature_bytes);
    }
}

dl_status dl_verify_each(const dl_config *config, size_t count, uint8_t *valid,
                         const dl_key *const *keys, const int32_t *places,
                         const uint8_t *signatures, const uint8_t *mu)
{
    const dl_params *p = &config->params;
    size_t lengths[64];
    dl_status status = DL_OK;
    for (size_t n = 0, run; n < count && status == DL_OK; n += run) {
        for (run = 0; run < DL_MIN(count - n, 64) && places[n + run] == places[n]; run++)
            lengths[run] = p->mu_bytes;
        status = dl_key_verify_many(keys[places[n]], valid + n, signatures + n * p->signature_bytes,
                                    NULL, 0, mu + n * p->mu_bytes, lengths, run);
    }
    return status;
}
