/* Products with A, whose entries come from the sponge or from a stored matrix. */
#ifndef DL_LOWMEM_MATRIX_H
#define DL_LOWMEM_MATRIX_H

#include "lowmem/shake.h"

/* What dl_lowmem_expand_matrix writes: the first entries of A, row by row, as the candidates that
 * were accepted. The low four bytes of the checksum follow, and the kernel that reads ahead may
 * touch them. Devices store this, so the layout stays. They also hold matrices with zeros in place
 * of a checksum. */
typedef struct {
    uint8_t rho[32];
    uint8_t columns, count, checksum_high[2];
    uint8_t entries[][3 * DL_N];
} dl_stored_matrix;

/* Completes a matrix of which all else has been written. */
void dl_write_checksum(dl_stored_matrix *stored);

/* `stored` may be NULL. */
typedef struct {
    const uint8_t *rho;
    const dl_stored_matrix *stored;
} dl_matrix;

/* stored_matrix.c has these three, and each passes if nothing is stored. The first is a check as in
 * arguments.h, after which the entries can be read safely. */
dl_status dl_check_matrix_header(const dl_lowmem_setup *setup);
/* Whether it has the key's rho, and the right checksum if it has one. */
bool dl_matrix_looks_right(const dl_stored_matrix *stored, const uint8_t *rho);
/* The same, and without a checksum, whether its entries are those of rho. */
bool dl_matrix_is_intact(const dl_stored_matrix *stored, const uint8_t *rho, dl_poly *scratch,
                         dl_shake *shake);

/* w += 2^-32 A[row][column] o v_hat, where the entry of A goes straight into the sum. `entry` is
 * 256 row + column. Column 0 starts the sum. In: |v_hat| < 10 q. */
void dl_add_matrix_term(dl_row *w, dl_shake *shake, const dl_matrix *a, unsigned entry,
                        const dl_poly *v_hat);
/* The finished sum, out of the NTT domain. Out: |.| < 0.751 q. */
void dl_finish_row(dl_poly *out, const dl_row *w);

enum { DL_ENTRY_PERMUTATIONS = 5 }; /* but for a chance below 2^-130 */

#endif
