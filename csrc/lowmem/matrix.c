#include "lowmem/matrix.h"

#include "lowmem/pieces.h"

_Static_assert(sizeof(dl_stored_matrix) + 4 == DL_LOWMEM_MATRIX_BYTES(0), "the header's size");

/* Uses one block of the stream, from coefficient j on, and returns the next j. A block holds 56
 * whole candidates, and three lanes hold eight. */
#ifdef DL_STATE_IS_BYTES
DL_INLINE unsigned add_block(dl_row *w, unsigned j, const dl_shake *shake, const dl_poly *v_hat)
{
    return DL_ADD_CANDIDATES(w, j, (const uint8_t *)shake->state, v_hat, DL_RATE_128 / 3);
}
#else
DL_NOINLINE static unsigned add_block(dl_row *w, unsigned j, const dl_shake *shake,
                                      const dl_poly *v_hat)
{
    uint8_t bytes[24]; /* the byte that the assembly reads past it is on the stack too */
    for (unsigned lane = 0; lane < DL_RATE_128 / 8 && j < DL_N; lane += 3) {
        dl_shake_read_lanes(bytes, shake, lane, 3);
        j = DL_ADD_CANDIDATES(w, j, bytes, v_hat, 8);
    }
    return j;
}
#endif

void dl_add_matrix_term(dl_row *w, dl_shake *shake, const dl_matrix *a, unsigned entry,
                        const dl_poly *v_hat)
{
    if (entry % 256 == 0)
        memset(w, 0, sizeof *w);
    if (a->stored) {
        const unsigned index = entry / 256 * a->stored->columns + entry % 256;
        if (index < a->stored->count) {
            shake->permutations += DL_ENTRY_PERMUTATIONS; /* the counts do not feel the storing */
            DL_ADD_CANDIDATES(w, 0, a->stored->entries[index], v_hat, DL_N);
            return;
        }
    }
    dl_shake_stream(shake, DL_RATE_128, a->rho, 32, entry);
    for (unsigned j = 0; j < DL_N; j = add_block(w, j, shake, v_hat))
        dl_shake_permute(shake);
}

void dl_finish_row(dl_poly *out, const dl_row *w)
{
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = dl_row_get(w, j);
    DL_INVERSE_NTT(out);
}

int dl_matrix_matches(const dl_matrix *a, const dl_params *p)
{
    return !a->stored || (a->stored->columns == p->l && !dl_differs(a->stored->rho, a->rho, 32));
}

/* Squeezes as many candidates as are missing, and closes the gaps that the refused ones leave. */
static void store_entry(uint8_t *out, dl_shake *shake)
{
    for (const uint8_t *const end = out + 3 * DL_N; out != end;) {
        dl_shake_squeeze(shake, out, (size_t)(end - out));
        DL_DECLASSIFY(out, (size_t)(end - out), DL_PUBLIC_RHO);
        for (const uint8_t *in = out; in != end; in += 3) {
            const int32_t a = dl_candidate_at(in);
            for (unsigned shift = 0; a < DL_Q && shift < 24; shift += 8)
                *out++ = (uint8_t)(a >> shift);
        }
    }
}

dl_status dl_lowmem_expand_matrix(uint8_t *matrix, size_t bytes, const uint8_t *key,
                                  const dl_params *p, void *workspace)
{
    if (!dl_can_stream(p))
        return DL_BAD_PARAMETERS;
    if (bytes < DL_LOWMEM_MATRIX_BYTES(0))
        return DL_NO_MEMORY;
    dl_stored_matrix *stored = (dl_stored_matrix *)matrix;
    const size_t fitting = (bytes - DL_LOWMEM_MATRIX_BYTES(0)) / sizeof *stored->entries;
    const unsigned count = (unsigned)DL_MIN(fitting, p->k * p->l);
    memcpy(stored->rho, key, sizeof stored->rho);
    stored->columns = (uint8_t)p->l, stored->count = (uint8_t)count;
    stored->zeros[0] = stored->zeros[1] = 0;
    for (unsigned index = 0; index < count; index++) {
        dl_shake_stream(workspace, DL_RATE_128, key, 32, index / p->l * 256 + index % p->l);
        store_entry(stored->entries[index], workspace);
    }
    memset(matrix + DL_LOWMEM_MATRIX_BYTES(count) - 4, 0, 4);
    return DL_OK;
}
