/* The kernels that every back end defines, under the names that DL_KERNEL gives them.
 * Included once for each back end, so it has no guard. kernels.h has the contracts. */
unsigned DL_KERNEL(sample_fields)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                                  const dl_field_rule *rule);
unsigned DL_KERNEL(sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                               const dl_eta_rule *rule);
void DL_KERNEL(edge_cutoffs)(uint64_t cutoffs[2], const int32_t uniform[8], const uint32_t *weights,
                             unsigned count);
unsigned DL_KERNEL(thin)(dl_poly *a, unsigned kept, unsigned end, uint64_t cutoffs[2],
                         int32_t inner);
unsigned DL_KERNEL(drop_refused)(dl_poly *a);
void DL_KERNEL(ntt)(dl_poly *out, const dl_poly *a, dl_first_layer first);
void DL_KERNEL(inverse_ntt)(dl_poly *a);
void DL_KERNEL(dot)(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count);
void DL_KERNEL(sum)(dl_poly *out, const dl_poly *const terms[], unsigned count);
void DL_KERNEL(add)(dl_poly *out, const dl_poly *a, const dl_poly *b);
void DL_KERNEL(freeze)(dl_poly *a);
void DL_KERNEL(reduce_montgomery)(dl_poly *out, const int64_t *z);
void DL_KERNEL(reduce_tailored)(dl_poly *out, const int64_t *z);
void DL_KERNEL(power2round)(dl_poly *r1, dl_poly *r0, const dl_poly *r, unsigned d);
void DL_KERNEL(decompose)(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p);
void DL_KERNEL(use_hint)(dl_poly *r1, const dl_poly *r, const uint8_t hint[32], const dl_params *p);
unsigned DL_KERNEL(make_hint)(uint8_t hint[32], const dl_poly *e, const dl_poly *w1,
                              const dl_params *p);
int DL_KERNEL(exceeds)(const dl_poly *a, int32_t bound);
int32_t DL_KERNEL(norm)(const dl_poly *a);
unsigned DL_KERNEL(add_until)(dl_poly *out, const dl_poly *a, const dl_poly *b, int32_t bound);
void DL_KERNEL(pack)(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top);
void DL_KERNEL(unpack)(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top);
void DL_KERNEL(sparse32)(dl_poly *out, const uint32_t table[2 * DL_N], const dl_challenge *c,
                         uint32_t start);
void DL_KERNEL(sparse64)(uint64_t out[DL_N], const uint64_t table[2 * DL_N], const dl_challenge *c,
                         uint64_t start);
void DL_KERNEL(tabulate_secrets)(const dl_kernels *k, void *tables, const uint8_t *in,
                                 unsigned count, unsigned bits, int32_t top, unsigned negated);
void DL_KERNEL(prepare_factor)(dl_factor *c);
void DL_KERNEL(secret_product)(const dl_kernels *k, dl_poly *out, const void *table,
                               const dl_factor *c);
int DL_KERNEL(add_secret_product)(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                                  const void *table, const dl_factor *c, int32_t bound);
void DL_KERNEL(lane32)(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits,
                       int32_t bias);
void DL_KERNEL(lane64)(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                       int32_t bias);
