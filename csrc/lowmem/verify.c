/* Verification (FIPS 204, Algorithm 8), one row of w at a time. */
#include "kernels/ref/field.h"
#include "lowmem/workspaces.h"
#include "scheme/encoding.h"

/* Opens the hash with mu. Until the first row, `poly` is free to hold tr and mu. */
static void hash_message(const uint8_t *public_key, const dl_message *message, const dl_params *p,
                         dl_verify_space *space)
{
    uint8_t *digest = (uint8_t *)&space->poly;
    if (!message->is_mu)
        dl_stream_digest(digest, p->tr_bytes, &space->shake, public_key, p->public_key_bytes);
    dl_stream_message(digest, &space->shake, digest, message, p);
    dl_shake_start(&space->hash, DL_RATE_256);
    dl_shake_absorb(&space->hash, digest, p->mu_bytes);
}

static int exceeds(const dl_poly *z, int32_t bound)
{
    int32_t any = 0;
    for (unsigned j = 0; j < DL_N; j++)
        any |= dl_reaches(z->c[j], bound);
    return any;
}

/* Hashes the w1 that the hints recover from the row in `poly`. */
DL_NOINLINE static void hash_row(const uint8_t *hints, unsigned row, const dl_params *p,
                                 dl_verify_space *space)
{
    uint8_t map[32], *packed = (uint8_t *)&space->poly;
    int32_t *w = space->poly.c;
    dl_decode_hint_row(map, hints, row, p);
    for (unsigned j = 0; j < DL_N; j++)
        w[j] = dl_use_hint(dl_positive(dl_reduce(w[j])), map[j / 8] >> j % 8 & 1, p);
    DL_PACK(packed, &space->poly, p->w1_bits);
    dl_shake_absorb(&space->hash, packed, 32 * p->w1_bits);
}

DL_INLINE dl_status verify(const uint8_t *public_key, const uint8_t *signature,
                           const dl_message *message, const dl_params *p, const uint8_t *stored,
                           dl_verify_space *space)
{
    const dl_matrix matrix = {public_key, (const dl_stored_matrix *)stored};
    dl_poly *poly = &space->poly;
    if (!dl_can_stream(p))
        return DL_BAD_PARAMETERS;
    if (!dl_matrix_matches(&matrix, p))
        return DL_BAD_KEY;
    const uint8_t *c_tilde = signature + dl_challenge_at(p), *hints = signature + dl_hints_at(p);
    if (!dl_hints_well_formed(hints, p))
        return DL_BAD_HINT;
    hash_message(public_key, message, p, space);
    dl_sample_sparse(&space->c, &space->shake, c_tilde, p);

    for (unsigned row = 0; row < p->k; row++) {
        for (unsigned j = 0; j < p->l; j++) {
            DL_UNPACK(poly, signature + dl_z_at(p, j), p->z_bits, p->mask_top);
            if (row == 0 && exceeds(poly, p->gamma1 - p->beta))
                return DL_BAD_NORM;
            DL_NTT(poly);
            dl_add_matrix_term(&space->w, &space->shake, &matrix, 256 * row + j, poly);
        }
        dl_finish_row(poly, &space->w);
        /* |2^d c t1| <= 60 * 2^23, which dl_reduce can take. */
        const dl_packed t1 = {public_key + dl_t1_at(p, row), p->t1_bits, 0};
        dl_add_sparse_product(poly, &space->c, p->tau, &t1, -(INT32_C(1) << p->d));
        hash_row(hints, row, p, space);
    }

    uint8_t *expected = (uint8_t *)poly;
    dl_shake_finish(&space->hash);
    dl_shake_squeeze(&space->hash, expected, p->c_tilde_bytes);
    return dl_differs(expected, c_tilde, p->c_tilde_bytes) ? DL_BAD_CHALLENGE : DL_OK;
}

dl_status dl_lowmem_verify_with(const uint8_t *public_key, const uint8_t *signature,
                                const dl_message *message, const dl_params *params,
                                const uint8_t *matrix, void *workspace)
{
    return verify(public_key, signature, message, params, matrix, workspace);
}

dl_status dl_lowmem_verify(const uint8_t *public_key, const uint8_t *signature,
                           const dl_message *message, const dl_params *params, void *workspace)
{
    return verify(public_key, signature, message, params, NULL, workspace);
}
