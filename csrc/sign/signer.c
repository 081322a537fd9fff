/* Steps 1 to 5: decode the private key, and expand it into the form that its strategy works from.
 */
#include "sign/signer.h"

#include "scheme/binding.h"
#include "scheme/encoding.h"

/* Returns the size of the tables; `arena` ends at the size of the whole. */
static size_t lay_out(dl_signer *s, const dl_params *p, const dl_strategy *strategy,
                      dl_arena *arena)
{
    const size_t matrix_bytes =
        p->k * p->l * (strategy->packed ? DL_PACKED_BYTES : sizeof(dl_poly));
    dl_take(arena, sizeof *s);
    dl_operand_init(&s->secrets, strategy->product, strategy, p, (int32_t)p->eta, s->kernels);
    dl_operand_init(&s->t0, dl_method_for_t(strategy->product), strategy, p, dl_t0_top(p),
                    s->kernels);
    s->s2_first = dl_s2_first(&s->secrets, p);

    size_t bytes = dl_operand_place(&s->secrets, arena, s->s2_first + p->k);
    bytes += dl_operand_place(&s->t0, arena, p->k);
    s->matrix = dl_take(arena, matrix_bytes);
    dl_take_polys(arena, dl_commits_at_once(strategy) ? DL_MAX_ROWS_AHEAD * p->l : 0);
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

/* Whatever departs from the standard goes into the mask seed. Fresh masks do not feel the order of
 * the standard's checks. */
static void bind(dl_signer *s, dl_sponges *sponges)
{
    _Static_assert(sizeof s->binding == DL_DESCRIPTION_BYTES, "the chain starts in place");
    const dl_order *order = s->steps.order;
    const dl_mask *mask = dl_mask_of(&s->strategy);
    dl_departures departures = {.policy = s->steps.policy->tag, .mask = mask->tag};
    if (departures.policy || dl_order_kind(order) != DL_KIND_STANDARD)
        departures.order = order->tag;
    s->binding_bytes = dl_describe(s->binding, s->p, &departures);
    mask->bind(s->binding, &s->strategy, s->p, sponges);
}

dl_rows dl_signer_rows(const dl_signer *s)
{
    const unsigned ahead = dl_commits_at_once(&s->strategy) ? s->kernels->rows_ahead : 0;
    dl_poly *matrix = (dl_poly *)s->matrix + ahead * s->p->l;
    return (dl_rows){.matrix = matrix, .columns = s->p->l, .p = s->p, .rho = s->rho};
}

void dl_signer_advance(const dl_signer *s, dl_rows *rows, dl_sponges *sponges)
{
    const unsigned before = rows->complete;
    dl_rows_advance(rows, sponges);
    for (unsigned row = before; row < rows->complete && dl_commits_at_once(&s->strategy); row++)
        s->kernels->prepare_row((dl_poly *)s->matrix + row * s->p->l, s->p);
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

__attribute__((noinline)) /* or its buffer would lie on the stack beside that of s1 and s2 */
static void
expand_t0(dl_signer *s, const uint8_t *private_key)
{
    const dl_params *p = s->p;
    _Alignas(DL_ALIGNMENT) dl_poly a;
    for (unsigned row = 0; row < p->k; row++) {
        s->kernels->unpack(&a, private_key + dl_t0_at(p, row), p->d, dl_t0_top(p));
        dl_operand_set(&s->t0, row, &a);
    }
    dl_wipe(&a, sizeof a);
}

const dl_signer *dl_signer_begin(void *memory, const uint8_t *private_key, const dl_params *p,
                                 const dl_strategy *strategy, dl_sponges *sponges)
{
    assert(dl_strategy_kind(strategy) != DL_KIND_UNKNOWN);
    dl_signer *s = memory;
    s->p = p;
    s->kernels = sponges->kernels;
    lay_out(s, p, strategy, &(dl_arena){memory, 0});
    s->steps = dl_choose_steps(p, strategy, s->kernels);
    s->strategy = *strategy;
    if (!strategy->max_attempts || strategy->max_attempts > DL_MASK_NONCES / p->l)
        s->strategy.max_attempts = DL_MASK_NONCES / p->l;
    memcpy(s->key, private_key + DL_KEY_K, sizeof s->key);
    memcpy(s->tr, private_key + DL_KEY_TR, p->tr_bytes);
    DL_DECLASSIFY(s->tr, p->tr_bytes, DL_PUBLIC_OUTPUT);
    memcpy(s->rho, private_key + DL_KEY_RHO, sizeof s->rho);
    DL_DECLASSIFY(s->rho, sizeof s->rho, DL_PUBLIC_RHO);
    bind(s, sponges);
    dl_operand_load_secrets(&s->secrets, private_key + dl_secret_at(p, 0), p);
    expand_t0(s, private_key);
    return s;
}

const dl_signer *dl_signer_expand(void *memory, const uint8_t *private_key, const dl_params *p,
                                  const dl_strategy *strategy, const dl_kernels *kernels)
{
    dl_sponges sponges; /* sees nothing secret */
    dl_sponges_init(&sponges, kernels);
    const dl_signer *s = dl_signer_begin(memory, private_key, p, strategy, &sponges);
    if (DL_HAS_VECTORS) /* portable transforms work in place */
        dl_wipe_frames();
    (strategy->packed ? expand_packed_matrix : expand_matrix)(s, &sponges);
    return s;
}

/* The matrix is public, and comes last. */
void dl_signer_wipe(void *memory)
{
    dl_wipe(memory, (size_t)(((dl_signer *)memory)->matrix - (uint8_t *)memory));
}
