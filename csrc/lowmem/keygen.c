/* Key generation (FIPS 204, Algorithm 6), one row of t at a time. */
#include "lowmem/arguments.h"
#include "lowmem/key.h"
#include "lowmem/message.h"
#include "scheme/encoding.h"

/* s1 and s2 go into the private key as they are drawn, and are read from there. */
DL_NOINLINE static void generate(const dl_lowmem_setup *setup, uint8_t *public_key,
                                 uint8_t *private_key, const uint8_t *seed)
{
    const dl_params *p = setup->set;
    dl_keygen_space *space = setup->workspace;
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
    dl_hash_public_key(private_key + DL_KEY_TR, shake, public_key, p);
}

/* Apart from the checks, so that their frame is gone by then. */
DL_NOINLINE static dl_status generate_and_wipe(const dl_lowmem_setup *setup, uint8_t *public_key,
                                               uint8_t *private_key, const uint8_t *seed)
{
    generate(setup, public_key, private_key, seed);
    dl_wipe(setup->workspace, DL_ML_DSA_KEYGEN_WORKSPACE_BYTES);
    dl_wipe_stack();
    return DL_OK;
}

dl_status dl_lowmem_keygen(const dl_lowmem_setup *setup, uint8_t *public_key,
                           size_t public_key_bytes, uint8_t *private_key, size_t private_key_bytes,
                           const uint8_t *seed, size_t seed_bytes)
{
    return dl_check_setup(setup)
            ?: dl_check_workspace(setup, DL_ML_DSA_KEYGEN_WORKSPACE_BYTES)
            ?: dl_check_buffer(setup, public_key, public_key_bytes, setup->set->public_key_bytes)
            ?: dl_check_buffer(setup, private_key, private_key_bytes, setup->set->private_key_bytes)
            ?: dl_check_buffer(setup, seed, seed_bytes, setup->set->seed_bytes)
            ?: generate_and_wipe(setup, public_key, private_key, seed);
}

/* Writes the public key, or if that is NULL, starts the hash. */
DL_NOINLINE static void use_seed(const dl_lowmem_setup *setup, uint8_t *public_key,
                                 dl_lowmem_hash *hash, const dl_input *input)
{
    const dl_params *p = setup->set;
    dl_seeded_key_space *space = setup->workspace;
    const dl_key_maker maker =
        dl_maker_from_seed(&space->seed, p, &space->poly, &space->shake, NULL);
    dl_expand_seed(space->seed.head, space->seed.rho_prime, setup->seed, p, &space->shake);
    if (public_key) {
        memcpy(public_key, space->seed.head + DL_KEY_RHO, 32);
        for (unsigned row = 0; row < p->k; row++)
            dl_make_key_row(public_key + dl_t1_at(p, row), NULL, row, &maker);
        DL_DECLASSIFY(public_key, p->public_key_bytes, DL_PUBLIC_OUTPUT);
    } else {
        dl_hash_seeded_key(&maker, &((dl_open_hash *)hash)->shake);
        dl_start_hash(hash, space->seed.head + DL_KEY_TR, input, p);
    }
}

static dl_status use_seed_and_wipe(const dl_lowmem_setup *setup, uint8_t *public_key,
                                   dl_lowmem_hash *hash, const dl_input *input)
{
    const dl_status fault =
        dl_require(setup->seed) ?: dl_check_workspace(setup, DL_ML_DSA_PUBLIC_KEY_WORKSPACE_BYTES);
    if (fault)
        return fault;
    use_seed(setup, public_key, hash, input);
    dl_wipe(setup->workspace, DL_ML_DSA_PUBLIC_KEY_WORKSPACE_BYTES);
    dl_wipe_deeper_stack();
    return DL_OK;
}

dl_status dl_lowmem_public_key(const dl_lowmem_setup *setup, uint8_t *public_key,
                               size_t public_key_bytes)
{
    return dl_check_setup(setup)
               ?: dl_check_buffer(setup, public_key, public_key_bytes, setup->set->public_key_bytes)
               ?: use_seed_and_wipe(setup, public_key, NULL, NULL);
}

dl_status dl_lowmem_start_from_seed(const dl_lowmem_setup *setup, dl_lowmem_hash *hash,
                                    const uint8_t *context, size_t context_bytes)
{
    const dl_input input = {DL_FORM_PURE, .context = context, .context_bytes = context_bytes};
    return dl_check_start(setup, hash, &input)
               ?: dl_check_buffer(setup, hash, sizeof *hash, sizeof *hash)
               ?: use_seed_and_wipe(setup, NULL, hash, &input);
}
