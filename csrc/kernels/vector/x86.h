/* The kernels that AVX2 and AVX-512 share, and the entries of those that entries.h does not list.
 * The second group rests on x86's 16-bit multiply-add. Each needs some of those before it. */
#include "kernels/unfused.h"

#include "kernels/vector/arithmetic.h"
#include "kernels/vector/pack.h"
#include "kernels/vector/rounding.h"
#include "kernels/vector/sample.h"
#include "kernels/vector/sparse.h"

#include "kernels/vector/ntt.h"

#include "kernels/vector/commit.h"
#include "kernels/vector/hints.h"
#include "kernels/vector/ntt16.h"
#include "kernels/vector/public_row.h"

#define X86_ENTRIES                                                                                \
    .secret_table_bytes = sizeof(dl_poly16), .public_row = public_row,                             \
    .rows_ahead = DL_MAX_ROWS_AHEAD, .prepare_row = prepare_row, .commit = commit,                 \
    .product_hints = product_hints
