/* The kernel table. A back end is one of these, and holds no scheme logic. No entry is NULL.
 *
 * Back ends agree exactly on every output except those marked "modulo q", where they may pick
 * different representatives within the stated bound. Polynomials in the NTT domain are in the
 * order of FIPS 204. An output polynomial may be one of the inputs. Debug builds assert the bounds:
 * see entries.h. */
#ifndef DL_KERNELS_H
#define DL_KERNELS_H

#include "kernels/limits.h"

/* How the first NTT layer reduces its products (Zheng et al., section V-C). */
typedef enum {
    DL_FIRST_FULL,     /* like every other layer */
    DL_FIRST_TAILORED, /* tailored reduction; needs |a| <= 2^18 */
    DL_FIRST_LAZY      /* not at all; needs |a| <= 8 */
} dl_first_layer;

/* FIPS 204, Algorithm 14, before its comparison with q. */
static inline int32_t dl_candidate_at(const uint8_t bytes[3])
{
    return (bytes[0] | bytes[1] << 8 | bytes[2] << 16) & 0x7fffff;
}

/* Round keys, in the back end's own form. */
typedef struct {
    uint64_t words[15][8];
} dl_aes_key;

/* Candidates are `bits` wide and are cut down by `keep`. Those below `limit` are accepted, and
 * give top - candidate, or the candidate itself if top is 0. */
typedef struct {
    unsigned bits; /* at most 24 */
    uint32_t keep, limit;
    int32_t top;
} dl_field_rule;

/* A byte holds two candidates: byte & keep, then (byte >> high_shift) & keep. Those below `limit`
 * are accepted, and give eta - candidate mod (2 eta + 1). */
typedef struct {
    unsigned high_shift, keep, limit, eta;
} dl_eta_rule;

/* The sequence (-a, a, -a), from which a shifted and signed copy of a is one read. */
typedef struct {
    int8_t bytes[3 * DL_N];
} dl_byte_table;

typedef struct {
    int16_t c[DL_N];
} dl_poly16;

/* The challenge as a factor of s1 and s2. The caller sets `c` and `eta`. */
typedef struct {
    dl_poly16 hat[2]; /* the back end's own: a 16-bit NTT, or where each term starts in a table */
    const dl_challenge *c;
    unsigned eta;
} dl_factor;

/* The mask y, on its way into the commitment. */
typedef struct {
    dl_poly *y, *y_hat; /* l polynomials each */
    int packed;         /* y is still the bytes of its stream, and is unpacked in place */
    dl_first_layer first;
} dl_masks;

struct dl_kernels {
    /* Keccak-f[1600] on one state, and on `lanes` states with word w of lane i at [w*lanes + i].
     * Lanes whose bit is not set in `busy` may become junk. keccak_absorb zeroes the lanes in
     * `blank`, gives those of them in `padded` the last bit of SHAKE128's padding, and adds 136
     * bytes of in[i] to each lane i in `fed`. keccak_extract writes the first `words` words of lane
     * i to out[i]. Where DL_MAX_LANES is 1, these three may keep the state in a form of their own,
     * in which zeros are zeros, and keccak_candidates is never called. */
    unsigned lanes;
    void (*keccak)(uint64_t state[25]);
    void (*keccak_lanes)(uint64_t *state, unsigned busy);
    void (*keccak_absorb)(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                          unsigned padded);
    void (*keccak_extract)(uint8_t *const out[], const uint64_t *state, unsigned words);
    /* Entries of A, straight from the state. For each lane i in `lanes`,
     * keccak_candidates writes to out[i] the 56 candidates of its SHAKE128 block, or 32 if the lane
     * is in `last`. The rest, which may be secret, goes to the 56 places at `unused`. It returns
     * the lanes in which one of the 56 is q or more. drop_refused closes the gaps that those leave,
     * and returns how many coefficients remain. */
    unsigned (*keccak_candidates)(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                  unsigned last, uint8_t *unused);
    unsigned (*drop_refused)(dl_poly *a);
    /* One state with a row in each of five registers (Zheng et al.). Without AVX-512 it
     * is `keccak` itself. */
    void (*keccak_rows)(uint64_t state[25]);

    /* Block n of the stream encrypts le16(nonce) || 10 zeros || be32(n); blocks is a multiple
     * of 4. */
    void (*aes_expand)(dl_aes_key *key, const uint8_t bytes[32]);
    void (*aes_ctr)(uint8_t *out, const dl_aes_key *key, unsigned nonce, uint32_t first,
                    unsigned blocks);

    /* Rejection samplers. They append to the first `filled` coefficients and return how many
     * there are now, at most 256. sample_fields reads groups of eight candidates, and sample_eta
     * a multiple of 8 bytes. */
    unsigned (*sample_fields)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned groups,
                              const dl_field_rule *rule);
    unsigned (*sample_eta)(dl_poly *a, unsigned filled, const uint8_t *in, unsigned bytes,
                           const dl_eta_rule *rule);

    /* For scheme/edge.c. Eight cut-offs of 16 bits, lowest first: each is the number of the `count`
     * weights that exceed its `uniform`. In: both below 2^31. */
    void (*edge_cutoffs)(uint64_t cutoffs[2], const int32_t uniform[8], const uint32_t *weights,
                         unsigned count);
    /* Of the coefficients from `kept` to `end`, each with |a[j]| >= inner takes the first cut-off,
     * moves it to the back, and is dropped unless |a[j]| - inner is below it. Returns the new end,
     * past which `a` is junk. In: inner > 0. */
    unsigned (*thin)(dl_poly *a, unsigned kept, unsigned end, uint64_t cutoffs[2], int32_t inner);

    /* FIPS 204, Algorithm 41, modulo q. In: |a| <= q, or as `first` needs. Out: see limits.h. */
    void (*ntt)(dl_poly *out, const dl_poly *a, dl_first_layer first);
    /* Algorithm 42 times 2^32, modulo q, which cancels the factor that `dot` leaves.
     * In: what `dot` makes of the back end's transforms; see limits.h.
     * Out: |.| < 0.751 q, so a result below 0.249 q in size is exact. */
    void (*inverse_ntt)(dl_poly *a);
    /* 2^-32 times the sum of a[j] o b[j], modulo q. Out: see limits.h. */
    void (*dot)(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count);
    /* Modulo q. In: |exact sum| < 2^31 - 2^22. Out: |.| < 0.751 q. */
    void (*sum)(dl_poly *out, const dl_poly *const terms[], unsigned count);
    void (*add)(dl_poly *out, const dl_poly *a, const dl_poly *b);
    /* In: |a| < 2^31 - 2^22. Out: in [0, q). */
    void (*freeze)(dl_poly *a);

    /* The reductions alone, on 256 values. Montgomery: z / 2^32 mod q, for |z| < 2^31 q.
     * Tailored: z - q floor(z / 2^23), for |z| <= 2^40. */
    void (*reduce_montgomery)(dl_poly *out, const int64_t *z);
    void (*reduce_tailored)(dl_poly *out, const int64_t *z);

    /* Algorithms 35, 36 and 40. In: |r| < q. Bit j of a hint belongs to coefficient j. */
    void (*power2round)(dl_poly *r1, dl_poly *r0, const dl_poly *r, unsigned d);
    void (*decompose)(dl_poly *r1, dl_poly *r0, const dl_poly *r, const dl_params *p);
    void (*use_hint)(dl_poly *r1, const dl_poly *r, const uint8_t hint[32], const dl_params *p);
    /* Marks where e = w0 - c s2 + c t0 has left the range of w1, and returns the weight. */
    unsigned (*make_hint)(uint8_t hint[32], const dl_poly *e, const dl_poly *w1,
                          const dl_params *p);

    /* Whether some |a[j]| >= bound, having read all of them. In: |a| < 2^30. */
    int (*exceeds)(const dl_poly *a, int32_t bound);
    /* The largest |a[j]|, with the same bound. */
    int32_t (*norm)(const dl_poly *a);
    /* Forms out = a + b up to the first coefficient with |out[j]| >= bound. Returns j, or 256. */
    unsigned (*add_until)(dl_poly *out, const dl_poly *a, const dl_poly *b, int32_t bound);

    /* 256 fields of 1 to 23 bits, holding top - a[j], or a[j] itself if top is 0. Exactly
     * 32 * bits bytes are touched. `unpack` also takes a negative top, and adds it to each field.
     * On vectors, its `in` may be `a` itself. */
    void (*pack)(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top);
    void (*unpack)(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top);

    /* Products with the challenge by shifted additions: out[j] = start + the sum over its nonzero
     * coefficients of sign * table[256 - position + j], wrapping around. With the table (-a, a)
     * that is c a. */
    void (*sparse32)(dl_poly *out, const uint32_t table[2 * DL_N], const dl_challenge *c,
                     uint32_t start);
    void (*sparse64)(uint64_t out[DL_N], const uint64_t table[2 * DL_N], const dl_challenge *c,
                     uint64_t start);
    /* One PSPM lane: out[j] = (the `bits` bits of words[j] from `shift` up) - bias. */
    void (*lane32)(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits, int32_t bias);
    void (*lane64)(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                   int32_t bias);

    /* Products with s1 and s2, from a table of secret_table_bytes for each polynomial: a
     * dl_byte_table, or a transform modulo a small prime. `k` is the table of kernels itself.
     * tabulate_secrets reads `count` of them as `unpack` does, and up to 8 bytes more, and negates
     * those from number `negated` on. In: bits <= 4 and |a| <= 7. add_secret_product forms
     * out = base + c a, and says if some |out[j]| >= bound; if so, it may leave `out` unfinished.
     * In: |base| < 2^29. */
    size_t secret_table_bytes; /* at most sizeof(dl_byte_table) */
    void (*tabulate_secrets)(const dl_kernels *k, void *tables, const uint8_t *in, unsigned count,
                             unsigned bits, int32_t top, unsigned negated);
    void (*prepare_factor)(dl_factor *c);
    void (*secret_product)(const dl_kernels *k, dl_poly *out, const void *table,
                           const dl_factor *c);
    int (*add_secret_product)(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                              const void *table, const dl_factor *c, int32_t bound);

    /* ---- Fused steps ----
     *
     * Each does the work of several kernels above, which is just how unfused.c writes it. A back
     * end that has a quicker form replaces it, and hands back to that one for a parameter set that
     * it does not cover. No arguments overlap. */

    /* Algorithm 29 from its first block. Returns 0 if it needs another. */
    int (*sample_ball)(dl_challenge *c, const uint8_t block[136], unsigned tau);

    /* power2round of inverse_ntt(t[0]) + s2, packed as in the keys. It may overwrite both of t. */
    void (*public_row)(const dl_kernels *k, uint8_t *t1, uint8_t *t0, dl_poly t[2],
                       const dl_poly *s2, const dl_params *p);

    /* prepare_row makes a row of A for `commit`, from one in [0, q) that lies `rows_ahead` rows
     * further on: 0 or 1. commit decomposes A y into w0 and the packed w1. In: |y| <= q. It may use
     * y_hat and `scratch` as it likes, and may ignore `first`. */
    unsigned rows_ahead;
    void (*prepare_row)(dl_poly *row, const dl_params *p);
    void (*commit)(const dl_kernels *k, dl_poly *w0, uint8_t *w1, const dl_poly *a,
                   const dl_masks *masks, dl_poly *scratch, const dl_params *p);

    /* Says if c t0 = inverse_ntt(dot(c_hat, t0_hat)) reaches gamma2 in size. If not, it is
     * make_hint for e = u + c t0 and a packed w1, and adds to `weight`, which stays secret. */
    int (*product_hints)(const dl_kernels *k, uint8_t hint[32], unsigned *weight,
                         const dl_poly *c_hat, const dl_poly *t0_hat, const dl_poly *u,
                         const uint8_t *w1, dl_poly scratch[2], const dl_params *p);
};

/* A constant in builds that have no such back end, so that they drop the code for lanes. */
static inline int dl_has_lanes(const dl_kernels *kernels)
{
    return DL_MAX_LANES > 1 && kernels->lanes > 1;
}

extern const dl_kernels dl_kernels_ref, dl_kernels_ref_plain, dl_kernels_armv7em;
extern const dl_kernels dl_kernels_avx2, dl_kernels_avx512, dl_kernels_avx512_ifma,
    dl_kernels_avx512_zen4, dl_kernels_avx512_zen5;

#endif
