#include "sign/signer.h"

#include "scheme/binding.h"
#include "scheme/encoding.h"
#include "scheme/sample.h"

/* Only `auto` does, so that the techniques are compared on the same kernels. */
static int may_split(const dl_strategy *strategy)
{
    return DL_MAX_LANES > 1 && strategy->product == DL_PRODUCT_AUTO &&
           strategy->nonce == DL_NONCE_FRESH && !strategy->packed;
}

/* Returns the size of the tables; `arena` ends at the size of the whole. */
static size_t lay_out(dl_signer *s, const dl_params *p, const dl_strategy *strategy,
                      dl_arena *arena)
{
    const size_t matrix_bytes =
        p->k * p->l * (strategy->packed ? DL_PACKED_BYTES : sizeof(dl_poly));
    dl_take(arena, sizeof *s);
    dl_operand_init(&s->secrets, dl_method_for_s(strategy->product, s->kernels), strategy, p,
                    (int32_t)p->eta);
    dl_operand_init(&s->t0, dl_method_for_t(strategy->product), strategy, p, dl_t0_top(p));

    /* s2 shares a PSPM table with s1 only if one table holds them all, as in Dilithium2. */
    const unsigned per_table = s->secrets.per_table;
    s->s2_first = p->k + p->l <= per_table ? p->l : (p->l + per_table - 1) / per_table * per_table;

    size_t bytes = dl_operand_place(&s->secrets, arena, s->s2_first + p->k);
    bytes += dl_operand_place(&s->t0, arena, p->k);
    s->matrix = dl_take(arena, matrix_bytes);
    dl_take_polys(arena, may_split(strategy) ? p->l : 0); /* see dl_signer_rows */
    return bytes + matrix_bytes;
}

size_t dl_signer_bytes(const dl_params *params, const dl_strategy *strategy)
{
    dl_signer s = {0};
    dl_arena arena = {0};
    lay_out(&s, params, strategy, &arena);
    return arena.used;
}

size_t dl_signer_table_bytes(const dl_params *params, const dl_strategy *strategy)
{
    dl_signer s = {0};
    return lay_out(&s, params, strategy, &(dl_arena){0});
}

/* The description, or for thinned masks a hash chain from it over the weights. */
static void bind(dl_signer *s, dl_sponges *sponges)
{
    _Static_assert(sizeof s->binding == DL_DESCRIPTION_BYTES, "the chain starts in place");
    const uint32_t *weights = s->strategy.edge_weights;
    s->binding_bytes = dl_describe(s->binding, s->p, &s->strategy);
    for (int32_t j = 0; weights && j <= s->p->beta;) {
        uint8_t bytes[96];
        unsigned count = 0;
        for (; count < sizeof bytes && j <= s->p->beta; j++)
            for (unsigned shift = 0; shift < 24; shift += 8)
                bytes[count++] = (uint8_t)(weights[j] >> shift);
        dl_job *job = dl_sponges_open(sponges);
        dl_job_digest(job, s->binding, sizeof s->binding);
        dl_job_absorb(job, s->binding, sizeof s->binding);
        dl_job_absorb(job, bytes, count);
        dl_sponges_drain(sponges);
    }
}

/* A row to be split is sampled in the place of the next. */
dl_rows dl_signer_rows(const dl_signer *s)
{
    dl_poly *matrix = (dl_poly *)s->matrix + (s->split ? s->p->l : 0);
    return (dl_rows){.matrix = matrix, .columns = s->p->l, .p = s->p, .rho = s->rho};
}

void dl_signer_advance(const dl_signer *s, dl_rows *rows, dl_sponges *sponges)
{
    const unsigned l = s->p->l, before = rows->complete;
    dl_rows_advance(rows, sponges);
    for (unsigned row = before; s->split && row < rows->complete; row++)
        s->kernels->split_row((dl_poly *)s->matrix + row * l, rows->matrix + row * l, l);
}

static void expand_matrix(const dl_signer *s, dl_sponges *sponges)
{
    for (dl_rows rows = dl_signer_rows(s); rows.complete < s->p->k;) {
        dl_rows_start(&rows, sponges);
        dl_signer_advance(s, &rows, sponges);
    }
}

__attribute__((noinline)) /* keeps its buffer off the stack of plain keys */
static void
expand_packed_matrix(const dl_signer *s, dl_sponges *sponges)
{
    const dl_params *p = s->p;
    const unsigned total = p->k * p->l, lanes = s->kernels->lanes;
    dl_poly entries[DL_MAX_LANES];
    for (unsigned first = 0; first < total; first += lanes) {
        const unsigned end = DL_MIN(first + lanes, total);
        for (unsigned n = first; n < end; n++)
            dl_sample_matrix(sponges, &entries[n - first], p, s->rho, n / p->l, n % p->l);
        dl_sponges_drain(sponges);
        for (unsigned n = first; n < end; n++)
            s->kernels->pack(s->matrix + n * DL_PACKED_BYTES, &entries[n - first], DL_PACKED_BITS,
                             0);
    }
}

static void expand_secrets(dl_signer *s, const uint8_t *private_key)
{
    const dl_params *p = s->p;
    const dl_kernels *kernels = s->kernels;
    const int32_t eta = (int32_t)p->eta;
    _Alignas(DL_ALIGNMENT) dl_poly a;
    if (s->secrets.method == DL_PRODUCT_NTT16) { /* straight from the key */
        kernels->ntt16((dl_poly16 *)s->secrets.tables, private_key + dl_secret_at(p, 0),
                       p->l + p->k, p->eta_bits, eta, p->l);
    } else {
        for (unsigned n = 0; n < p->l + p->k; n++) {
            const int is_s1 = n < p->l;
            kernels->unpack(&a, private_key + dl_secret_at(p, n), p->eta_bits, is_s1 ? eta : -eta);
            dl_operand_set(&s->secrets, is_s1 ? n : s->s2_first + n - p->l, &a, kernels);
        }
    }
    for (unsigned row = 0; row < p->k; row++) {
        kernels->unpack(&a, private_key + dl_t0_at(p, row), p->d, dl_t0_top(p));
        dl_operand_set(&s->t0, row, &a, kernels);
    }
    dl_wipe(&a, sizeof a);
}

const dl_signer *dl_signer_begin(void *memory, const uint8_t *private_key, const dl_params *p,
                                 const dl_strategy *strategy, dl_sponges *sponges)
{
    dl_signer *s = memory;
    s->p = p;
    s->kernels = sponges->kernels;
    lay_out(s, p, strategy, &(dl_arena){memory, 0});
    s->split = may_split(strategy) && dl_commits_at_once(s->kernels, p);
    s->strategy = *strategy;
    if (!strategy->max_attempts || strategy->max_attempts > DL_MASK_NONCES / p->l)
        s->strategy.max_attempts = DL_MASK_NONCES / p->l;
    memcpy(s->key, private_key + DL_KEY_K, sizeof s->key);
    memcpy(s->tr, private_key + DL_KEY_TR, p->tr_bytes);
    DL_DECLASSIFY(s->tr, p->tr_bytes, DL_PUBLIC_OUTPUT);
    memcpy(s->rho, private_key + DL_KEY_RHO, sizeof s->rho);
    DL_DECLASSIFY(s->rho, sizeof s->rho, DL_PUBLIC_RHO);
    bind(s, sponges);
    expand_secrets(s, private_key);
    return s;
}

const dl_signer *dl_signer_expand(void *memory, const uint8_t *private_key, const dl_params *p,
                                  const dl_strategy *strategy, const dl_kernels *kernels)
{
    dl_sponges sponges; /* sees nothing secret */
    dl_sponges_init(&sponges, kernels);
    const dl_signer *s = dl_signer_begin(memory, private_key, p, strategy, &sponges);
    (strategy->packed ? expand_packed_matrix : expand_matrix)(s, &sponges);
    return s;
}

/* The matrix is public, and comes last. */
void dl_signer_wipe(void *memory)
{
    dl_wipe(memory, (size_t)(((dl_signer *)memory)->matrix - (uint8_t *)memory));
}
