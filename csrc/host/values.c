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

/* Returns their weight. It overwrites ct0. */
static unsigned make_hints(uint8_t bits[32], dl_poly *ct0, const dl_poly *u, const source *s,
                           unsigned i)
{
    const dl_kernels *k = s->config->kernels;
    _Alignas(DL_ALIGNMENT) dl_poly w1;
    k->add(ct0, ct0, u);
    k->unpack(&w1, packed_w1(s, i), s->config->params.w1_bits, 0);
    return k->make_hint(bits, ct0, &w1, &s->config->params);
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
    uint8_t bits[32];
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
    case DL_VALUE_H: /* in place of u, which `out` holds */
        form(&part, s, DL_VALUE_CT0, i);
        make_hints(bits, &part, out, s, i);
        dl_spread_bits(out->c, bits);
        break;
    }
}

unsigned dl_value_rank(const dl_config *config, dl_value value)
{
    return value < DL_VALUE_Y ? 1 : value < DL_VALUE_E ? config->params.l : config->params.k;
}

/* A multiplier holds c in one form at a time, so all of u comes before any of c t0. */
static void form_vector(dl_poly *out, source *s, dl_value value)
{
    if (value == DL_VALUE_H)
        form_vector(out, s, DL_VALUE_U);
    for (unsigned i = 0; i < dl_value_rank(s->config, value); i++)
        form(&out[i], s, value, i);
}

void dl_record_value(const dl_record *record, const int64_t *at, size_t count, dl_value value,
                     int32_t *out)
{
    const unsigned rank = dl_value_rank(record->config, value);
    source s;
    for (size_t n = 0; n < count; n++) {
        open_source(&s, record, at[n]);
        form_vector((dl_poly *)out + n * rank, &s, value);
    }
}

/* ---- What the checks see ---- */

typedef struct {
    _Alignas(DL_ALIGNMENT) dl_poly z[DL_MAX_RANK], u[DL_MAX_RANK];
    uint8_t hints[32 * DL_MAX_RANK];
    struct {
        int32_t z, u, r0, ct0, hint_weight;
    } norms;
} response;

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static void respond(response *r, source *s)
{
    const dl_params *p = &s->config->params;
    const dl_kernels *k = s->config->kernels;
    memset(&r->norms, 0, sizeof r->norms);
    form_vector(r->z, s, DL_VALUE_Z);
    form_vector(r->u, s, DL_VALUE_U);
    for (unsigned j = 0; j < p->l; j++)
        r->norms.z = larger(r->norms.z, k->norm(&r->z[j]));
    for (unsigned i = 0; i < p->k; i++) {
        _Alignas(DL_ALIGNMENT) dl_poly ct0;
        form(&ct0, s, DL_VALUE_CT0, i);
        r->norms.ct0 = larger(r->norms.ct0, k->norm(&ct0));
        r->norms.hint_weight += (int32_t)make_hints(r->hints + 32 * i, &ct0, &r->u[i], s, i);
        int32_t norm = k->norm(&r->u[i]);
        r->norms.u = larger(r->norms.u, norm);
        if (norm >= p->gamma2) {
            wrap_to_r0(&r->u[i], s, i);
            norm = k->norm(&r->u[i]);
        }
        r->norms.r0 = larger(r->norms.r0, norm);
    }
}

void dl_record_norms(const dl_record *record, const int64_t *at, size_t count, int32_t *out)
{
    source s;
    response r;
    for (size_t n = 0; n < count; n++) {
        dl_facts *row = &record->facts[at[n]];
        if (!row->has_norms) {
            open_source(&s, record, at[n]);
            respond(&r, &s);
            _Static_assert(sizeof row->norms == sizeof r.norms, "the row has room for each");
            memcpy(row->norms, &r.norms, sizeof r.norms);
            row->has_norms = 1;
        }
        memcpy((uint8_t *)out + n * sizeof row->norms, row->norms, sizeof row->norms);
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
    response r;
    for (size_t n = 0; n < count; n++) {
        open_source(&s, record, at[n]);
        respond(&r, &s);
        const size_t place = (size_t)s.facts->place;
        uint8_t *signature = signatures + place * p->signature_bytes;
        facts[place] = *s.facts;
        fits[place] = r.norms.z < p->gamma1 && r.norms.hint_weight <= (int32_t)p->omega;
        if (fits[place])
            dl_encode_parts(record->config, signature, s.facts->c_tilde, (int32_t *)r.z, r.hints);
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
