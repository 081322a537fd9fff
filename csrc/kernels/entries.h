/* The table's entries for the kernels of prototypes.h. A back end includes this once, after it has
 * defined DL_KERNEL, DL_LANES, and DL_KIND as limits.h has it.
 *
 * In a debug build, the kernels whose contracts have bounds go in behind assertions of them. */
#include "kernels/unfused.h"

_Static_assert(DL_LANES <= DL_MAX_LANES, "widen DL_MAX_LANES");

/* An assertion is a branch on the secrets, which MemorySanitizer would report. */
#if __STDC_HOSTED__ && !defined(NDEBUG) && !defined(DL_MEMORY_SANITIZER)
#define DL_BOUNDED(name) checked_##name

static int between(const dl_poly *a, int64_t least, int64_t most)
{
    int inside = 1;
    for (unsigned j = 0; j < DL_N; j++)
        inside &= least <= a->c[j] && a->c[j] <= most;
    return inside;
}

static int within(const dl_poly *a, int64_t most)
{
    return between(a, -most, most);
}

static int64_t size_of(const dl_poly *a)
{
    int64_t most = 0;
    for (unsigned j = 0; j < DL_N; j++)
        most = a->c[j] > most ? a->c[j] : -(int64_t)a->c[j] > most ? -(int64_t)a->c[j] : most;
    return most;
}

#define REDUCED (751 * (int64_t)DL_Q / 1000)
#define REDUCIBLE (INT32_MAX - (1 << 22))

static void checked_ntt(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    const int64_t size = size_of(a);
    assert(size <= (first == DL_FIRST_FULL ? DL_Q : first == DL_FIRST_LAZY ? 8 : 1 << 18));
    DL_KERNEL(ntt)(out, a, first);
    assert(within(out, first == DL_FIRST_TAILORED ? DL_TAILORED_NTT_OUT(DL_KIND, size)
                                                  : DL_NTT_OUT(DL_KIND)));
}

static void checked_inverse_ntt(dl_poly *a)
{
    assert(within(a, DL_INVERSE_NTT_IN(DL_KIND)));
    DL_KERNEL(inverse_ntt)(a);
    assert(within(a, REDUCED));
}

static void checked_dot(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count)
{
    int64_t sum = 0;
    for (unsigned j = 0; j < count; j++)
        sum += size_of(&a[j]) * size_of(&b[j]);
    DL_KERNEL(dot)(out, a, b, count);
    assert(within(out, DL_DOT_OUT(DL_KIND, sum)));
}

static void checked_sum(dl_poly *out, const dl_poly *const terms[], unsigned count)
{
    for (unsigned j = 0; j < DL_N; j++) {
        int64_t total = 0;
        for (unsigned n = 0; n < count; n++)
            total += terms[n]->c[j];
        assert(-REDUCIBLE <= total && total <= REDUCIBLE);
    }
    DL_KERNEL(sum)(out, terms, count);
    assert(within(out, REDUCED));
}

static void checked_freeze(dl_poly *a)
{
    assert(within(a, REDUCIBLE));
    DL_KERNEL(freeze)(a);
    assert(between(a, 0, DL_Q - 1));
}

static void checked_power2round(dl_poly *r1, dl_poly *r0, const dl_poly *r, unsigned d)
{
    assert(within(r, DL_Q - 1));
    DL_KERNEL(power2round)(r1, r0, r, d);
}

static void checked_decompose(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p)
{
    assert(within(r, DL_Q - 1));
    DL_KERNEL(decompose)(r1, r0, r, p);
    assert(between(r1, 0, p->w1_values - 1) && within(r0, p->gamma2));
}

static void checked_use_hint(dl_poly *r1, const dl_poly *r, const uint8_t hint[32],
                             const dl_params *p)
{
    assert(within(r, DL_Q - 1));
    DL_KERNEL(use_hint)(r1, r, hint, p);
}

static int checked_exceeds(const dl_poly *a, int32_t bound)
{
    assert(within(a, (1 << 30) - 1));
    return DL_KERNEL(exceeds)(a, bound);
}

static void checked_pack(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
    const int32_t most = (INT32_C(1) << bits) - 1;
    assert(top ? between(a, top - most, top) : between(a, 0, most));
    DL_KERNEL(pack)(out, a, bits, top);
}

static void checked_tabulate_secrets(const dl_kernels *k, void *tables, const uint8_t *in,
                                     unsigned count, unsigned bits, int32_t top, unsigned negated)
{
    dl_poly a;
    assert(bits <= 4);
    for (unsigned n = 0; n < count; n++) {
        DL_KERNEL(unpack)(&a, in + 32 * bits * n, bits, top);
        assert(within(&a, 7));
    }
    dl_wipe(&a, sizeof a);
    DL_KERNEL(tabulate_secrets)(k, tables, in, count, bits, top, negated);
}

#else
#define DL_BOUNDED(name) DL_KERNEL(name)
#endif

#define DL_ENTRY(name) .name = DL_KERNEL(name)
#define DL_BOUNDED_ENTRY(name) .name = DL_BOUNDED(name)
#define DL_KERNEL_ENTRIES                                                                          \
    .lanes = DL_LANES, DL_ENTRY(sample_fields), DL_ENTRY(sample_eta), DL_ENTRY(drop_refused),      \
    DL_BOUNDED_ENTRY(ntt), DL_BOUNDED_ENTRY(inverse_ntt), DL_BOUNDED_ENTRY(dot),                   \
    DL_BOUNDED_ENTRY(sum), DL_ENTRY(add), DL_BOUNDED_ENTRY(freeze), DL_ENTRY(reduce_montgomery),   \
    DL_ENTRY(reduce_tailored), DL_BOUNDED_ENTRY(power2round), DL_BOUNDED_ENTRY(decompose),         \
    DL_BOUNDED_ENTRY(use_hint), DL_ENTRY(make_hint), DL_BOUNDED_ENTRY(exceeds), DL_ENTRY(norm),    \
    DL_ENTRY(add_until), DL_BOUNDED_ENTRY(pack), DL_ENTRY(unpack), DL_ENTRY(sparse32),             \
    DL_ENTRY(sparse64), DL_BOUNDED_ENTRY(tabulate_secrets), DL_ENTRY(prepare_factor),              \
    DL_ENTRY(secret_product), DL_ENTRY(add_secret_product), DL_ENTRY(lane32), DL_ENTRY(lane64),    \
    DL_ENTRY(edge_cutoffs), DL_ENTRY(thin)
