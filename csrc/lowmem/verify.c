/* Verification (FIPS 204, Algorithm 8), one row of w at a time. */
#include "lowmem/verify.h"

#include "kernels/ref/field.h"
#include "lowmem/arguments.h"
#include "lowmem/message.h"
#include "scheme/encoding.h"

static int exceeds(const dl_poly *z, int32_t bound)
{
    int32_t any = 0;
    for (unsigned j = 0; j < DL_N; j++)
        any |= dl_reaches(z->c[j], bound);
    return any;
}

/* Into the row of 24 bits, which has gone to `poly` by then. */
DL_NOINLINE static void tabulate_t1(const dl_lowmem_setup *setup, unsigned row)
{
    const dl_params *p = setup->set;
    dl_verify_space *space = setup->workspace;
    const dl_packed t1 = {setup->public_key + dl_t1_at(p, row), p->t1_bits, 0};
    dl_tabulate_shifts((dl_shift_table *)&space->w, &t1);
}

/* |2^d c t1| <= 60 * 2^23, which dl_reduce can take. */
DL_NOINLINE static void subtract_ct1(const dl_params *p, dl_verify_space *space)
{
    const dl_shift_table *table = (const dl_shift_table *)&space->w;
    for (unsigned first = 0; first < DL_N; first += 8) {
        int32_t ct1[8];
        DL_SUM_SHIFTS(ct1, table, &space->c, p->tau, first);
        for (unsigned j = 0; j < 8; j++)
            space->poly.c[first + j] -= ct1[j] * (1 << p->d);
    }
}

/* From the row in `poly` and its hints. It is left there, packed. */
DL_NOINLINE static void recover_w1(const uint8_t *hints, unsigned row, const dl_params *p,
                                   dl_verify_space *space)
{
    uint8_t map[32], *packed = (uint8_t *)&space->poly;
    int32_t *w = space->poly.c;
    dl_decode_hint_row(map, hints, row, p);
    for (unsigned j = 0; j < DL_N; j++)
        w[j] = dl_use_hint(dl_positive(dl_reduce(w[j])), map[j / 8] >> j % 8 & 1, p);
    DL_PACK(packed, &space->poly, p->w1_bits);
}

DL_NOINLINE static dl_status verify_rows(const dl_lowmem_setup *setup, const uint8_t *signature,
                                         const uint8_t *stored)
{
    const dl_params *p = setup->set;
    const dl_matrix matrix = {setup->public_key, (const dl_stored_matrix *)stored};
    dl_verify_space *space = setup->workspace;
    dl_poly *poly = &space->poly;
    const uint8_t *c_tilde = signature + dl_challenge_at(p), *hints = signature + dl_hints_at(p);
    if (!dl_hints_well_formed(hints, p))
        return DL_BAD_HINT;
    dl_sample_sparse(&space->c, &space->shake, c_tilde, p, poly);

    for (unsigned row = 0; row < p->k; row++) {
        for (unsigned j = 0; j < p->l; j++) {
            DL_UNPACK(poly, signature + dl_z_at(p, j), p->z_bits, p->mask_top);
            if (row == 0 && exceeds(poly, p->gamma1 - p->beta))
                return DL_BAD_NORM;
            DL_NTT(poly);
            dl_add_matrix_term(&space->w, &space->shake, &matrix, 256 * row + j, poly);
        }
        dl_finish_row(poly, &space->w);
        tabulate_t1(setup, row);
        subtract_ct1(p, space);
        recover_w1(hints, row, p, space);
        dl_shake_absorb(&space->hash, (uint8_t *)poly, 32 * p->w1_bits);
    }

    uint8_t *expected = (uint8_t *)poly;
    dl_shake_finish(&space->hash);
    dl_shake_squeeze(&space->hash, expected, p->c_tilde_bytes);
    return dl_differs(expected, c_tilde, p->c_tilde_bytes) ? DL_BAD_CHALLENGE : DL_OK;
}

static dl_status start(const dl_lowmem_setup *setup, const uint8_t *mu, const uint8_t *stored)
{
    dl_verify_space *space = setup->workspace;
    dl_shake_start(&space->hash, DL_RATE_256);
    dl_shake_absorb(&space->hash, mu, setup->set->mu_bytes);
    const bool intact = dl_matrix_is_intact((const dl_stored_matrix *)stored, setup->public_key,
                                            &space->poly, &space->shake);
    return intact ? DL_OK : DL_BAD_MATRIX;
}

DL_NOINLINE dl_status dl_verify_prepared(const dl_lowmem_setup *setup, const uint8_t *signature,
                                         const uint8_t *mu, const uint8_t *stored)
{
    return start(setup, mu, stored) ?: verify_rows(setup, signature, stored);
}

/* ---- The calls ---- */

/* Checks the arguments, and leaves mu at the start of the workspace. */
DL_NOINLINE static dl_status prepare_mu(const dl_lowmem_setup *setup, const uint8_t *signature,
                                        size_t signature_bytes, const dl_input *input)
{
    const dl_status fault =
        dl_check_setup(setup)
            ?: dl_require(setup->public_key)
            ?: dl_check_workspace(setup, DL_ML_DSA_VERIFY_WORKSPACE_BYTES)
            ?: dl_check_matrix_header(setup)
            ?: dl_check_buffer(setup, signature, signature_bytes, setup->set->signature_bytes)
            ?: dl_check_input(setup, input);
    if (fault)
        return fault;
    dl_verify_space *space = setup->workspace;
    uint8_t *digest = (uint8_t *)&space->poly;
    if (input->form != DL_FORM_MU)
        dl_hash_public_key(digest, &space->shake, setup->public_key, setup->set);
    dl_hash_input(digest, &space->shake, digest, input, setup->set);
    return DL_OK;
}

/* The input is passed by value, so that it is dead before the tail call. */
DL_INLINE dl_status prepare(const dl_lowmem_setup *setup, const uint8_t *signature,
                            size_t signature_bytes, dl_input input)
{
    return prepare_mu(setup, signature, signature_bytes, &input);
}

DL_INLINE dl_status verify(const dl_lowmem_setup *setup, const uint8_t *signature,
                           size_t signature_bytes, dl_input input)
{
#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1 /* no tail calls: spare a frame */
    return prepare(setup, signature, signature_bytes, input)
               ?: start(setup, setup->workspace, setup->matrix) ?: verify_rows(setup, signature, setup->matrix);
#else
    return prepare(setup, signature, signature_bytes, input)
               ?: dl_verify_prepared(setup, signature, setup->workspace, setup->matrix);
#endif
}

dl_status dl_lowmem_verify(const dl_lowmem_setup *setup, const uint8_t *signature,
                           size_t signature_bytes, const uint8_t *message, size_t message_bytes,
                           const uint8_t *context, size_t context_bytes)
{
    const dl_input input = {DL_FORM_PURE, 0, message, message_bytes, context, context_bytes};
    return verify(setup, signature, signature_bytes, input);
}

dl_status dl_lowmem_verify_prehashed(const dl_lowmem_setup *setup, const uint8_t *signature,
                                     size_t signature_bytes, dl_prehash prehash,
                                     const uint8_t *digest, size_t digest_bytes,
                                     const uint8_t *context, size_t context_bytes)
{
    const dl_input input = {DL_FORM_PREHASHED, prehash, digest,
                            digest_bytes,      context, context_bytes};
    return verify(setup, signature, signature_bytes, input);
}

dl_status dl_lowmem_verify_internal(const dl_lowmem_setup *setup, const uint8_t *signature,
                                    size_t signature_bytes, const uint8_t *formatted,
                                    size_t formatted_bytes)
{
    const dl_input input = dl_bare_input(DL_FORM_INTERNAL, formatted, formatted_bytes);
    return verify(setup, signature, signature_bytes, input);
}

dl_status dl_lowmem_verify_mu(const dl_lowmem_setup *setup, const uint8_t *signature,
                              size_t signature_bytes, const uint8_t *mu, size_t mu_bytes)
{
    const dl_input input = dl_bare_input(DL_FORM_MU, mu, mu_bytes);
    return verify(setup, signature, signature_bytes, input);
}

dl_status dl_lowmem_verify_message(const dl_lowmem_setup *setup, const uint8_t *signature,
                                   size_t signature_bytes, const dl_message *message)
{
    return dl_require(message) ?: verify(setup, signature, signature_bytes, dl_input_of(message));
}
