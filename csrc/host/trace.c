#include "host/trace.h"

#include "scheme/binding.h"
#include "scheme/encoding.h"
#include "sign/attempt.h"

static void keep_facts(dl_trace_attempt *kept, const dl_attempt *attempt)
{
    const dl_params *p = attempt->signer->p;
    kept->outcome = attempt->outcome;
    kept->failed_polynomial = attempt->failed_polynomial;
    kept->redrawn = attempt->redrawn;
    kept->counts = attempt->counts;
    memcpy(kept->nonce, attempt->nonce, p->l * sizeof *kept->nonce);
    dl_write_challenge(kept->c_tilde, attempt);
}

static void keep_polynomials(dl_poly *y, const dl_attempt *attempt)
{
    const dl_params *p = attempt->signer->p;
    dl_poly *w0 = y + p->l, *w1 = w0 + p->k, *c = w1 + p->k;
    memcpy(y, attempt->y, p->l * sizeof *y);
    memcpy(w0, attempt->w0, p->k * sizeof *w0);
    for (unsigned row = 0; row < p->k; row++)
        attempt->signer->kernels->unpack(&w1[row], attempt->w1 + dl_w1_at(p, row), p->w1_bits, 0);
    dl_expand_challenge(c, &attempt->c, 1);
}

static void observe(void *context, size_t request, const dl_attempt *attempt)
{
    (void)request;
    dl_trace *trace = context;
    const dl_params *p = attempt->signer->p;
    const size_t index = trace->count++;
    if (index >= trace->capacity)
        return;
    memcpy(trace->mu, attempt->signing->mu, p->mu_bytes);
    memcpy(trace->mask_seed, attempt->signing->mask_seed, p->mu_bytes);
    keep_facts(&trace->attempts[index], attempt);
    keep_polynomials((dl_poly *)trace->polynomials + index * (p->l + 2 * p->k + 1), attempt);
}

dl_sign_options dl_trace_options(dl_trace *trace)
{
    return (dl_sign_options){.observer = observe, .context = trace};
}

unsigned dl_trace_binding(uint8_t out[32], const dl_params *params)
{
    _Static_assert(DL_DESCRIPTION_BYTES <= 32, "the description fits");
    return dl_describe(out, params, NULL);
}
