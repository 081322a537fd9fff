#include "lowmem/pieces.h"

#include "scheme/generations.h"

typedef struct __attribute__((may_alias)) {
    uint8_t entry[DL_N]; /* 1 + the entry of the list that has this position, or 0 */
    uint8_t bytes[8];
} shuffle;

/* The shuffle, on the list of nonzero coefficients, of which there are n so far. Returns how many
 * there are after eight more bytes. */
DL_NOINLINE static unsigned shuffle_on(dl_sparse *c, unsigned n, unsigned tau, shuffle *s)
{
    for (const uint8_t *next = s->bytes; n < tau && next < s->bytes + sizeof s->bytes; next++) {
        const unsigned i = DL_N - tau + n, j = *next;
        if (j > i)
            continue;
        if ((s->entry[i] = s->entry[j]))
            c->position[s->entry[i] - 1] = (uint8_t)i;
        c->position[n] = (uint8_t)j;
        s->entry[j] = (uint8_t)++n;
    }
    return n;
}

/* Entry n of the list keeps sign bit n, until the list is sorted by sign. */
void dl_sample_sparse(dl_sparse *c, dl_shake *shake, const uint8_t *c_tilde, const dl_params *p,
                      dl_poly *scratch)
{
    shuffle *s = (shuffle *)scratch;
    dl_shake_start(shake, DL_RATE_256); /* dl_stream_digest, without its frame */
    dl_shake_absorb(shake, c_tilde, dl_ball_seed_bytes(p));
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, c->signs, sizeof c->signs);
    DL_CLEAR(s->entry, sizeof s->entry);
    for (unsigned n = 0; n < p->tau; n = shuffle_on(c, n, p->tau, s))
        dl_shake_squeeze(shake, s->bytes, sizeof s->bytes);
    unsigned negative = 0;
    for (unsigned n = 0; n < p->tau; n++)
        if (c->signs[n / 8] >> n % 8 & 1) {
            const uint8_t position = c->position[n];
            c->position[n] = c->position[negative];
            c->position[negative++] = position;
        }
    c->negative = (uint8_t)negative;
}

void dl_tabulate_shifts(dl_shift_table *table, const dl_packed *a)
{
    DL_UNPACK_SHORT(table->c, a->bytes, a->bits, a->top);
    for (unsigned j = 0; j < 8; j++)
        table->wrapped[j] = (int16_t)-table->c[DL_N - 8 + j];
}

void dl_stream_digest(uint8_t *out, size_t out_bytes, dl_shake *shake, const uint8_t *in,
                      size_t in_bytes)
{
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, in, in_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, out, out_bytes);
}
