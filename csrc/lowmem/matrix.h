/* Products with A, whose entries come from the sponge or from a stored matrix. */
#ifndef DL_LOWMEM_MATRIX_H
#define DL_LOWMEM_MATRIX_H

#include "lowmem/shake.h"

/* What dl_lowmem_expand_matrix writes: the first entries of A, row by row, as the candidates that
 * were accepted. A spare word follows, for the kernel that reads ahead. */
typedef struct {
    uint8_t rho[32];
    uint8_t columns, count, zeros[2];
    uint8_t entries[][3 * DL_N];
} dl_stored_matrix;

/* `stored` may be NULL. */
typedef struct {
    const uint8_t *rho;
    const dl_stored_matrix *stored;
} dl_matrix;

/* Whether what is stored, if anything, belongs to this key. */
int dl_matrix_matches(const dl_matrix *a, const dl_params *p);

/* w += 2^-32 A[row][column] o v_hat, where the entry of A goes straight into the sum. `entry` is
 * 256 row + column. Column 0 starts the sum. In: |v_hat| < 10 q. */
void dl_add_matrix_term(dl_row *w, dl_shake *shake, const dl_matrix *a, unsigned entry,
                        const dl_poly *v_hat);
/* The finished sum, out of the NTT domain. Out: |.| < 0.751 q. */
void dl_finish_row(dl_poly *out, const dl_row *w);

enum { DL_ENTRY_PERMUTATIONS = 5 }; /* but for a chance below 2^-130 */

#endif
