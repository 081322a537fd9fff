/* Key generation (FIPS 204, Algorithm 6), and the public key of a private one. */
#include "hash/chain.h"
#include "scheme/binding.h"
#include "scheme/encoding.h"
#include "scheme/sample.h"

typedef struct {
    const dl_params *p;
    const dl_kernels *kernels;
    uint8_t *public_key;
    uint8_t *t0; /* packed: in the private key if that is being made */
    dl_poly *matrix;
    dl_poly *secrets; /* s1, s2 */
    dl_poly *s1_hat, *t;
    uint8_t *seeds; /* rho, rho', K */
    dl_sponges *sponges;
    size_t secret_bytes; /* the part of the workspace, from `secrets` on, to wipe */
    unsigned secrets_started;
    unsigned rows; /* of t that are done */
    dl_chain tr;
} keygen;

static size_t lay_out(keygen *g, const dl_params *p, void *workspace)
{
    dl_arena arena = {workspace, 0};
    g->secrets = dl_take_polys(&arena, p->l + p->k);
    g->s1_hat = dl_take_polys(&arena, p->l);
    g->t = dl_take_polys(&arena, 2);
    g->seeds = dl_take(&arena, 128);
    g->secret_bytes = arena.used;
    g->t0 = dl_take(&arena, 32 * p->k * p->d);
    g->sponges = dl_take(&arena, sizeof *g->sponges);
    g->matrix = dl_take_polys(&arena, p->k * p->l);
    return arena.used;
}

size_t dl_keygen_workspace_bytes(const dl_params *params)
{
    keygen g;
    return lay_out(&g, params, NULL);
}

static void begin(keygen *g, uint8_t *public_key, const dl_params *p, const dl_kernels *kernels,
                  void *workspace)
{
    *g = (keygen){.p = p, .kernels = kernels, .public_key = public_key, .tr.data = public_key};
    lay_out(g, p, workspace);
    dl_sponges_init(g->sponges, kernels);
}

static void end(keygen *g)
{
    dl_sponges_wipe(g->sponges);
    dl_wipe(g->secrets, g->secret_bytes);
}

/* The next row of t = A s1 + s2, split and packed. */
static void finish_row(keygen *g)
{
    const dl_params *p = g->p;
    const dl_kernels *kernels = g->kernels;
    const unsigned row = g->rows++;
    const dl_poly *s2 = &g->secrets[p->l + row];
    uint8_t *packed_t1 = g->public_key + dl_t1_at(p, row), *packed_t0 = g->t0 + 32 * row * p->d;
    if (row == 0)
        for (unsigned j = 0; j < p->l; j++)
            kernels->ntt(&g->s1_hat[j], &g->secrets[j], DL_FIRST_LAZY);
    kernels->dot(g->t, g->matrix + row * p->l, g->s1_hat, p->l);
    kernels->public_row(kernels, packed_t1, packed_t0, g->t, s2, p);
    DL_DECLASSIFY(packed_t1, 32 * p->t1_bits, DL_PUBLIC_OUTPUT);
}

/* tr is a long chain of permutations, so it starts on the finished rows, in a lane beside the
 * rest of the matrix. */
static void use_rows(keygen *g, unsigned rows)
{
    const dl_params *p = g->p;
    for (; g->rows < rows; finish_row(g)) {
        const unsigned needed = p->l + g->rows + 1;
        if (g->secrets_started < needed ||
            dl_sponges_writing(g->sponges, g->secrets, needed * sizeof(dl_poly)))
            break;
    }
    if (g->rows && g->rows < p->k)
        dl_chain_extend(g->sponges, &g->tr, dl_t1_at(p, g->rows));
}

static void start_secret(keygen *g)
{
    const unsigned n = g->secrets_started++;
    dl_sample_secret(g->sponges, &g->secrets[n], g->p, g->seeds + 32, n);
}

/* Fills the public key, g->t0 and tr, from secrets that may still be in the sponges. Those not yet
 * started fill the lanes that the last entries of A leave. */
static void compute_public(keygen *g, const uint8_t *rho, uint8_t *tr)
{
    const dl_params *p = g->p;
    memcpy(g->public_key, rho, 32);
    DL_DECLASSIFY(g->public_key, 32, DL_PUBLIC_RHO);

    dl_rows rows = {.matrix = g->matrix, .columns = p->l, .p = p, .rho = g->public_key};
    while (g->rows < p->k) {
        dl_rows_start(&rows, g->sponges);
        while (g->secrets_started < p->l + p->k && dl_sponges_have_room(g->sponges))
            start_secret(g);
        dl_rows_advance(&rows, g->sponges);
        use_rows(g, rows.complete);
    }
    dl_sponges_drain(g->sponges);

    dl_job *job = dl_sponges_open(g->sponges);
    dl_job_digest(job, tr, p->tr_bytes);
    dl_chain_finish(job, &g->tr, p->public_key_bytes);
    dl_sponges_drain(g->sponges);
}

/* Round 2 takes rho, rho' and K from the seed as it is, unless there is something to bind. */
static void expand_seed(keygen *g, const uint8_t *seed)
{
    const dl_params *p = g->p;
    if (p->generation == DL_ROUND2 && !p->custom) {
        memcpy(g->seeds, seed, p->seed_bytes);
        return;
    }
    const uint8_t ranks[2] = {(uint8_t)p->k, (uint8_t)p->l};
    uint8_t description[DL_DESCRIPTION_BYTES];
    dl_job *job = dl_sponges_open(g->sponges);
    dl_job_digest(job, g->seeds, 64 + p->rho_prime_bytes);
    dl_job_absorb(job, seed, p->seed_bytes);
    dl_job_absorb(job, ranks, p->generation == DL_FIPS204 ? 2 : 0);
    dl_job_absorb(job, description, dl_describe(description, p, NULL));
    dl_sponges_drain(g->sponges);
}

void dl_keygen(uint8_t *public_key, uint8_t *private_key, const uint8_t *seed, const dl_params *p,
               const dl_kernels *kernels, void *workspace)
{
    keygen g;
    begin(&g, public_key, p, kernels, workspace);
    expand_seed(&g, seed);
    const uint8_t *key = g.seeds + 32 + p->rho_prime_bytes;
    memcpy(private_key + DL_KEY_K, key, 32); /* here, where gcc does not stage it on the stack */
    /* Eight lanes lose more by falling out of step than the last two secrets would fill. */
    const unsigned held_back = dl_has_lanes(kernels) && kernels->lanes < 8 ? DL_MIN(p->k, 2) : 0;
    while (g.secrets_started < p->l + p->k - held_back)
        start_secret(&g);
    g.t0 = private_key + dl_t0_at(p, 0);
    compute_public(&g, g.seeds, private_key + DL_KEY_TR);

    memcpy(private_key + DL_KEY_RHO, public_key, 32);
    for (unsigned n = 0; n < p->l + p->k; n++)
        kernels->pack(private_key + dl_secret_at(p, n), &g.secrets[n], p->eta_bits,
                      (int32_t)p->eta);
    end(&g);
}

dl_status dl_derive_public_key(uint8_t *public_key, const uint8_t *private_key, const dl_params *p,
                               const dl_kernels *kernels, void *workspace)
{
    keygen g;
    uint8_t tr[64];
    begin(&g, public_key, p, kernels, workspace);
    for (unsigned n = 0; n < p->l + p->k; n++)
        kernels->unpack(&g.secrets[n], private_key + dl_secret_at(p, n), p->eta_bits,
                        (int32_t)p->eta);
    g.secrets_started = p->l + p->k;
    compute_public(&g, private_key + DL_KEY_RHO, tr);
    const int differs = dl_differs(tr, private_key + DL_KEY_TR, p->tr_bytes) |
                        dl_differs(g.t0, private_key + dl_t0_at(p, 0), 32 * p->k * p->d);
    dl_wipe(g.t0, 32 * p->k * p->d);
    end(&g);
    return differs ? DL_BAD_KEY : DL_OK;
}
