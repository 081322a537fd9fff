/* The table for the strategies with full memory: the portable one, with the kernels that signing
 * spends its time in replaced. They keep within the portable bounds of limits.h. */
#include "dilithium_lab_lowmem.h"
#include "kernels/armv7em/armv7em.h"
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"

#define DL_KERNEL(name) DL_REF(name)
#define DL_LANES 1
#define DL_KIND PORTABLE
#include "kernels/entries.h"

/* ---- Keccak. A hook takes plain lanes, so it keeps the portable entries. ---- */

#ifdef DL_KECCAK_HOOK
#define KECCAK_ENTRIES .keccak = dl_keccak_hook, .keccak_rows = dl_keccak_hook
#else
#define KECCAK_ENTRIES                                                                             \
    .keccak = keccak, .keccak_rows = keccak, .keccak_lanes = keccak_lanes,                         \
    .keccak_absorb = keccak_absorb, .keccak_extract = keccak_extract

static void keccak(uint64_t state[25])
{
    uint64_t own[25];
    dl_armv7em_clear(own, sizeof own);
    dl_armv7em_keccak_add(own, (const uint8_t *)state, 0, 25);
    dl_armv7em_keccak_permute(own);
    dl_armv7em_keccak_read((uint8_t *)state, own, 0, 25);
    dl_armv7em_clear(own, sizeof own);
}

static void keccak_lanes(uint64_t *state, unsigned busy)
{
    (void)busy;
    dl_armv7em_keccak_permute(state);
}

static void keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                          unsigned padded)
{
    static const uint8_t last_bit[8] = {[7] = 0x80};
    if (blank)
        dl_armv7em_clear(state, 25 * sizeof *state);
    if (padded)
        dl_armv7em_keccak_add(state, last_bit, 20, 1);
    if (fed)
        dl_armv7em_keccak_add(state, in[0], 0, 17);
}

static void keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words)
{
    dl_armv7em_keccak_read(out[0], state, 0, words);
}
#endif

/* ---- Sampling, and the commitment ---- */

/* Four candidates for A lie in three words. */
static unsigned sample_matrix(dl_poly *a, unsigned filled, const uint8_t *in, unsigned fours)
{
    int32_t *next = a->c + filled;
    for (; fours && next <= a->c + DL_N - 4; fours--, in += 12) {
        const dl_loose_word *word = (const dl_loose_word *)in;
        const uint32_t bits[4] = {word[0], word[0] >> 24 | word[1] << 8,
                                  word[1] >> 16 | word[2] << 16, word[2] >> 8};
        DL_ALWAYS_UNROLL(4)
        for (unsigned n = 0; n < 4; n++)
            if ((bits[n] & 0x7fffff) < DL_Q)
                *next++ = (int32_t)(bits[n] & 0x7fffff);
    }
    for (unsigned left = 4 * fours; left && next < a->c + DL_N; left--, in += 3)
        if (dl_candidate_at(in) < DL_Q)
            *next++ = dl_candidate_at(in);
    return (unsigned)(next - a->c);
}

static unsigned sample_fields(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                              const dl_field_rule *rule)
{
    if (rule->bits == 24 && rule->keep == 0x7fffff && rule->limit == DL_Q && !rule->top)
        return sample_matrix(a, filled, in, 2 * groups);
    const uint32_t largest = (UINT32_C(1) << rule->bits) - 1;
    if (filled || groups < DL_N / 8 || (rule->keep & largest) != largest || rule->limit <= largest)
        return dl_ref_sample_fields(a, filled, in, groups, rule);
    dl_armv7em_unpack(a, in, rule->bits, rule->top); /* a mask, of which nothing is refused */
    return DL_N;
}

/* The full reduction serves for every kind of first layer. */
static void ntt(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    (void)first;
    for (unsigned j = 0; out != a && j < DL_N; j += 8) {
        DL_ALWAYS_UNROLL(8)
        for (unsigned n = 0; n < 8; n++)
            out->c[j + n] = a->c[j + n];
    }
    dl_armv7em_ntt(out);
}

static void commit(const dl_kernels *k, dl_poly *w0, uint8_t *w1, const dl_poly *a,
                   const dl_masks *masks, dl_poly *scratch, const dl_params *p)
{
    (void)scratch;
    dl_transform_masks(k, masks, p->l, p);
    for (unsigned row = 0; row < p->k; row++, w0++, a += p->l, w1 += 32 * p->w1_bits) {
        dl_armv7em_dot(w0, a, masks->y_hat, p->l);
        dl_armv7em_inverse_ntt(w0);
        dl_armv7em_decompose_row(w0, w1, p);
    }
}

/* ---- Products with s1 and s2, through the 16-bit NTT ---- */

static void tabulate_secrets(const dl_kernels *k, void *tables, const uint8_t *in, unsigned count,
                             unsigned bits, int32_t top, unsigned negated)
{
    (void)k;
    dl_short *a = tables;
    for (unsigned n = 0; n < count; n++, a += DL_N, in += 32 * bits) {
        dl_armv7em_unpack_short(a, in, bits, top);
        for (unsigned j = 0; n >= negated && j < DL_N; j++)
            a[j] = (int16_t)-a[j];
        dl_armv7em_small_ntt(a);
    }
}

static void prepare_factor(dl_factor *factor)
{
    const dl_challenge *c = factor->c;
    dl_armv7em_clear(factor->hat, sizeof *factor->hat);
    uint64_t signs = c->signs;
    for (unsigned n = 0; n < c->count; n++, signs >>= 1)
        factor->hat->c[c->position[n]] = signs & 1 ? -1 : 1;
    dl_armv7em_small_ntt(factor->hat->c);
}

/* In the second half of `out`, from which it can be widened in place. */
static const dl_short *short_product(dl_poly *out, const void *table, const dl_factor *c)
{
    dl_short *product = (dl_short *)out + DL_N;
    dl_armv7em_small_multiply(product, table, c->hat->c);
    return product;
}

static void secret_product(const dl_kernels *k, dl_poly *out, const void *table, const dl_factor *c)
{
    (void)k;
    dl_widen(out, short_product(out, table, c));
}

static int add_secret_product(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                              const void *table, const dl_factor *c, int32_t bound)
{
    (void)k;
    const dl_short *product = short_product(out, table, c);
    int32_t any = 0;
    DL_ALWAYS_UNROLL(4)
    for (unsigned j = 0; j < DL_N; j++)
        any |= dl_reaches(out->c[j] = base->c[j] + product[j], bound);
    return (int)dl_declassified(any < 0, DL_PUBLIC_VERDICT);
}

#pragma GCC diagnostic ignored "-Woverride-init"
const dl_kernels dl_kernels_armv7em = {
    DL_ONE_LANE_ENTRIES,
    DL_KERNEL_ENTRIES,
    DL_UNFUSED_ENTRIES,
    .aes_expand = dl_ref_aes_expand,
    .aes_ctr = dl_ref_aes_ctr,
    KECCAK_ENTRIES,
    .sample_fields = sample_fields,
    .ntt = ntt,
    .inverse_ntt = dl_armv7em_inverse_ntt,
    .dot = dl_armv7em_dot,
    .decompose = dl_armv7em_decompose,
    .pack = dl_armv7em_pack,
    .unpack = dl_armv7em_unpack,
    .commit = commit,
    .secret_table_bytes = sizeof(dl_poly16),
    .tabulate_secrets = tabulate_secrets,
    .prepare_factor = prepare_factor,
    .secret_product = secret_product,
    .add_secret_product = add_secret_product,
};
