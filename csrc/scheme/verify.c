/* Verification (FIPS 204, Algorithm 8): its steps, and two ways to keep the lanes busy with them.
 */
#include "hash/chain.h"
#include "scheme/encoding.h"
#include "scheme/generations.h"
#include "scheme/message.h"
#include "scheme/sample.h"
#include "scheme/verifier.h"

typedef struct {
    dl_claim *claim;
    uint8_t *hashed; /* mu, then the packed w1 */
    uint8_t c_tilde[64];
    dl_challenge c;
} lane;

typedef struct {
    dl_sponges *sponges;
    dl_poly *z_hat, *w, *ct1;
    dl_multiplier *multiplier;
    lane lanes[DL_MAX_LANES];
} scratch;

static size_t hashed_bytes(const dl_params *p, unsigned rows)
{
    return p->mu_bytes + dl_w1_at(p, rows);
}

static size_t lay_out(scratch *s, const dl_params *p, size_t lanes, void *workspace)
{
    dl_arena arena = {workspace, 0};
    s->sponges = dl_take(&arena, sizeof *s->sponges);
    s->z_hat = dl_take_polys(&arena, p->l + 1);
    s->w = dl_take_polys(&arena, 1);
    s->ct1 = dl_take_polys(&arena, 1);
    s->multiplier = dl_take(&arena, sizeof *s->multiplier);
    for (size_t n = 0; n < lanes; n++)
        s->lanes[n].hashed = dl_take(&arena, hashed_bytes(p, p->k));
    return arena.used;
}

size_t dl_verify_workspace_bytes(const dl_params *params, const dl_kernels *kernels, size_t count)
{
    scratch s;
    return lay_out(&s, params, DL_MIN(count, kernels->lanes), NULL);
}

/* ---- The steps ---- */

/* Starts the job for c, unless the encodings already refuse the signature. */
static dl_status open_claim(const dl_params *p, scratch *s, lane *ln)
{
    const uint8_t *signature = ln->claim->signature, *c_tilde = signature + dl_challenge_at(p);
    if (!dl_hints_well_formed(signature + dl_hints_at(p), p))
        return DL_BAD_HINT;
    if (p->generation == DL_ROUND2)
        return dl_decode_challenge(&ln->c, c_tilde, p) ? DL_OK : DL_BAD_CHALLENGE;
    dl_job *job = dl_sponges_open(s->sponges);
    dl_job_ball(job, &ln->c, p);
    dl_job_absorb(job, c_tilde, dl_ball_seed_bytes(p));
    return DL_OK;
}

static dl_status transform_response(const dl_verifier *v, scratch *s, const lane *ln)
{
    const dl_params *p = v->p;
    const dl_kernels *kernels = v->kernels;
    for (unsigned j = 0; j < p->l; j++) {
        kernels->unpack(&s->z_hat[j], ln->claim->signature + dl_z_at(p, j), p->z_bits, p->mask_top);
        if (kernels->exceeds(&s->z_hat[j], p->gamma1 - p->beta))
            return DL_BAD_NORM;
        kernels->ntt(&s->z_hat[j], &s->z_hat[j], DL_FIRST_FULL);
    }
    if (v->columns > p->l) {
        dl_expand_challenge(&s->z_hat[p->l], &ln->c, -(INT32_C(1) << p->d));
        kernels->ntt(&s->z_hat[p->l], &s->z_hat[p->l], v->short_layer);
    } else {
        dl_multiplier_start(s->multiplier, &ln->c);
    }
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

static void recover_row(const dl_verifier *v, scratch *s, lane *ln, unsigned row)
{
    const dl_params *p = v->p;
    uint8_t hint[32];
    dl_decode_hint_row(hint, ln->claim->signature + dl_hints_at(p), row, p);
    approximate_row(v, s, row);
    v->kernels->use_hint(s->w, s->w, hint, p);
    v->kernels->pack(ln->hashed + hashed_bytes(p, row), s->w, p->w1_bits, 0);
}

/* The job that makes the challenge again. The caller gives it ln->hashed. */
static dl_job *open_challenge(const dl_params *p, scratch *s, lane *ln)
{
    dl_job *job = dl_sponges_open(s->sponges);
    if (p->generation == DL_ROUND2)
        dl_job_ball(job, &ln->c, p);
    else
        dl_job_digest(job, ln->c_tilde, p->c_tilde_bytes);
    return job;
}

static dl_status compare_challenges(const dl_params *p, lane *ln)
{
    if (p->generation == DL_ROUND2)
        dl_encode_challenge(ln->c_tilde, &ln->c);
    const uint8_t *claimed = ln->claim->signature + dl_challenge_at(p);
    return dl_differs(ln->c_tilde, claimed, p->c_tilde_bytes) ? DL_BAD_CHALLENGE : DL_OK;
}

/* ---- With an expanded key: a signature in each lane ---- */

static void verify_lanes(const dl_verifier *v, scratch *s, dl_claim *claims, size_t count)
{
    const dl_params *p = v->p;
    lane *const end = s->lanes + count;
    for (lane *ln = s->lanes; ln < end; ln++) {
        ln->claim = claims++;
        if ((ln->claim->verdict = open_claim(p, s, ln)) == DL_OK)
            dl_hash_message(s->sponges, ln->hashed, p, v->tr, &ln->claim->message);
    }
    dl_sponges_drain(s->sponges);

    for (lane *ln = s->lanes; ln < end; ln++) {
        if (ln->claim->verdict != DL_OK ||
            (ln->claim->verdict = transform_response(v, s, ln)) != DL_OK)
            continue;
        for (unsigned row = 0; row < p->k; row++)
            recover_row(v, s, ln, row);
        dl_job_absorb(open_challenge(p, s, ln), ln->hashed, hashed_bytes(p, p->k));
    }
    dl_sponges_drain(s->sponges);

    for (lane *ln = s->lanes; ln < end; ln++)
        if (ln->claim->verdict == DL_OK)
            ln->claim->verdict = compare_challenges(p, ln);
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

/* ---- With a new key: tr, mu and the challenge are one long chain, beside the matrix ---- */

typedef struct {
    const dl_verifier *v;
    scratch s;
    int hashing_mu, transformed;
    unsigned rows;
    dl_chain challenge;
} first_use;

/* Whether z and c are transformed, which they are once mu and c are there. */
static int ready_for_rows(first_use *f)
{
    const dl_params *p = f->v->p;
    dl_sponges *sponges = f->s.sponges;
    lane *ln = f->s.lanes;
    if (ln->claim->verdict != DL_OK || f->transformed)
        return ln->claim->verdict == DL_OK;
    if (dl_sponges_writing(sponges, f->v->tr, sizeof f->v->tr))
        return 0;
    if (!f->hashing_mu++)
        dl_hash_message(sponges, ln->hashed, p, f->v->tr, &ln->claim->message);
    if (dl_sponges_writing(sponges, ln->hashed, p->mu_bytes) ||
        dl_sponges_writing(sponges, &ln->c, sizeof ln->c))
        return 0;
    f->transformed = 1;
    return (ln->claim->verdict = transform_response(f->v, &f->s, ln)) == DL_OK;
}

static void use_rows(void *context, unsigned rows)
{
    first_use *f = context;
    const dl_params *p = f->v->p;
    if (!ready_for_rows(f))
        return;
    while (f->rows < rows)
        recover_row(f->v, &f->s, f->s.lanes, f->rows++);
    if (f->rows < p->k)
        dl_chain_extend(f->s.sponges, &f->challenge, hashed_bytes(p, f->rows));
}

const dl_verifier *dl_expand_and_verify(void *memory, const uint8_t *public_key, const dl_params *p,
                                        const dl_strategy *strategy, const dl_kernels *kernels,
                                        dl_claim *claim, void *workspace)
{
    first_use f = {0};
    lane *ln = f.s.lanes;
    lay_out(&f.s, p, 1, workspace);
    dl_sponges_init(f.s.sponges, kernels);
    ln->claim = claim;
    f.challenge.data = ln->hashed;

    f.v = dl_verifier_begin(memory, public_key, p, strategy, f.s.sponges);
    claim->verdict = open_claim(p, &f.s, ln);
    dl_sample_rows(f.s.sponges, f.v->matrix, f.v->columns, p, public_key, use_rows, &f);
    if (claim->verdict == DL_OK) {
        dl_chain_finish(open_challenge(p, &f.s, ln), &f.challenge, hashed_bytes(p, p->k));
        dl_sponges_drain(f.s.sponges);
        claim->verdict = compare_challenges(p, ln);
    }
    return f.v;
}
