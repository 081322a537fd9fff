#include "lowmem/matrix.h"

#include "lowmem/pieces.h"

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
