#include "scheme/encoding.h"

/* Lists the positions of the ones in a map of 256 bits, and returns their number. */
static unsigned list_ones(uint8_t *positions, const uint8_t map[32], unsigned most)
{
    unsigned count = 0;
    for (unsigned start = 0; start < DL_N; start += 64)
        for (uint64_t word = dl_load64(map + start / 8); word; word &= word - 1, count++)
            if (count < most)
                positions[count] = (uint8_t)(start + (unsigned)__builtin_ctzll(word));
    return count;
}

/* A word seldom has over four hints. Taking four, whether it has them or not, spares the branches;
 * one that is missing leaves junk in the next place. */
void dl_encode_hints(uint8_t *out, const uint8_t *maps, const dl_params *p)
{
    uint8_t ends[DL_MAX_RANK];
    size_t total = 0;
    memset(out, 0, p->omega);
    for (unsigned start = 0; start < p->k * DL_N; start += 64) {
        uint64_t word = dl_load64(maps + start / 8);
        do {
            DL_UNROLL(4)
            for (unsigned n = 0; n < 4; n++, word &= word - 1) {
                out[total] = (uint8_t)(start + (unsigned)__builtin_ctzll(word | UINT64_C(1) << 63));
                total += word != 0;
            }
        } while (word);
        ends[start / DL_N] = (uint8_t)total;
    }
    out[total] = 0;
    memcpy(out + p->omega, ends, p->k);
}

int dl_hints_well_formed(const uint8_t *in, const dl_params *p)
{
    unsigned start = 0;
    for (unsigned row = 0; row < p->k; row++) {
        const unsigned end = in[p->omega + row];
        if (end < start || end > p->omega)
            return 0;
        for (unsigned n = start + 1; n < end; n++)
            if (in[n] <= in[n - 1])
                return 0;
        start = end;
    }
    for (; start < p->omega; start++)
        if (in[start])
            return 0;
    return 1;
}

void dl_decode_hint_row(uint8_t map[32], const uint8_t *in, unsigned row, const dl_params *p)
{
    const uint8_t *ends = in + p->omega;
    memset(map, 0, 32);
    for (unsigned n = row ? ends[row - 1] : 0; n < ends[row]; n++)
        map[in[n] / 8] |= (uint8_t)(1 << in[n] % 8);
}

void dl_encode_challenge(uint8_t out[40], const dl_challenge *c)
{
    uint8_t negative[DL_N], rising[DL_MAX_TAU];
    memset(out, 0, 32);
    for (unsigned n = 0; n < c->count; n++) {
        out[c->position[n] / 8] |= (uint8_t)(1 << c->position[n] % 8);
        negative[c->position[n]] = c->signs >> n & 1;
    }
    uint64_t signs = 0;
    for (unsigned n = list_ones(rising, out, DL_MAX_TAU); n--;)
        signs = signs << 1 | negative[rising[n]];
    dl_store64(out + 32, signs);
}

int dl_decode_challenge(dl_challenge *c, const uint8_t in[40], const dl_params *p)
{
    c->signs = dl_load64(in + 32);
    c->count = p->tau;
    return list_ones(c->position, in, DL_MAX_TAU) == p->tau;
}

void dl_expand_challenge(dl_poly *out, const dl_challenge *c, int32_t scale)
{
    memset(out, 0, sizeof *out);
    for (unsigned n = 0; n < c->count; n++)
        out->c[c->position[n]] = scale * (1 - 2 * (int32_t)(c->signs >> n & 1));
}

/* A field is out of range if it exceeds 2 eta, which is when adding 2^bits - 1 - 2 eta carries.
 * Eight fields fill at most 32 bits; taking every other one leaves room for the carries. */
DL_INLINE uint64_t carries_of(const uint8_t *private_key, const dl_params *p, unsigned bits)
{
    const uint64_t ones = 1 + (1 << 2 * bits) + (1 << 4 * bits) + (1 << 6 * bits);
    const uint64_t wide = ones | ones << 8 * bits, fields = wide * ((1u << bits) - 1);
    const uint64_t excess = wide * ((1u << bits) - 1 - 2 * p->eta);
    uint64_t carries = 0;
    /* t0 follows, so the last load stays within the key. */
    for (size_t at = dl_secret_at(p, 0); at < dl_t0_at(p, 0); at += 2 * bits) {
        const uint64_t word = dl_load64(private_key + at);
        carries |= ((word & fields) + excess) | ((word >> bits & fields) + excess);
    }
    return carries & ~fields;
}

dl_status dl_check_private_key(const uint8_t *private_key, const dl_params *p)
{
    /* At four bits the words are contiguous, and compilers vectorise the loop. */
    const uint64_t carries =
        p->eta_bits == 4 ? carries_of(private_key, p, 4) : carries_of(private_key, p, p->eta_bits);
    return dl_declassified(carries != 0, DL_PUBLIC_VERDICT) ? DL_BAD_KEY : DL_OK;
}
