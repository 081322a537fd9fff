#include "host/bias.h"

#include <stdlib.h>

#include "host/host.h"
#include "scheme/encoding.h"
#include "sign/attempt.h"

typedef struct {
    dl_edges *edges;
    const uint8_t *const *private_keys;
    int out_of_memory;
} collector;

static int32_t sign_at(const dl_challenge *c, unsigned n)
{
    return c->signs >> n & 1 ? -1 : 1;
}

static void keep(collector *into, const dl_challenge *c, dl_edge_sample sample)
{
    dl_edges *e = into->edges;
    if (e->count == e->capacity) {
        const size_t capacity = 2 * e->capacity + 64;
        dl_edge_sample *grown = realloc(e->samples, capacity * sizeof *grown);
        if (!grown) {
            into->out_of_memory = 1;
            return;
        }
        e->samples = grown;
        e->capacity = capacity;
    }
    for (unsigned n = 0; n < c->count; n++)
        sample.c[c->position[n]] = (int8_t)sign_at(c, n);
    e->samples[e->count++] = sample;
}

/* z is read back from the encoded signature, so the test sees what a verifier would. */
static void collect_z(collector *into, const dl_attempt *attempt, unsigned i)
{
    const dl_params *p = attempt->signer->p;
    const dl_kernels *kernels = attempt->signer->kernels;
    const int32_t inner = p->gamma1 - p->beta - (int32_t)into->edges->depths;
    _Alignas(DL_ALIGNMENT) dl_poly z;
    kernels->unpack(&z, attempt->signing->request->signature + dl_z_at(p, i), p->z_bits,
                    p->mask_top);
    if (!kernels->exceeds(&z, inner))
        return;
    for (int32_t j = 0; j < DL_N; j++)
        if (abs(z.c[j]) >= inner)
            keep(into, &attempt->c,
                 (dl_edge_sample){(int32_t)i, j, z.c[j], z.c[j] - attempt->y[i].c[j], {0}});
}

/* Coefficient j of c s. */
static int32_t product_at(const dl_challenge *c, const dl_poly *s, int32_t j)
{
    int32_t sum = 0;
    for (unsigned n = 0; n < c->count; n++) {
        const int32_t from = j - c->position[n];
        sum += sign_at(c, n) * (from < 0 ? -s->c[from + DL_N] : s->c[from]);
    }
    return sum;
}

/* Only a coefficient of w0 within tau eta of the edge can be moved onto it, and those are few. */
static void collect_r0(collector *into, const dl_attempt *attempt, const uint8_t *key, unsigned i)
{
    const dl_params *p = attempt->signer->p;
    const dl_kernels *kernels = attempt->signer->kernels;
    const dl_poly *w0 = &attempt->w0[i];
    const int32_t inner = p->gamma2 - p->beta - (int32_t)into->edges->depths;
    const int32_t near = inner - (int32_t)(p->tau * p->eta);
    if (!kernels->exceeds(w0, near))
        return;
    _Alignas(DL_ALIGNMENT) dl_poly s2;
    kernels->unpack(&s2, key + dl_secret_at(p, p->l + i), p->eta_bits, p->eta);
    for (int32_t j = 0; j < DL_N; j++) {
        if (abs(w0->c[j]) < near)
            continue;
        const int32_t shift = -product_at(&attempt->c, &s2, j), r0 = w0->c[j] + shift;
        if (abs(r0) >= inner)
            keep(into, &attempt->c, (dl_edge_sample){(int32_t)(p->l + i), j, r0, shift, {0}});
    }
}

static void observe(void *context, size_t request, const dl_attempt *attempt)
{
    collector *into = context;
    into->edges->attempts++;
    if (attempt->outcome != DL_ACCEPT)
        return;
    for (unsigned i = 0; i < attempt->signer->p->l; i++)
        collect_z(into, attempt, i);
    for (unsigned i = 0; i < attempt->signer->p->k; i++)
        collect_r0(into, attempt, into->private_keys[request], i);
}

dl_status dl_edges_add(dl_edges *edges, const dl_signer *const *signers,
                       const uint8_t *const *private_keys, const uint8_t *prefix,
                       size_t prefix_bytes, const uint8_t *messages, size_t message_bytes,
                       size_t count)
{
    if (count == 0)
        return DL_OK;
    const dl_signer *first = signers[0];
    void *workspace = dl_thread_workspace(
        dl_sign_workspace_bytes(first->p, &first->strategy, first->kernels, count));
    /* Each signature is read before the next is written, so they share one buffer. */
    dl_request *requests = malloc(count * sizeof *requests + first->p->signature_bytes);
    collector into = {edges, private_keys, 0};
    dl_status status = DL_NO_MEMORY;
    if (workspace && requests) {
        for (size_t n = 0; n < count; n++)
            requests[n] = (dl_request){
                .signer = signers[n],
                .message = {prefix, prefix_bytes, messages + n * message_bytes, message_bytes, 0},
                .signature = (uint8_t *)(requests + count)};
        const dl_sign_options options = {.observer = observe, .context = &into};
        status = dl_sign(requests, count, &options, workspace);
    }
    free(requests);
    return into.out_of_memory ? DL_NO_MEMORY : status;
}

void dl_edges_free(dl_edges *edges)
{
    free(edges->samples);
}
