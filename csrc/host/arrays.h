/* Each entry of a kernel table as it is, on `count` polynomials that lie end to end. Nothing is
 * checked here: the ranges are those of kernels/kernels.h. */
#ifndef DL_ARRAYS_H
#define DL_ARRAYS_H

#include "dilithium_lab.h"

void dl_array_ntt(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a, int first);
void dl_array_inverse_ntt(const dl_kernels *k, size_t count, int32_t *a);
/* In these two, each output comes from `terms` consecutive polynomials, at most DL_MOST_TERMS. */
enum { DL_MOST_TERMS = DL_MAX_RANK + 1 };
void dl_array_dot(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a,
                  const int32_t *b, unsigned terms);
void dl_array_sum(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a,
                  unsigned terms);
/* prepare_row on `a`, in place, then commit. */
void dl_array_commit(const dl_kernels *k, int32_t *w0, uint8_t *w1, int32_t *a, int32_t *y,
                     int packed, const dl_params *p);
void dl_array_add(const dl_kernels *k, size_t count, int32_t *out, const int32_t *a,
                  const int32_t *b);
void dl_array_freeze(const dl_kernels *k, size_t count, int32_t *a);
void dl_array_reduce(const dl_kernels *k, size_t count, int32_t *out, const int64_t *z,
                     int tailored);

void dl_array_power2round(const dl_kernels *k, size_t count, int32_t *r1, int32_t *r0,
                          const int32_t *r, unsigned d);
void dl_array_public_row(const dl_kernels *k, size_t count, uint8_t *t1, uint8_t *t0,
                         const int32_t *products, const int32_t *s2, const dl_params *p);
void dl_array_decompose(const dl_kernels *k, size_t count, int32_t *r1, int32_t *r0,
                        const int32_t *r, const dl_params *p);
void dl_array_use_hint(const dl_kernels *k, size_t count, int32_t *r1, const int32_t *r,
                       const uint8_t *hints, const dl_params *p);
void dl_array_make_hint(const dl_kernels *k, size_t count, uint8_t *hints, int32_t *weights,
                        const int32_t *e, const int32_t *w1, const dl_params *p);
void dl_array_exceeds(const dl_kernels *k, size_t count, int32_t *verdicts, const int32_t *a,
                      int32_t bound);
void dl_array_add_until(const dl_kernels *k, size_t count, int32_t *stops, int32_t *out,
                        const int32_t *a, const int32_t *b, int32_t bound);

void dl_array_pack(const dl_kernels *k, size_t count, uint8_t *out, const int32_t *a, unsigned bits,
                   int32_t top);
void dl_array_unpack(const dl_kernels *k, size_t count, int32_t *a, const uint8_t *in,
                     unsigned bits, int32_t top);

/* Products with the challenge `c`, of whose 256 coefficients at most DL_MAX_TAU are 1 or -1.
 * `method` is a DL_PRODUCT_, p->tau at least the weight of c, and |a| <= bound. */
dl_status dl_array_multiply(const dl_kernels *k, size_t count, int32_t *out, const int32_t *c,
                            const int32_t *a, unsigned method, int tailored, const dl_params *p,
                            int32_t bound);

/* From `count` packed polynomials, by way of their tables. */
dl_status dl_array_add_secret_product(const dl_kernels *k, size_t count, int32_t *verdicts,
                                      int32_t *out, const int32_t *base, const int32_t *c,
                                      const uint8_t *fields, unsigned bits, int32_t top,
                                      unsigned negated, int32_t bound);
void dl_array_product_hints(const dl_kernels *k, size_t count, uint8_t *hints, int32_t *weights,
                            int32_t *verdicts, const int32_t *c_hat, const int32_t *t0_hat,
                            const int32_t *u, const uint8_t *w1, const dl_params *p);
/* Returns 0 if it needs more than the 136 bytes. */
int dl_array_sample_ball(const dl_kernels *k, int32_t *out, const uint8_t *block, unsigned tau);

/* States of 25 words. Returns 0 if the table lacks that form. */
typedef enum { DL_KECCAK_SINGLE, DL_KECCAK_LANES, DL_KECCAK_ROWS } dl_keccak_form;
int dl_array_keccak(const dl_kernels *k, size_t count, uint64_t *states, dl_keccak_form form);
unsigned dl_array_lanes(const dl_kernels *k);
/* Row i of `out` gets the first `words` words of lane i, and needs DL_ARRAY_SLACK bytes more. */
enum { DL_ARRAY_SLACK = 64 };
void dl_array_extract(const dl_kernels *k, uint8_t *out, size_t row_bytes, const uint64_t *lanes,
                      unsigned words);
/* Row i of `out` has room for the 56 candidates of lane i. */
unsigned dl_array_candidates(const dl_kernels *k, int32_t *out, const uint64_t *lanes,
                             unsigned chosen, unsigned last);
unsigned dl_array_drop_refused(const dl_kernels *k, int32_t *a);
/* Row i of `blocks` is the 136 bytes for lane i. */
void dl_array_absorb(const dl_kernels *k, uint64_t *lanes, const uint8_t *blocks, unsigned fed,
                     unsigned blank, unsigned padded);
/* keccak_lanes itself, on words that are already interleaved. */
void dl_array_permute(const dl_kernels *k, uint64_t *lanes, unsigned busy);
void dl_array_aes(const dl_kernels *k, uint8_t *out, const uint8_t *key, unsigned nonce,
                  uint32_t first, unsigned blocks);

/* The rejection samplers, on one polynomial. DL_ARRAY_SLACK bytes must follow the input. */
unsigned dl_array_sample_fields(const dl_kernels *k, int32_t *a, unsigned filled, const uint8_t *in,
                                unsigned groups, unsigned bits, uint32_t keep, uint32_t limit,
                                int32_t top);
unsigned dl_array_sample_eta(const dl_kernels *k, int32_t *a, unsigned filled, const uint8_t *in,
                             unsigned bytes, const dl_params *p);

/* The scheme's samplers: A by rows; s1 then s2; and l polynomials of y. */
void dl_array_expand_a(const dl_kernels *k, int32_t *out, const dl_params *p, const uint8_t *rho);
void dl_array_expand_s(const dl_kernels *k, int32_t *out, const dl_params *p, const uint8_t *seed);
void dl_array_expand_mask(const dl_kernels *k, int32_t *out, const dl_params *p,
                          const uint8_t *seed, unsigned kappa);

#endif
