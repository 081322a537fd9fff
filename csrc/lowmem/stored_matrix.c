/* Making a stored matrix, and noticing damage to it. */
#include "lowmem/arguments.h"
#include "lowmem/key.h"
#include "scheme/encoding.h"

_Static_assert(sizeof(dl_stored_matrix) + 4 == DL_LOWMEM_MATRIX_BYTES(0), "the header's size");

/* ---- The checksum ----
 *
 * It is the data as one little-endian number, times a constant, modulo the safe prime
 * m = 2^32 FACTOR - 1. So it changes with any two flipped bits, and with any damage within 47
 * adjacent bits. Other damage passes with a chance of about 2^-48. Since FACTOR = 2^-32 modulo m,
 * a word takes one multiplication and no reduction, and `high` stays below 2^16. */

enum { FACTOR = 65274, WORDS_AT_ONCE = 8 };

DL_NOINLINE static uint64_t add_to_checksum(uint64_t sum, const uint8_t *in, size_t bytes)
{
    uint32_t low = (uint32_t)sum, high = (uint32_t)(sum >> 32);
    for (const uint8_t *const end = in + bytes; in != end; in += 4 * WORDS_AT_ONCE) {
#ifdef DL_ARMV7EM
        uint32_t words[WORDS_AT_ONCE];
        DL_ALWAYS_UNROLL(8)
        for (unsigned n = 0; n < WORDS_AT_ONCE; n++)
            words[n] = dl_load32(in + 4 * n);
        __asm__("" ::: "memory"); /* loads are quicker if they stay together */
        DL_ALWAYS_UNROLL(8)
        for (unsigned n = 0; n < WORDS_AT_ONCE; low = words[n++])
            __asm__("umaal %0, %1, %2, %3" : "+r"(words[n]), "+r"(high) : "r"(low), "r"(FACTOR));
#else
        for (unsigned n = 0; n < WORDS_AT_ONCE; n++) {
            const uint64_t next = (uint64_t)low * FACTOR + high + dl_load32(in + 4 * n);
            low = (uint32_t)next, high = (uint32_t)(next >> 32);
        }
#endif
    }
    return (uint64_t)high << 32 | low;
}

static uint64_t checksum_of(const dl_stored_matrix *stored)
{
    const uint64_t sum = add_to_checksum(stored->count, stored->rho, sizeof stored->rho);
    return add_to_checksum(sum, (const uint8_t *)stored->entries,
                           stored->count * sizeof *stored->entries);
}

void dl_write_checksum(dl_stored_matrix *stored)
{
    uint8_t checksum[8];
    dl_store64(checksum, checksum_of(stored));
    memcpy(stored->entries[stored->count], checksum, 4);
    memcpy(stored->checksum_high, checksum + 4, 2);
}

/* 0 if there is none. */
static uint64_t checksum_in(const dl_stored_matrix *stored)
{
    const uint32_t high = stored->checksum_high[0] | (uint32_t)stored->checksum_high[1] << 8;
    return (uint64_t)high << 32 | dl_load32(stored->entries[stored->count]);
}

/* ---- The entries ---- */

/* Squeezes as many candidates as are missing, and closes the gaps that the refused ones leave.
 * With a frame of its own, checking a matrix would be the deepest part of verification. */
DL_INLINE void make_entry(uint8_t *out, const dl_stored_matrix *stored, unsigned row,
                          unsigned column, dl_shake *shake)
{
    dl_shake_stream(shake, DL_RATE_128, stored->rho, sizeof stored->rho, 256 * row + column);
    for (const uint8_t *const end = out + sizeof *stored->entries; out != end;) {
        dl_shake_squeeze(shake, out, (size_t)(end - out));
        DL_DECLASSIFY(out, (size_t)(end - out), DL_PUBLIC_RHO);
        for (const uint8_t *in = out; in != end; in += 3) {
            const int32_t a = dl_candidate_at(in);
            for (unsigned shift = 0; a < DL_Q && shift < 24; shift += 8)
                *out++ = (uint8_t)(a >> shift);
        }
    }
}

/* Signing's counts leave this out. */
static bool entries_follow_from_rho(const dl_stored_matrix *stored, dl_poly *scratch,
                                    dl_shake *shake)
{
    const uint32_t counted = shake->permutations;
    for (unsigned n = 0; n < stored->count; n++) {
        make_entry((uint8_t *)scratch, stored, n / stored->columns, n % stored->columns, shake);
        if (dl_differs((uint8_t *)scratch, stored->entries[n], sizeof *stored->entries))
            return false;
    }
    shake->permutations = counted;
    return true;
}

/* ---- For signing and verification ---- */

dl_status dl_check_matrix_header(const dl_lowmem_setup *setup)
{
    const dl_stored_matrix *stored = (const dl_stored_matrix *)setup->matrix;
    const size_t bytes = setup->matrix_bytes;
    const dl_status fault = dl_check_buffer(setup, stored, bytes, bytes);
    if (fault || !stored)
        return fault;
    if (bytes < DL_LOWMEM_MATRIX_BYTES(0))
        return DL_BAD_LENGTH;
    if (stored->columns != setup->set->l || stored->count > setup->set->k * setup->set->l)
        return DL_BAD_MATRIX;
    return bytes < DL_LOWMEM_MATRIX_BYTES(stored->count) ? DL_BAD_LENGTH : DL_OK;
}

bool dl_matrix_looks_right(const dl_stored_matrix *stored, const uint8_t *rho)
{
    return !stored || (!dl_differs(stored->rho, rho, sizeof stored->rho) &&
                       (!checksum_in(stored) || checksum_in(stored) == checksum_of(stored)));
}

bool dl_matrix_is_intact(const dl_stored_matrix *stored, const uint8_t *rho, dl_poly *scratch,
                         dl_shake *shake)
{
    return dl_matrix_looks_right(stored, rho) &&
           (!stored || checksum_in(stored) || entries_follow_from_rho(stored, scratch, shake));
}

/* ---- The calls ---- */

static dl_status check_any_key(const dl_lowmem_setup *setup)
{
    return dl_check_setup(setup)
               ?: dl_require(setup->public_key || setup->private_key || setup->seed)
               ?: dl_check_workspace(setup, DL_ML_DSA_KEYGEN_WORKSPACE_BYTES);
}

/* A seed's rho is left at the start of the workspace, and the rest of its key is wiped. */
DL_NOINLINE static const uint8_t *find_rho(const dl_lowmem_setup *setup)
{
    if (setup->public_key || setup->private_key)
        return setup->public_key ?: setup->private_key + DL_KEY_RHO;
    dl_keygen_space *space = setup->workspace;
    uint8_t *head = (uint8_t *)&space->t;
    dl_expand_seed(head, space->rho_prime, setup->seed, setup->set, &space->shake);
    DL_DECLASSIFY(head + DL_KEY_RHO, 32, DL_PUBLIC_RHO);
    memcpy(space, head + DL_KEY_RHO, 32);
    dl_wipe((uint8_t *)space + 32, sizeof *space - 32);
    dl_wipe_stack();
    return (uint8_t *)space;
}

dl_status dl_lowmem_expand_matrix(const dl_lowmem_setup *setup, uint8_t *matrix,
                                  size_t matrix_bytes)
{
    const dl_status fault =
        check_any_key(setup) ?: dl_check_buffer(setup, matrix, matrix_bytes, matrix_bytes);
    if (fault || matrix_bytes < DL_LOWMEM_MATRIX_BYTES(0))
        return fault ?: DL_NO_MEMORY;

    const dl_params *p = setup->set;
    dl_keygen_space *space = setup->workspace;
    dl_stored_matrix *stored = (dl_stored_matrix *)matrix;
    const size_t fitting = (matrix_bytes - DL_LOWMEM_MATRIX_BYTES(0)) / sizeof *stored->entries;
    memcpy(stored->rho, find_rho(setup), sizeof stored->rho);
    DL_DECLASSIFY(stored->rho, sizeof stored->rho, DL_PUBLIC_RHO);
    stored->columns = (uint8_t)p->l, stored->count = (uint8_t)DL_MIN(fitting, p->k * p->l);
    for (unsigned n = 0; n < stored->count; n++)
        make_entry(stored->entries[n], stored, n / p->l, n % p->l, &space->shake);
    dl_write_checksum(stored);
    return DL_OK;
}

dl_status dl_lowmem_check_matrix(const dl_lowmem_setup *setup)
{
    const dl_status fault =
        check_any_key(setup) ?: dl_require(setup->matrix) ?: dl_check_matrix_header(setup);
    if (fault)
        return fault;
    dl_keygen_space *space = setup->workspace;
    const dl_stored_matrix *stored = (const dl_stored_matrix *)setup->matrix;
    const bool right = dl_matrix_looks_right(stored, find_rho(setup)) &&
                       entries_follow_from_rho(stored, &space->poly, &space->shake);
    return right ? DL_OK : DL_BAD_MATRIX;
}
