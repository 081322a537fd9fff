/* Products of the challenge with short polynomials, by each method that a strategy can name. */
#ifndef DL_OPERAND_H
#define DL_OPERAND_H

#include "kernels/kernels.h"

enum { DL_PACKED_BITS = 23, DL_PACKED_BYTES = 32 * DL_PACKED_BITS };

/* A vector of polynomials with |a| <= bound, held in the form that its method multiplies by. */
typedef struct {
    const dl_kernels *kernels;
    unsigned method; /* a DL_PRODUCT_ */
    int32_t bound;
    int packed, tailored;   /* for the NTT */
    unsigned lane_bits;     /* for PSPM */
    unsigned per_table;     /* polynomials that share a table: 1, except in PSPM */
    unsigned product_bound; /* of c a, for the small NTT and Kronecker substitution */
    size_t table_bytes;
    uint8_t *tables;
} dl_operand;

/* What the products have taken so far, as dl_counts names it. */
typedef struct {
    uint32_t products, ntt, pointwise, inverse_ntt, table_passes;
} dl_product_work;

/* What the products with one challenge share. */
typedef struct {
    _Alignas(DL_ALIGNMENT) union {
        dl_poly c_hat, words32;
        dl_factor factor;
        uint64_t words64[DL_N];
    } held;
    const void *holds; /* what `held` is of: the challenge, a PSPM table, an operand, or NULL */
    const dl_challenge *c;
    dl_product_work work;
} dl_multiplier;

/* The method for t0 and t1, which are too large for some of those for s1 and s2. */
unsigned dl_method_for_t(unsigned product);

/* Without kernels, it has the size that it would on the back end that needs the most. */
void dl_operand_init(dl_operand *operand, unsigned method, const dl_strategy *strategy,
                     const dl_params *p, int32_t bound, const dl_kernels *kernels);
/* Takes the memory for `count` polynomials, and returns the size of their tables. */
size_t dl_operand_place(dl_operand *operand, dl_arena *arena, unsigned count);
/* Stores polynomial `index`, and may overwrite `a`. Call it in rising order of index. */
void dl_operand_set(dl_operand *operand, unsigned index, dl_poly *a);

/* The operand of both secrets holds s1, and from dl_s2_first on -s2, so that both checks add. s2
 * shares a PSPM table with s1 only if one table holds them all, as in Dilithium2. */
static inline unsigned dl_s2_first(const dl_operand *secrets, const dl_params *p)
{
    const unsigned per_table = secrets->per_table;
    return p->k + p->l <= per_table ? p->l : (p->l + per_table - 1) / per_table * per_table;
}

/* Stores both, from their place in a private key. */
void dl_operand_load_secrets(dl_operand *secrets, const uint8_t *packed, const dl_params *p);

static inline void dl_multiplier_start(dl_multiplier *m, const dl_challenge *c)
{
    m->holds = NULL;
    m->c = c;
    m->work = (dl_product_work){0};
}

/* out = c * polynomial `index`, exactly. */
void dl_multiply(dl_poly *out, dl_multiplier *m, const dl_operand *operand, unsigned index);

/* For DL_PRODUCT_NTT: the transform of c, to multiply the operand's tables by. */
const dl_poly *dl_challenge_hat(dl_multiplier *m, const dl_operand *operand);

/* For DL_PRODUCT_AUTO: out = base + that product, and whether some |out[j]| >= bound. */
int dl_add_product_exceeds(dl_poly *out, const dl_poly *base, dl_multiplier *m,
                           const dl_operand *operand, unsigned index, int32_t bound);

/* The methods, one to a file. `lane` is the polynomial's place in its table. */
typedef struct {
    void (*shape)(dl_operand *operand, const dl_params *p); /* sets table_bytes and the like */
    void (*set)(void *table, unsigned lane, dl_poly *a, const dl_operand *operand);
    void (*load_secrets)(dl_operand *secrets, const uint8_t *packed, const dl_params *p);
    void (*multiply)(dl_poly *out, dl_multiplier *m, const void *table, unsigned lane,
                     const dl_operand *operand);
} dl_method;

/* load_secrets by way of `set`. */
void dl_load_one_by_one(dl_operand *secrets, const uint8_t *packed, const dl_params *p);

extern const dl_method dl_method_ntt, dl_method_pspm, dl_method_schoolbook, dl_method_small_ntt,
    dl_method_kronecker, dl_method_back_end;

#endif
