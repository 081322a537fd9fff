/* The kernels with the meaning that FIPS 204 gives them, on arrays of any integers: what dl.kernels
 * calls. A polynomial is checked or reduced on its way into the cache, so memory is read once. */
#ifndef DL_HOST_PRIMITIVES_H
#define DL_HOST_PRIMITIVES_H

#include "dilithium_lab.h"

/* Output n of a call reads polynomial at[n], or n if `at` is NULL. */
typedef struct {
    const void *data; /* int64_t if `wide`, and else int32_t */
    int wide;
    const int64_t *at;
} dl_polys;

/* A function that returns an int gives 0 if a value was outside its range. */

/* Copies `size` integers, from `low` to `high`. */
int dl_narrow(size_t size, int32_t *out, const dl_polys *a, int32_t low, int32_t high);

/* Out: in [0, q). In: |a| <= most once it is centred, which `first` may need. */
int dl_each_ntt(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *a, int first,
                int32_t most);
/* Out: centred. */
void dl_each_inverse_ntt(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *a);
/* Each output sums `terms` consecutive products, at most DL_MOST_TERMS. Out: in [0, q). */
void dl_each_dot(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *a,
                 const dl_polys *b, unsigned terms);
/* On `size` integers with |z| <= most. */
int dl_each_reduce(const dl_kernels *k, size_t size, int32_t *out, const dl_polys *z, int tailored,
                   int64_t most);

/* The most coefficients other than 0 in any of the polynomials. */
unsigned dl_largest_weight(size_t count, const int32_t *c);
/* `method` is a DL_PRODUCT_. c is of int32_t, and has been checked: at most `tau` of its
 * coefficients are 1 or -1. The `factors` polynomials of a have |a| <= bound. */
dl_status dl_each_multiply(const dl_kernels *k, size_t count, int32_t *out, const dl_polys *c,
                           const dl_polys *a, size_t factors, unsigned method, int tailored,
                           unsigned tau, int32_t bound);

/* Decompose under `p`, or if that is NULL, Power2Round by `d`. */
void dl_each_split(const dl_kernels *k, size_t count, int32_t *r1, int32_t *r0, const dl_polys *r,
                   const dl_params *p, unsigned d);
void dl_each_make_hint(const dl_kernels *k, size_t count, int32_t *h, const dl_polys *z,
                       const dl_polys *r, const dl_params *p);
int dl_each_use_hint(const dl_kernels *k, size_t count, int32_t *r1, const dl_polys *h,
                     const dl_polys *r, const dl_params *p);
void dl_each_exceeds(const dl_kernels *k, size_t count, uint8_t *verdicts, const dl_polys *a,
                     int32_t bound);
int dl_each_pack(const dl_kernels *k, size_t count, uint8_t *out, const dl_polys *a, unsigned bits,
                 int32_t top);

/* For each seed: A by rows; s1 then s2; l polynomials of y from the nonce `kappa`; or c. */
typedef enum { DL_EXPAND_A, DL_EXPAND_S, DL_EXPAND_MASK, DL_EXPAND_C } dl_expansion;
void dl_each_expand(const dl_kernels *k, size_t count, int32_t *out, const uint8_t *seeds,
                    size_t seed_bytes, const dl_params *p, dl_expansion what, unsigned kappa);

/* Fills a dl_challenge from a polynomial with at most DL_MAX_TAU coefficients that are 1 or -1. */
void dl_sparse_form(void *challenge, const int32_t *dense);
/* One polynomial, from |a| <= q to -(q - 1)/2 ... (q - 1)/2. `out` may be `a`. */
void dl_centre(int32_t *out, const int32_t *a);
/* One polynomial of 0 and 1, from 32 bytes. */
void dl_spread_bits(int32_t *out, const uint8_t *bits);

#endif
