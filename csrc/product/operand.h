/* Products of the challenge with short polynomials, by each method that a strategy can name. */
#ifndef DL_OPERAND_H
#define DL_OPERAND_H

#include "kernels/kernels.h"

enum { DL_PACKED_BITS = 23, DL_PACKED_BYTES = 32 * DL_PACKED_BITS };

/* What DL_PRODUCT_AUTO becomes on a back end with ntt16. Elsewhere it adds in 8-bit lanes. */
enum { DL_PRODUCT_NTT16 = DL_PRODUCT_AUTO + 1 };

/* A vector of polynomials with |a| <= bound, held in the form that its method multiplies by. */
typedef struct {
    unsigned method; /* a DL_PRODUCT_ */
    int32_t bound;
    int packed, tailored;   /* for the NTT */
    unsigned lane_bits;     /* for PSPM */
    unsigned per_table;     /* polynomials that share a table: 1, except in PSPM */
    unsigned product_bound; /* of c a, for the small NTT and Kronecker substitution */
    size_t table_bytes;
    uint8_t *tables;
} dl_operand;

/* What the products with one challenge share. */
typedef struct {
    _Alignas(DL_ALIGNMENT) union {
        dl_poly c_hat, words32;
        dl_poly16 c_hat16[2];
        uint64_t words64[DL_N];
    } held;
    const void *holds; /* what `held` is of: the challenge, a PSPM table, a method, or NULL */
    const dl_challenge *c;
    const dl_kernels *kernels;
    dl_counts *counts;
} dl_multiplier;

/* The method for s1 and s2. Without kernels, the one that takes the most memory. */
static inline unsigned dl_method_for_s(unsigned product, const dl_kernels *kernels)
{
    return product == DL_PRODUCT_AUTO && kernels && kernels->ntt16 ? DL_PRODUCT_NTT16 : product;
}

/* The method for t0 and t1, which are too large for some of those for s1 and s2. */
unsigned dl_method_for_t(unsigned product);

void dl_operand_init(dl_operand *operand, unsigned method, const dl_strategy *strategy,
                     const dl_params *p, int32_t bound);
/* Takes the memory for `count` polynomials, and returns the size of their tables. */
size_t dl_operand_place(dl_operand *operand, dl_arena *arena, unsigned count);
/* Stores polynomial `index`, and may overwrite `a`. Call it in rising order of index. */
void dl_operand_set(dl_operand *operand, unsigned index, dl_poly *a, const dl_kernels *kernels);

static inline void dl_multiplier_start(dl_multiplier *m, const dl_challenge *c,
                                       const dl_kernels *kernels, dl_counts *counts)
{
    m->holds = NULL;
    m->c = c;
    m->kernels = kernels;
    m->counts = counts;
}

/* out = c * polynomial `index`, exactly. */
void dl_multiply(dl_poly *out, dl_multiplier *m, const dl_operand *operand, unsigned index);

/* For DL_PRODUCT_NTT: the transform of c, to multiply the operand's tables by. */
const dl_poly *dl_challenge_hat(dl_multiplier *m, const dl_operand *operand);

/* For DL_PRODUCT_NTT16: out = base + that product, and whether some |out[j]| >= bound. */
int dl_add_product_exceeds(dl_poly *out, const dl_poly *base, dl_multiplier *m,
                           const dl_operand *operand, unsigned index, int32_t bound);

/* The methods, one to a file. `lane` is the polynomial's place in its table. */
typedef struct {
    void (*shape)(dl_operand *operand, const dl_params *p); /* sets table_bytes and the like */
    void (*set)(void *table, unsigned lane, dl_poly *a, const dl_operand *operand,
                const dl_kernels *kernels);
    void (*multiply)(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand);
} dl_method;

extern const dl_method dl_method_ntt, dl_method_pspm, dl_method_schoolbook, dl_method_bytes;
extern const dl_method dl_method_small_ntt, dl_method_kronecker, dl_method_ntt16;

#endif
