/* Key generation (FIPS 204, Algorithm 6), one row of t at a time. s1 and s2 go into the private
 * key as they are drawn, and are read from there. */
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"
#include "lowmem/workspaces.h"
#include "scheme/binding.h"
#include "scheme/encoding.h"

DL_NOINLINE static void expand_seed(uint8_t *private_key, const uint8_t *seed, const dl_params *p,
                                    dl_keygen_space *space)
{
    const uint8_t ranks[2] = {(uint8_t)p->k, (uint8_t)p->l};
    uint8_t description[DL_DESCRIPTION_BYTES];
    dl_shake *shake = &space->shake;
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, seed, p->seed_bytes);
    dl_shake_absorb(shake, ranks, p->generation == DL_FIPS204 ? 2 : 0);
    dl_shake_absorb(shake, description, dl_describe(description, p, NULL));
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, private_key + DL_KEY_RHO, 32);
    dl_shake_squeeze(shake, space->rho_prime, sizeof space->rho_prime);
    dl_shake_squeeze(shake, private_key + DL_KEY_K, 32);
}

/* Algorithm 31. A candidate b gives eta - b, whose field is b itself. Only eta = 2 accepts
 * candidates above 2 eta, modulo 5; floor(b / 5) = 205 b >> 10 for b < 16. */
DL_NOINLINE static void draw_secret(uint8_t *out, unsigned index, const dl_params *p,
                                    dl_keygen_space *space)
{
    const unsigned limit = p->eta == 2 ? 15 : 2 * p->eta + 1, fifth = p->eta == 2 ? 205 : 0;
    uint8_t byte = 0;
    dl_shake_stream(&space->shake, DL_RATE_256, space->rho_prime, sizeof space->rho_prime, index);
    for (unsigned n = 0, filled = 0; filled < DL_N; n++, byte >>= 4) {
        if (n % 2 == 0)
            dl_shake_squeeze(&space->shake, &byte, 1);
        const unsigned b = byte & 15;
        space->poly.c[filled] = (int32_t)(b - 5 * (b * fifth >> 10));
        filled += dl_declassified(b < limit, DL_PUBLIC_ACCEPT_BITS);
    }
    for (unsigned group = 0; group < DL_GROUPS; group++)
        dl_put_group(out + group * p->eta_bits, space->poly.c + 8 * group, p->eta_bits, 0);
}

/* Adds s2 to a row of A s1, and splits the sum between the keys. */
DL_NOINLINE static void split_row(uint8_t *public_key, uint8_t *private_key, dl_poly *a_s1,
                                  unsigned row, const dl_params *p)
{
    const uint8_t *s2 = private_key + dl_secret_at(p, p->l + row);
    uint8_t *t1 = public_key + dl_t1_at(p, row), *t0 = private_key + dl_t0_at(p, row);
    for (unsigned group = 0; group < DL_GROUPS; group++) {
        int32_t *high = a_s1->c + 8 * group, low[8];
        dl_get_group(low, s2 + group * p->eta_bits, p->eta_bits, (int32_t)p->eta);
        for (unsigned j = 0; j < 8; j++)
            high[j] = dl_power2round(&low[j], dl_positive(high[j] + low[j]), p->d);
        dl_put_group(t1 + group * p->t1_bits, high, p->t1_bits, 0);
        dl_put_group(t0 + group * p->d, low, p->d, dl_t0_top(p));
    }
}

DL_NOINLINE static void generate(uint8_t *public_key, uint8_t *private_key, const uint8_t *seed,
                                 const dl_params *p, dl_keygen_space *space)
{
    dl_poly *poly = &space->poly;
    expand_seed(private_key, seed, p, space);
    memcpy(public_key, private_key + DL_KEY_RHO, 32);
    for (unsigned n = 0; n < p->l + p->k; n++)
        draw_secret(private_key + dl_secret_at(p, n), n, p, space);

    for (unsigned row = 0; row < p->k; row++) {
        for (unsigned j = 0; j < p->l; j++) {
            dl_get_poly(poly, private_key + dl_secret_at(p, j), p->eta_bits, (int32_t)p->eta);
            dl_ref_ntt(poly, poly, DL_FIRST_FULL);
            dl_add_matrix_term(&space->t, &space->shake, public_key, row, j, poly);
        }
        dl_finish_row(poly, &space->t);
        split_row(public_key, private_key, poly, row, p);
    }
    DL_DECLASSIFY(public_key, p->public_key_bytes, DL_PUBLIC_OUTPUT);
    dl_stream_digest(private_key + DL_KEY_TR, p->tr_bytes, &space->shake, public_key,
                     p->public_key_bytes);
}

dl_status dl_lowmem_keygen(uint8_t *public_key, uint8_t *private_key, const uint8_t seed[32],
                           const dl_params *params, void *workspace)
{
    if (!dl_can_stream(params))
        return DL_BAD_PARAMETERS;
    generate(public_key, private_key, seed, params, workspace);
    dl_wipe(workspace, DL_LOWMEM_KEYGEN_BYTES);
    dl_wipe_stack();
    return DL_OK;
}
