#include "carries.h"

#include "kernels/kernels.h"
#include "marks.h"

static const dl_kernels *real;
unsigned secret_norm_checks, public_norm_checks;

static unsigned widen_part(dl_poly *a, unsigned start, unsigned end)
{
    if (is_secret(a->c + start, (end - start) * sizeof *a->c))
        MARK_SECRET(a->c + start, (end - start) * sizeof *a->c);
    return end;
}

static void widen(dl_poly *a)
{
    widen_part(a, 0, DL_N);
}

static unsigned sample_fields(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                              const dl_field_rule *rule)
{
    return widen_part(a, filled, real->sample_fields(a, filled, in, groups, rule));
}

static unsigned sample_eta(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                           const dl_eta_rule *rule)
{
    return widen_part(a, filled, real->sample_eta(a, filled, in, bytes, rule));
}

static void unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    real->unpack(a, in, bits, top);
    widen(a);
}

static void decompose(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p)
{
    real->decompose(r1, r0, r, p);
    widen(r1), widen(r0);
}

static void lane32(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits, int32_t bias)
{
    real->lane32(out, words, shift, bits, bias);
    widen(out);
}

static void lane64(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                   int32_t bias)
{
    real->lane64(out, words, shift, bits, bias);
    widen(out);
}

static void count_norm_check(const dl_poly *a)
{
    unsigned signs = 0;
    for (unsigned j = 0; j < DL_N; j += 51) /* a sample, which is quicker */
        signs += (unsigned)is_secret((const uint8_t *)&a->c[j] + 3, 1);
    ++*(signs == 6 ? &secret_norm_checks : &public_norm_checks);
}

static int exceeds(const dl_poly *a, int32_t bound)
{
    count_norm_check(a);
    return real->exceeds(a, bound);
}

static unsigned add_until(dl_poly *out, const dl_poly *a, const dl_poly *b, int32_t bound)
{
    count_norm_check(a), count_norm_check(b);
    return real->add_until(out, a, b, bound);
}

static void commit(const dl_kernels *k, dl_poly *w0, uint8_t *w1, const dl_poly *a,
                   const dl_masks *masks, dl_poly *scratch, const dl_params *p)
{
    real->commit(k, w0, w1, a, masks, scratch, p);
    for (unsigned j = 0; j < p->l; j++)
        widen(&masks->y[j]);
    for (unsigned row = 0; row < p->k; row++)
        widen(&w0[row]);
}

/* The 16-bit transforms. Tables of bytes go through `unpack`. */
static void tabulate_secrets(const dl_kernels *k, void *tables, const uint8_t *in, unsigned count,
                             unsigned bits, int32_t top, unsigned negated)
{
    real->tabulate_secrets(k, tables, in, count, bits, top, negated);
    dl_poly16 *a_hat = tables;
    for (unsigned n = 0; n < count && k->secret_table_bytes == sizeof *a_hat; n++)
        if (is_secret(&a_hat[n], sizeof *a_hat))
            MARK_SECRET(&a_hat[n], sizeof *a_hat);
}

static int add_secret_product(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                              const void *table, const dl_factor *c, int32_t bound)
{
    const int verdict = real->add_secret_product(k, out, base, table, c, bound);
    count_norm_check(out);
    return verdict;
}

const dl_kernels *with_carries(const dl_kernels *kernels)
{
    static dl_kernels wrapped;
    wrapped = *(real = kernels);
    wrapped.sample_fields = sample_fields;
    wrapped.sample_eta = sample_eta;
    wrapped.unpack = unpack;
    wrapped.decompose = decompose;
    wrapped.lane32 = lane32;
    wrapped.lane64 = lane64;
    wrapped.exceeds = exceeds;
    wrapped.add_until = add_until;
    wrapped.commit = commit;
    wrapped.tabulate_secrets = tabulate_secrets;
    wrapped.add_secret_product = add_secret_product;
    return &wrapped;
}
