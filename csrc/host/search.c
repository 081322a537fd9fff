#include "host/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "scheme/encoding.h"
#include "sign/attempt.h"

#define EVENT(name) (UINT32_C(1) << DL_EVENT_##name)
#define NORM_EVENTS (EVENT(H_EQ_OMEGA) - EVENT(Z_EQ_BOUND))
#define HINT_EVENTS ((UINT32_C(1) << DL_EVENTS) - EVENT(H_EQ_OMEGA))

enum { BATCH = 512, NUMERAL_BYTES = 24 };

/* (-a, a), so that a X^i starts at 256 - i: the table of the sparse32 kernel. */
typedef struct {
    _Alignas(DL_ALIGNMENT) int32_t c[2 * DL_N];
} shifts;

typedef struct {
    shifts s1[DL_MAX_RANK], minus_s2[DL_MAX_RANK], t0[DL_MAX_RANK];
    const dl_params *p;
    const dl_kernels *kernels;
    uint32_t wanted;
    dl_sighting *sightings; /* of the batch */
    dl_request requests[BATCH];
    char numerals[BATCH][NUMERAL_BYTES];
} search;

static void load(const search *s, shifts *out, const uint8_t *packed, unsigned bits, int32_t top,
                 int32_t sign)
{
    dl_poly a;
    s->kernels->unpack(&a, packed, bits, top);
    for (unsigned j = 0; j < DL_N; j++) {
        out->c[j] = -sign * a.c[j];
        out->c[DL_N + j] = sign * a.c[j];
    }
}

static void load_secrets(search *s, const uint8_t *private_key)
{
    const dl_params *p = s->p;
    const int32_t eta = (int32_t)p->eta;
    for (unsigned i = 0; i < p->l; i++)
        load(s, &s->s1[i], private_key + dl_secret_at(p, i), p->eta_bits, eta, 1);
    for (unsigned i = 0; i < p->k; i++) {
        load(s, &s->minus_s2[i], private_key + dl_secret_at(p, p->l + i), p->eta_bits, eta, -1);
        load(s, &s->t0[i], private_key + dl_t0_at(p, i), p->d, dl_t0_top(p), 1);
    }
}

static void multiply(const search *s, dl_poly *out, const dl_challenge *c, const shifts *a)
{
    s->kernels->sparse32(out, (const uint32_t *)a->c, c, 0);
}

/* The norm of base + c * secrets, less `bound`, and clipped to -2 .. 1. */
static int overshoot(const search *s, const dl_challenge *c, const dl_poly *base,
                     const shifts *secrets, unsigned count, int32_t bound)
{
    const int32_t reach = (int32_t)(s->p->tau * s->p->eta);
    int over = -2;
    for (unsigned i = 0; i < count && over < 1; i++) {
        _Alignas(DL_ALIGNMENT) dl_poly sum;
        if (bound - 1 > reach && !s->kernels->exceeds(&base[i], bound - 1 - reach))
            continue;
        multiply(s, &sum, c, &secrets[i]);
        s->kernels->add(&sum, &sum, &base[i]);
        while (over < 1 && s->kernels->exceeds(&sum, bound + over + 1))
            over++;
    }
    return over;
}

typedef struct {
    int ct0_fails;
    unsigned weight;
    uint32_t events; /* that count if the attempt is accepted */
} hints;

static uint32_t makehint_events(const dl_poly *e, const dl_poly *w1, int32_t gamma2)
{
    uint32_t above = 0, below_zero = 0, below_nonzero = 0;
    for (unsigned j = 0; j < DL_N; j++) {
        above |= e->c[j] == gamma2;
        below_zero |= (e->c[j] == -gamma2) & (w1->c[j] == 0);
        below_nonzero |= (e->c[j] == -gamma2) & (w1->c[j] != 0);
    }
    return above * EVENT(MAKEHINT_PLUS_GAMMA2) | below_zero * EVENT(MAKEHINT_MINUS_GAMMA2_W1_ZERO) |
           below_nonzero * EVENT(MAKEHINT_MINUS_GAMMA2_W1_NONZERO);
}

static hints look_at_hints(const search *s, const dl_attempt *attempt)
{
    const dl_params *p = s->p;
    hints h = {0};
    for (unsigned row = 0; row < p->k; row++) {
        _Alignas(DL_ALIGNMENT) dl_poly e, ct0, w1;
        uint8_t map[32];
        multiply(s, &ct0, &attempt->c, &s->t0[row]);
        h.ct0_fails |= s->kernels->exceeds(&ct0, p->gamma2);
        multiply(s, &e, &attempt->c, &s->minus_s2[row]);
        s->kernels->add(&e, &e, &attempt->w0[row]);
        s->kernels->add(&e, &e, &ct0);
        s->kernels->unpack(&w1, attempt->w1 + dl_w1_at(p, row), p->w1_bits, 0);
        const unsigned weight = s->kernels->make_hint(map, &e, &w1, p);
        h.weight += weight;
        h.events |= makehint_events(&e, &w1, p->gamma2) | (weight ? 0 : EVENT(EMPTY_HINT_ROW));
    }
    return h;
}

static uint32_t hint_events(const search *s, const dl_attempt *attempt)
{
    if (attempt->outcome != DL_ACCEPT && attempt->outcome != DL_REJECT_HINT)
        return 0;
    const hints h = look_at_hints(s, attempt);
    if (attempt->outcome == DL_REJECT_HINT)
        return h.weight == s->p->omega + 1 ? EVENT(H_OMEGA_PLUS1) : 0;
    return h.events | (h.weight == s->p->omega ? EVENT(H_EQ_OMEGA) : 0);
}

static uint32_t norm_events(const search *s, const dl_attempt *attempt)
{
    const dl_params *p = s->p;
    const dl_challenge *c = &attempt->c;
    const int z = overshoot(s, c, attempt->y, s->s1, p->l, p->gamma1 - p->beta);
    if (z > 0)
        return 0;
    const int r0 = overshoot(s, c, attempt->w0, s->minus_s2, p->k, p->gamma2 - p->beta);
    if (attempt->outcome == DL_ACCEPT)
        return (z == -1 ? EVENT(Z_BOUND_MINUS1) : 0) | (r0 == -1 ? EVENT(R0_BOUND_MINUS1) : 0);
    if (r0 > 0 || (z == 0) == (r0 == 0))
        return 0;
    const hints h = look_at_hints(s, attempt);
    if (h.ct0_fails || h.weight > p->omega)
        return 0;
    return z == 0 ? EVENT(Z_EQ_BOUND) : EVENT(R0_EQ_BOUND);
}

static void observe(void *context, size_t request, const dl_attempt *attempt)
{
    const search *s = context;
    dl_sighting *sighting = &s->sightings[request];
    uint32_t events = 0;
    sighting->attempts++;
    if (attempt->outcome != DL_ACCEPT) {
        sighting->rejected[attempt->outcome - DL_REJECT_Z]++;
        events = EVENT(Z_REJECT) << (attempt->outcome - DL_REJECT_Z);
    }
    if (s->wanted & NORM_EVENTS)
        events |= norm_events(s, attempt);
    if (s->wanted & HINT_EVENTS)
        events |= hint_events(s, attempt);
    for (events &= s->wanted; events; events &= events - 1) {
        uint32_t *at = &sighting->at[__builtin_ctz(events)];
        *at = *at ? *at : sighting->attempts;
    }
}

dl_status dl_search(dl_sighting *sightings, uint64_t first, size_t count, uint32_t wanted,
                    const dl_key *key, const uint8_t *private_key, const uint8_t *prefix,
                    size_t prefix_bytes)
{
    const dl_signer *signer = dl_key_signer(key);
    search *s = aligned_alloc(DL_ALIGNMENT, sizeof *s);
    if (!s)
        return DL_NO_MEMORY;
    s->p = signer->p;
    s->kernels = signer->kernels;
    s->wanted = wanted;
    load_secrets(s, private_key);
    memset(sightings, 0, count * sizeof *sightings);

    const dl_sign_options options = {.observer = observe, .context = s};
    dl_status status = DL_OK;
    for (size_t done = 0; done < count && status == DL_OK; done += BATCH) {
        const size_t size = DL_MIN(BATCH, count - done);
        for (size_t n = 0; n < size; n++) {
            const int length =
                snprintf(s->numerals[n], NUMERAL_BYTES, "%" PRIu64, first + done + n);
            const dl_message message = {prefix, prefix_bytes, (const uint8_t *)s->numerals[n],
                                        (size_t)length, 0};
            s->requests[n] = (dl_request){.message = message};
        }
        s->sightings = sightings + done;
        status = dl_key_sign_requests(key, s->requests, size, &options);
    }
    dl_wipe(s, sizeof *s);
    free(s);
    return status;
}
