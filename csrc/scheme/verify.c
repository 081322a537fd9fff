/* Verification (FIPS 204, Algorithm 8), of as many signatures at a time as there are lanes. */
#include "product/operand.h"
#include "scheme/encoding.h"
#include "scheme/message.h"
#include "scheme/sample.h"

struct dl_verifier {
    const dl_params *p;
    const dl_kernels *kernels;
    uint8_t tr[64];
    dl_first_layer short_layer; /* for t1 and 2^d c */
    /* With the NTT, t1 is one more column of A, and -2^d c one more row of z. */
    unsigned columns;
    dl_poly *matrix;
    dl_operand t1; /* for the other products */
};

static size_t lay_out_verifier(dl_verifier *v, const dl_params *p, const dl_strategy *strategy,
                               void *memory)
{
    dl_arena arena = {memory, 0};
    const unsigned method = dl_method_for_t(strategy->product);
    dl_take(&arena, sizeof *v);
    v->columns = p->l + (method == DL_PRODUCT_NTT);
    v->matrix = dl_take_polys(&arena, p->k * v->columns);
    if (method != DL_PRODUCT_NTT) {
        dl_operand_init(&v->t1, method, strategy, p, INT32_C(1) << p->t1_bits);
        dl_operand_place(&v->t1, &arena, p->k);
    }
    return arena.used;
}

size_t dl_verifier_bytes(const dl_params *params, const dl_strategy *strategy)
{
    dl_verifier v;
    return lay_out_verifier(&v, params, strategy, NULL);
}

const dl_verifier *dl_verifier_expand(void *memory, const uint8_t *public_key, const dl_params *p,
                                      const dl_strategy *strategy, const dl_kernels *kernels)
{
    dl_verifier *v = memory;
    lay_out_verifier(v, p, strategy, memory);
    v->p = p;
    v->kernels = kernels;
    v->short_layer =
        strategy->reduction == DL_REDUCTION_TAILORED ? DL_FIRST_TAILORED : DL_FIRST_FULL;

    dl_sponges sponges;
    dl_sponges_init(&sponges, kernels);
    dl_job *job = dl_sponges_open(&sponges); /* the longest goes first */
    dl_job_digest(job, v->tr, p->tr_bytes);
    dl_job_absorb(job, public_key, p->public_key_bytes);
    for (unsigned row = 0; row < p->k; row++)
        for (unsigned j = 0; j < p->l; j++)
            dl_sample_matrix(&sponges, &v->matrix[row * v->columns + j], p, public_key, row, j);
    dl_sponges_drain(&sponges);

    for (unsigned row = 0; row < p->k; row++) {
        _Alignas(DL_ALIGNMENT) dl_poly t1;
        kernels->unpack(&t1, public_key + dl_t1_at(p, row), p->t1_bits, 0);
        if (v->columns > p->l)
            kernels->ntt(&v->matrix[row * v->columns + p->l], &t1, v->short_layer);
        else
            dl_operand_set(&v->t1, row, &t1, kernels);
    }
    return v;
}

typedef struct {
    uint8_t mu[64], c_tilde[64];
    dl_challenge c;
} lane;

typedef struct {
    dl_sponges *sponges;
    dl_poly *z_hat, *w, *ct1;
    dl_multiplier *multiplier;
    lane *lanes;
    uint8_t *w1; /* packed, lane after lane */
} scratch;

static size_t lay_out(scratch *s, const dl_params *p, size_t lanes, void *workspace)
{
    dl_arena arena = {workspace, 0};
    s->sponges = dl_take(&arena, sizeof *s->sponges);
    s->z_hat = dl_take_polys(&arena, p->l + 1);
    s->w = dl_take_polys(&arena, 1);
    s->ct1 = dl_take_polys(&arena, 1);
    s->multiplier = dl_take(&arena, sizeof *s->multiplier);
    s->lanes = dl_take(&arena, lanes * sizeof *s->lanes);
    s->w1 = dl_take(&arena, lanes * dl_w1_at(p, p->k));
    return arena.used;
}

size_t dl_verify_workspace_bytes(const dl_params *params, const dl_kernels *kernels, size_t count)
{
    scratch s;
    return lay_out(&s, params, DL_MIN(count, kernels->lanes), NULL);
}

/* Starts the jobs for mu and c, unless the encodings already refuse the signature. */
static dl_status open_claim(const dl_verifier *v, scratch *s, lane *ln, const dl_claim *claim)
{
    const dl_params *p = v->p;
    const uint8_t *c_tilde = claim->signature + dl_challenge_at(p);
    if (!dl_hints_well_formed(claim->signature + dl_hints_at(p), p))
        return DL_BAD_HINT;
    if (p->generation != DL_ROUND2) {
        dl_job *job = dl_sponges_open(s->sponges);
        dl_job_ball(job, &ln->c, p);
        dl_job_absorb(job, c_tilde, p->c_tilde_bytes);
    } else if (!dl_decode_challenge(&ln->c, c_tilde, p)) {
        return DL_BAD_CHALLENGE;
    }
    dl_hash_message(s->sponges, ln->mu, p, v->tr, &claim->message);
    return DL_OK;
}

/* w = A z - 2^d c t1 for one row, in (-q, q). */
static void approximate_row(const dl_verifier *v, scratch *s, unsigned row)
{
    const dl_kernels *kernels = v->kernels;
    kernels->dot(s->w, v->matrix + row * v->columns, s->z_hat, v->columns);
    kernels->inverse_ntt(s->w);
    if (v->columns == v->p->l) {
        dl_multiply(s->ct1, s->multiplier, &v->t1, row);
        const int32_t scale = -(INT32_C(1) << v->p->d);
        for (unsigned j = 0; j < DL_N; j++)
            s->ct1->c[j] *= scale; /* at most 64 * 2^23 */
        kernels->sum(s->w, (const dl_poly *const[]){s->w, s->ct1}, 2);
    }
}

static dl_status recover_w1(const dl_verifier *v, scratch *s, uint8_t *w1, const dl_challenge *c,
                            const uint8_t *signature)
{
    const dl_params *p = v->p;
    const dl_kernels *kernels = v->kernels;
    for (unsigned j = 0; j < p->l; j++) {
        kernels->unpack(&s->z_hat[j], signature + dl_z_at(p, j), p->z_bits, p->mask_top);
        if (kernels->exceeds(&s->z_hat[j], p->gamma1 - p->beta))
            return DL_BAD_NORM;
        kernels->ntt(&s->z_hat[j], &s->z_hat[j], DL_FIRST_FULL);
    }
    dl_counts unread = {0};
    if (v->columns > p->l) {
        dl_expand_challenge(&s->z_hat[p->l], c, -(INT32_C(1) << p->d));
        kernels->ntt(&s->z_hat[p->l], &s->z_hat[p->l], v->short_layer);
    } else {
        dl_multiplier_start(s->multiplier, c, kernels, &unread);
    }
    for (unsigned row = 0; row < p->k; row++) {
        uint8_t hint[32];
        dl_decode_hint_row(hint, signature + dl_hints_at(p), row, p);
        approximate_row(v, s, row);
        kernels->use_hint(s->w, s->w, hint, p);
        kernels->pack(w1 + dl_w1_at(p, row), s->w, p->w1_bits, 0);
    }
    return DL_OK;
}

static void verify_lanes(const dl_verifier *v, scratch *s, dl_claim *claims, size_t count)
{
    const dl_params *p = v->p;
    const size_t w1_bytes = dl_w1_at(p, p->k);
    for (size_t n = 0; n < count; n++)
        claims[n].verdict = open_claim(v, s, &s->lanes[n], &claims[n]);
    dl_sponges_drain(s->sponges);

    for (size_t n = 0; n < count; n++) {
        lane *ln = &s->lanes[n];
        uint8_t *w1 = s->w1 + n * w1_bytes;
        if (claims[n].verdict == DL_OK)
            claims[n].verdict = recover_w1(v, s, w1, &ln->c, claims[n].signature);
        if (claims[n].verdict != DL_OK)
            continue;
        dl_job *job = dl_sponges_open(s->sponges);
        if (p->generation == DL_ROUND2)
            dl_job_ball(job, &ln->c, p);
        else
            dl_job_digest(job, ln->c_tilde, p->c_tilde_bytes);
        dl_job_absorb(job, ln->mu, p->mu_bytes);
        dl_job_absorb(job, w1, w1_bytes);
    }
    dl_sponges_drain(s->sponges);

    for (size_t n = 0; n < count; n++) {
        lane *ln = &s->lanes[n];
        if (claims[n].verdict != DL_OK)
            continue;
        if (p->generation == DL_ROUND2)
            dl_encode_challenge(ln->c_tilde, &ln->c);
        if (dl_differs(ln->c_tilde, claims[n].signature + dl_challenge_at(p), p->c_tilde_bytes))
            claims[n].verdict = DL_BAD_CHALLENGE;
    }
}

void dl_verify(const dl_verifier *verifier, dl_claim *claims, size_t count, void *workspace)
{
    const size_t lanes = DL_MIN(count, verifier->kernels->lanes);
    scratch s;
    lay_out(&s, verifier->p, lanes, workspace);
    dl_sponges_init(s.sponges, verifier->kernels);
    for (size_t first = 0; first < count; first += lanes)
        verify_lanes(verifier, &s, claims + first, DL_MIN(lanes, count - first));
}
