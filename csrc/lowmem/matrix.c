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
DL_NOINLINE static unsigned add_from_lane(dl_row *w, unsigned j, const dl_shake *shake,
                                          const dl_poly *v_hat, unsigned lane)
{
    uint8_t bytes[24 + DL_64_BIT]; /* a byte past 24 is read, but on 32 bits only by assembly */
    for (; lane < DL_RATE_128 / 8 && j < DL_N; lane += 3) {
        dl_shake_read_lanes(bytes, shake, lane, 3);
        j = DL_ADD_CANDIDATES(w, j, bytes, v_hat, 8);
    }
    return j;
}

DL_INLINE unsigned add_block(dl_row *w, unsigned j, const dl_shake *shake, const dl_poly *v_hat)
{
    unsigned triples = 0;
#ifdef DL_STATE_IS_INTERLEAVED
    triples = DL_MIN(DL_RATE_128 / 24, (DL_N - j) / 8); /* those that cannot overfill the row */
    j = triples ? dl_armv7em_add_lanes(w, j, shake->state, v_hat, triples) : j;
#endif
    return triples < DL_RATE_128 / 24 ? add_from_lane(w, j, shake, v_hat, 3 * triples) : j;
}
#endif

void dl_add_matrix_term(dl_row *w, dl_shake *shake, const dl_matrix *a, unsigned entry,
                        const dl_poly *v_hat)
{
    if (entry % 256 == 0)
        DL_CLEAR(w, sizeof *w);
    if (a->stored) {
        const unsigned index = entry / 256 * a->stored->columns + entry % 256;
        if (index < a->stored->count) {
            shake->permutations += DL_ENTRY_PERMUTATIONS; /* the counts do not feel the storing */
            DL_ADD_ENTRY(w, a->stored->entries[index], v_hat);
            return;
        }
    }
    dl_shake_stream(shake, DL_RATE_128, a->rho, 32, entry);
    for (unsigned j = 0; j < DL_N; j = add_block(w, j, shake, v_hat))
        dl_shake_permute(shake);
}

void dl_finish_row(dl_poly *out, const dl_row *w)
{
    for (unsigned first = 0; first < DL_N; first += 8) {
        DL_HOT_UNROLL(8)
        for (unsigned j = 0; j < 8; j++)
            out->c[first + j] = dl_row_get(w, first + j);
    }
    DL_INVERSE_NTT(out);
}
