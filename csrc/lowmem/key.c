#include "lowmem/key.h"

#include "kernels/ref/field.h"
#include "scheme/binding.h"
#include "scheme/encoding.h"
#include "scheme/generations.h"

void dl_expand_seed(uint8_t *private_key, uint8_t rho_prime[64], const uint8_t *seed,
                    const dl_params *p, dl_shake *shake)
{
    const uint8_t ranks[2] = {(uint8_t)p->k, (uint8_t)p->l};
    uint8_t description[DL_DESCRIPTION_BYTES];
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, seed, p->seed_bytes);
    dl_shake_absorb(shake, ranks, p->generation == DL_FIPS204 ? 2 : 0);
    dl_shake_absorb(shake, description, dl_describe(description, p, NULL));
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, private_key + DL_KEY_RHO, 32);
    dl_shake_squeeze(shake, rho_prime, p->rho_prime_bytes);
    dl_shake_squeeze(shake, private_key + DL_KEY_K, 32);
}

/* Algorithm 31. A candidate b gives eta - b, whose field is b itself. Only eta = 2 accepts
 * candidates above 2 eta, modulo 5; floor(b / 5) = 205 b >> 10 for b < 16. */
void dl_draw_secret(uint8_t *out, unsigned index, const uint8_t rho_prime[64], const dl_params *p,
                    dl_shake *shake)
{
    const unsigned limit = p->eta == 2 ? 15 : 2 * p->eta + 1, fifth = p->eta == 2 ? 205 : 0;
    const unsigned bits = p->eta_bits;
    const uint8_t *const end = out + 32 * bits;
    unsigned held = 0, count = 0;
    dl_shake_stream(shake, dl_secrets_from_shake128(p) ? DL_RATE_128 : DL_RATE_256, rho_prime,
                    p->rho_prime_bytes, index);
    for (;;) {
        uint8_t bytes[8];
        dl_shake_squeeze(shake, bytes, sizeof bytes);
        for (const uint8_t *next = bytes; next != bytes + sizeof bytes; next++) {
            DL_HOT_UNROLL(2)
            for (unsigned shift = 0; shift < 8; shift += 4) {
                const unsigned b = *next >> shift & 15;
                if (dl_declassified(b < limit, DL_PUBLIC_ACCEPT_BITS))
                    held |= (b - 5 * (b * fifth >> 10)) << count, count += bits;
            }
            if (count < 8)
                continue;
            *out++ = (uint8_t)held;
            if (out == end)
                return;
            held >>= 8, count -= 8;
        }
    }
}

DL_INLINE const uint8_t *secret(const dl_key_maker *maker, unsigned index)
{
    if (!maker->seed)
        return maker->private_key + dl_secret_at(maker->p, index);
    dl_draw_secret(maker->seed->secret, index, maker->seed->rho_prime, maker->p, maker->shake);
    return maker->seed->secret;
}

/* Adds s2 to a row of A s1, and splits the sum. */
DL_NOINLINE static void split_row(uint8_t *t1, uint8_t *t0, const uint8_t *s2,
                                  const dl_key_maker *maker)
{
    const dl_params *p = maker->p;
    const unsigned d = p->d;
    for (unsigned group = 0; group < DL_GROUPS; group++) {
        int32_t *high = maker->poly->c + 8 * group, low[8];
        dl_get_group(low, s2 + group * p->eta_bits, p->eta_bits, (int32_t)p->eta);
        for (unsigned j = 0; j < 8; j++)
            high[j] = dl_power2round(&low[j], dl_positive(high[j] + low[j]), d);
        if (t0)
            dl_put_group(t0 + group * d, low, d, dl_t0_top(p));
    }
    if (t1)
        DL_PACK(t1, maker->poly, p->t1_bits);
}

void dl_make_key_row(uint8_t *t1, uint8_t *t0, unsigned row, const dl_key_maker *maker)
{
    const dl_params *p = maker->p;
    for (unsigned j = 0; j < p->l; j++) {
        DL_UNPACK(maker->poly, secret(maker, j), p->eta_bits, (int32_t)p->eta);
        DL_NTT(maker->poly);
        dl_add_matrix_term(maker->sum, maker->shake, &maker->matrix, 256 * row + j, maker->poly);
    }
    dl_finish_row(maker->poly, maker->sum);
    split_row(t1, t0, secret(maker, p->l + row), maker);
}

void dl_hash_seeded_key(const dl_key_maker *maker, dl_shake *hash)
{
    const dl_params *p = maker->p;
    uint8_t *t1 = (uint8_t *)maker->sum, *tr = maker->seed->head + DL_KEY_TR;
    dl_shake_start(hash, DL_RATE_256);
    dl_shake_absorb(hash, maker->matrix.rho, 32);
    for (unsigned row = 0; row < p->k; row++) {
        dl_make_key_row(t1, NULL, row, maker);
        dl_shake_absorb(hash, t1, 32 * p->t1_bits);
    }
    dl_shake_finish(hash);
    dl_shake_squeeze(hash, tr, p->tr_bytes);
    DL_DECLASSIFY(tr, p->tr_bytes, DL_PUBLIC_OUTPUT);
}
