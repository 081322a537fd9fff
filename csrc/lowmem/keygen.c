/* Key generation (FIPS 204, Algorithm 6), one row of t at a time. */
#include "lowmem/key.h"
#include "scheme/encoding.h"

/* s1 and s2 go into the private key as they are drawn, and are read from there. */
DL_NOINLINE static void generate(uint8_t *public_key, uint8_t *private_key, const uint8_t *seed,
                                 const dl_params *p, dl_keygen_space *space)
{
    dl_shake *shake = &space->shake;
    const dl_key_maker maker = {p,           &space->poly, shake, &space->t, {public_key, NULL},
                                private_key, NULL};
    dl_expand_seed(private_key, space->rho_prime, seed, p, shake);
    memcpy(public_key, private_key + DL_KEY_RHO, 32);
    for (unsigned n = 0; n < p->l + p->k; n++)
        dl_draw_secret(private_key + dl_secret_at(p, n), n, space->rho_prime, p, shake);
    for (unsigned row = 0; row < p->k; row++)
        dl_make_key_row(public_key + dl_t1_at(p, row), private_key + dl_t0_at(p, row), row, &maker);
    DL_DECLASSIFY(public_key, p->public_key_bytes, DL_PUBLIC_OUTPUT);
    dl_stream_digest(private_key + DL_KEY_TR, p->tr_bytes, shake, public_key, p->public_key_bytes);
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

/* Writes the public key, or if that is NULL, starts the hash of a message with tr. */
DL_NOINLINE static void use_seed(uint8_t *public_key, dl_shake *hash, const uint8_t *seed,
                                 const dl_params *p, dl_seeded_key_space *space)
{
    const dl_key_maker maker =
        dl_maker_from_seed(&space->seed, p, &space->poly, &space->shake, NULL);
    dl_expand_seed(space->seed.head, space->seed.rho_prime, seed, p, &space->shake);
    if (public_key) {
        memcpy(public_key, space->seed.head + DL_KEY_RHO, 32);
        for (unsigned row = 0; row < p->k; row++)
            dl_make_key_row(public_key + dl_t1_at(p, row), NULL, row, &maker);
        DL_DECLASSIFY(public_key, p->public_key_bytes, DL_PUBLIC_OUTPUT);
    } else {
        dl_hash_seeded_key(&maker, hash);
        dl_start_message(hash, space->seed.head + DL_KEY_TR, p);
    }
}

static dl_status use_seed_and_wipe(uint8_t *public_key, dl_shake *hash, const uint8_t *seed,
                                   const dl_params *p, void *workspace)
{
    if (!dl_can_stream(p))
        return DL_BAD_PARAMETERS;
    use_seed(public_key, hash, seed, p, workspace);
    dl_wipe(workspace, DL_LOWMEM_SEED_BYTES + DL_LOWMEM_KEYGEN_BYTES);
    dl_wipe_deeper_stack();
    return DL_OK;
}

dl_status dl_lowmem_public_key(uint8_t *public_key, const uint8_t seed[32], const dl_params *params,
                               void *workspace)
{
    return use_seed_and_wipe(public_key, NULL, seed, params, workspace);
}

dl_status dl_lowmem_start_with_seed(dl_lowmem_hash *hash, const uint8_t seed[32],
                                    const dl_params *params, void *workspace)
{
    return use_seed_and_wipe(NULL, (dl_shake *)hash, seed, params, workspace);
}
