/* The kernel table. A back end is one of these, and holds no scheme logic.
 *
 * Back ends agree exactly on every output except those marked "modulo q", where they may pick
 * different representatives within the stated bound. Polynomials in the NTT domain are in the
 * order of FIPS 204. An output polynomial may be one of the inputs. */
#ifndef DL_KERNELS_H
#define DL_KERNELS_H

#include "common.h"

#ifdef DL_X86
#define DL_MAX_LANES 8
#else
#define DL_MAX_LANES 1
#endif

/* Bytes past the end of a squeezed stream that a sampler may read and keccak_extract may write. */
#define DL_STREAM_SLACK (DL_MAX_LANES > 1 ? 64 : 0)

enum { DL_SPLIT_COLUMNS = 8 };

/* How the first NTT layer reduces its products (Zheng et al., section V-C). */
typedef enum {
    DL_FIRST_FULL,     /* like every other layer */
    DL_FIRST_TAILORED, /* tailored reduction; needs |a| <= 2^18 */
    DL_FIRST_LAZY      /* not at all; needs |a| <= 8 */
} dl_first_layer;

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

/* Windows into the sequence (-a, a, -a), from which a shifted and signed copy of a is one read. */
typedef struct {
    int8_t bytes[DL_MAX_LANES > 1 ? 4 * (2 * DL_N + 80) : 3 * DL_N];
} dl_byte_table;

typedef struct {
    int16_t c[DL_N];
} dl_poly16;

struct dl_kernels {
    /* Keccak-f[1600] on one state, and on `lanes` states with word w of lane i at [w*lanes + i].
     * Lanes whose bit is not set in `busy` may become junk. keccak_absorb zeroes the lanes in
     * `blank`, gives those of them in `padded` the last bit of SHAKE128's padding, and adds 136
     * bytes of in[i] to each lane i in `fed`. keccak_extract writes the first `words` words of lane
     * i to out[i]. A back end with one lane has only the first. */
    unsigned lanes;
    void (*keccak)(uint64_t state[25]);
    void (*keccak_lanes)(uint64_t *state, unsigned busy);
    void (*keccak_absorb)(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                          unsigned padded);
    void (*keccak_extract)(uint8_t *const out[], const uint64_t *state, unsigned words);
    /* NULL unless they beat keccak_extract and sample_fields on A. For each lane i in `lanes`,
     * keccak_candidates writes to out[i] the 56 candidates of its SHAKE128 block, or 32 if the lane
     * is in `last`. The rest, which may be secret, goes to the 56 places at `unused`. It returns
     * the lanes in which one of the 56 is q or more. drop_refused closes the gaps that those leave,
     * and returns how many coefficients remain. */
    unsigned (*keccak_candidates)(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                  unsigned last, uint8_t *unused);
    unsigned (*drop_refused)(dl_poly *a);
    /* One state with a row in each of five registers (Zheng et al.). AVX-512 only, else NULL. */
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
    /* Algorithm 29 from its first block. It may be NULL, and returns 0 if it needs another. */
    int (*sample_ball)(dl_challenge *c, const uint8_t block[136], unsigned tau);

    /* FIPS 204, Algorithm 41, modulo q. In: |a| <= q, or as `first` needs.
     * Out, in portable C: |.| < |a| + 8.1 q; with DL_FIRST_LAZY, 11 q; with DL_FIRST_TAILORED,
     * 3490 |a| + 9 q. On vectors: |.| < 52 q; with DL_FIRST_TAILORED, 3700 |a| + 46 q. */
    void (*ntt)(dl_poly *out, const dl_poly *a, dl_first_layer first);
    /* Algorithm 42 times 2^32, modulo q, which cancels the factor that `dot` leaves.
     * In: |a| < 2^23, or 2.5e8 on vectors, to match what `dot` makes of the back end's transforms.
     * Out: |.| < 0.751 q, so a result below 0.249 q in size is exact. */
    void (*inverse_ntt)(dl_poly *a);
    /* 2^-32 times the sum of a[j] o b[j], modulo q.
     * Out: |.| <= |exact sum| / 2^32 + q/2, or + 8.1 q on vectors. */
    void (*dot)(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count);
    /* NULL unless they beat the separate kernels, and only for sets that dl_commits_at_once.
     * split_row rewrites a row of A in [0, q) for commit, which decomposes A y into w0 and the
     * packed w1. If y is `packed`, as dl_masks_stay_packed leaves it, it is unpacked in place.
     * y_hat is l polynomials of scratch. In: |y| <= q. No arguments overlap. */
    void (*split_row)(dl_poly *out, const dl_poly *a, unsigned columns);
    void (*commit)(dl_poly *w0, uint8_t *w1, const dl_poly *a, dl_poly *y, int packed,
                   dl_poly *y_hat, const dl_params *p);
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
    /* NULL unless it beats the separate kernels: power2round of inverse_ntt(product) + s2 with
     * d = 13, and the packing of both parts as in a key. */
    void (*public_row)(uint8_t t1[320], uint8_t t0[416], const dl_poly *product, const dl_poly *s2);
    /* Marks where e = w0 - c s2 + c t0 has left the range of w1, and returns the weight. */
    unsigned (*make_hint)(uint8_t hint[32], const dl_poly *e, const dl_poly *w1,
                          const dl_params *p);
    /* NULL unless it beats the separate kernels, and only for sets that dl_commits_at_once. It is
     * make_hint for e = u + inverse_ntt(dot(c_hat, t0_hat)) and a packed w1. It adds to `weight`,
     * and says if that product reaches gamma2 in size. Both answers are still secret. */
    int (*product_hints)(uint8_t hint[32], unsigned *weight, const dl_poly *c_hat,
                         const dl_poly *t0_hat, const dl_poly *u, const uint8_t *w1,
                         const dl_params *p);

    /* Whether some |a[j]| >= bound, having read all of them. In: |a| < 2^30. */
    int (*exceeds)(const dl_poly *a, int32_t bound);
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
    /* c a, added in 8-bit lanes, from a table that only `tabulate8` of the same back end makes.
     * In: |a| <= eta <= 7. */
    void (*tabulate8)(dl_byte_table *table, const dl_poly *a);
    void (*sparse8)(dl_poly *out, const dl_byte_table *table, const dl_challenge *c, unsigned eta);
    /* NULL unless they beat sparse8. The first two make transforms for the third, which forms
     * out = base + c a, and says if some |out[j]| >= bound. The answer is still secret.
     * ntt16 reads `count` polynomials as `unpack` does, and up to 8 bytes more, and negates those
     * from number `negated` on. In: bits <= 4, |a| <= 7 and |base| < 2^29. */
    void (*ntt16)(dl_poly16 *a_hat, const uint8_t *in, unsigned count, unsigned bits, int32_t top,
                  unsigned negated);
    void (*challenge16)(dl_poly16 c_hat[2], const dl_challenge *c);
    int (*add_product16)(dl_poly *out, const dl_poly *base, const dl_poly16 *a_hat,
                         const dl_poly16 c_hat[2], int32_t bound);
    /* One PSPM lane: out[j] = (the `bits` bits of words[j] from `shift` up) - bias. */
    void (*lane32)(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits, int32_t bias);
    void (*lane64)(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                   int32_t bias);
};

static inline int dl_commits_at_once(const dl_kernels *kernels, const dl_params *p)
{
    return kernels->commit && p->l <= DL_SPLIT_COLUMNS &&
           (p->w1_values == 16 || p->w1_values == 44);
}

extern const dl_kernels dl_kernels_ref, dl_kernels_ref_plain;
extern const dl_kernels dl_kernels_avx2, dl_kernels_avx512, dl_kernels_avx512_ifma,
    dl_kernels_avx512_zen4, dl_kernels_avx512_zen5;

#endif
