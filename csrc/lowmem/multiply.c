/* Products with the challenge, each within the one kilobyte of space->poly. Its bytes hold
 *
 *   schoolbook   0..512 the product, or nothing for t0;  496..1024 the table of shifts
 *   small NTT    0..512 s, then the product;  512..1024 NTT(c)
 *   Kronecker    0..512 s, its integer, then the product;  ..704 the product's integer;
 *                704..1024 the integer of c */
#include "lowmem/signing.h"
#include "scheme/encoding.h"

static const dl_shift_table *tabulate(dl_streamer *s, const dl_packed *a)
{
    dl_shift_table *table = (dl_shift_table *)(&s->space->poly + 1) - 1;
    s->holds_c = 0;
    dl_tabulate_shifts(table, a);
    return table;
}

/* Only the last group lands on the table, which is then done with. */
DL_NOINLINE static void by_schoolbook(dl_streamer *s, dl_short *out, const dl_packed *a)
{
    const dl_shift_table *table = tabulate(s, a);
    for (unsigned first = 0; first < DL_N; first += 8) {
        int32_t sum[8];
        DL_SUM_SHIFTS(sum, table, &s->space->c, s->p->tau, first);
        for (unsigned j = 0; j < 8; j++)
            out[first + j] = (int16_t)sum[j];
    }
}

static void expand_challenge(dl_short *out, const dl_streamer *s)
{
    const dl_sparse *c = &s->space->c;
    DL_CLEAR(out, DL_N * sizeof *out);
    for (unsigned n = 0; n < s->p->tau; n++)
        out[c->position[n]] = (int16_t)dl_sparse_sign(c, n);
}

static void by_small_ntt(dl_streamer *s, dl_short *out, const dl_packed *a)
{
    dl_short *c_hat = out + DL_N;
    if (!s->holds_c) {
        expand_challenge(c_hat, s);
        DL_SMALL_NTT_OF_CHALLENGE(c_hat, s->p->tau * s->p->eta);
        s->holds_c = 1;
    }
    DL_UNPACK_SHORT(out, a->bytes, a->bits, a->top);
    DL_SMALL_NTT(out, s->p->tau * s->p->eta);
    DL_SMALL_MULTIPLY(out, c_hat, s->p->tau * s->p->eta);
}

static void by_kronecker(dl_streamer *s, dl_short *out, const dl_packed *a)
{
    const unsigned width = dl_kronecker_width(s->p->tau * s->p->eta);
    dl_limb *integer = (dl_limb *)out, *c = integer + DL_N - DL_MOST_LIMBS;
    if (!s->holds_c) {
        expand_challenge(out, s);
        dl_kronecker_pack(c, out, width);
        s->holds_c = 1;
    }
    DL_UNPACK_SHORT(out, a->bytes, a->bits, a->top);
    dl_kronecker_pack(integer, out, width);
    dl_kronecker_multiply(out, c - 8 * width, integer, c, width);
}

/* From a seed, each polynomial of the key is made when it is needed. The counts leave that out. */
DL_NOINLINE static const uint8_t *secret_from_seed(const dl_streamer *s, unsigned index)
{
    dl_shake *shake = &s->space->shake;
    const uint32_t counted = shake->permutations;
    dl_draw_secret(s->seed->secret, index, s->seed->rho_prime, s->p, shake);
    shake->permutations = counted;
    return s->seed->secret;
}

DL_NOINLINE static const uint8_t *t0_from_seed(const dl_streamer *s, unsigned row)
{
    const dl_key_maker maker = dl_streamer_maker(s);
    const uint32_t counted = maker.shake->permutations;
    dl_make_key_row(NULL, (uint8_t *)maker.sum, row, &maker);
    maker.shake->permutations = counted;
    return (uint8_t *)maker.sum;
}

const dl_short *dl_multiply_secret(dl_streamer *s, unsigned index)
{
    const dl_params *p = s->p;
    const uint8_t *bytes =
        s->seed ? secret_from_seed(s, index) : s->setup->private_key + dl_secret_at(p, index);
    const dl_packed a = {bytes, p->eta_bits, (int32_t)p->eta};
    const unsigned product = s->method->strategy->product;
    dl_short *out = (dl_short *)&s->space->poly;
    DL_COUNT(s, products, 1);
    if (product == DL_PRODUCT_SCHOOLBOOK) {
        by_schoolbook(s, out, &a);
    } else if (product == DL_PRODUCT_KRONECKER) {
        by_kronecker(s, out, &a);
    } else {
        by_small_ntt(s, out, &a);
    }
    return out;
}

const dl_shift_table *dl_tabulate_t0(dl_streamer *s, unsigned row)
{
    const dl_params *p = s->p;
    const uint8_t *bytes =
        s->seed ? t0_from_seed(s, row) : s->setup->private_key + dl_t0_at(p, row);
    const dl_packed t0 = {bytes, p->d, dl_t0_top(p)};
    DL_COUNT(s, products, 1);
    return tabulate(s, &t0);
}
