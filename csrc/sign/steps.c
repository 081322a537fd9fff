/* What a strategy means: its kind, and the form that each step takes. This runs once, when a signer
 * is built, so that the loop has no choices left to make. */
#include "sign/steps.h"

/* Two records with one tag would draw the same masks. */
static int repeats_a_tag(const dl_strategy *s)
{
    int repeats = 0;
    for (unsigned n = 0; n < s->nonce; n++)
        repeats |= dl_policy_at(n)->tag == dl_policy_at(s->nonce)->tag;
    for (unsigned n = 0; n < s->order; n++)
        repeats |= dl_order_at(n)->tag == dl_order_at(s->order)->tag;
    return repeats;
}

dl_kind dl_strategy_kind(const dl_strategy *s)
{
    const dl_policy *policy = dl_policy_at(s->nonce);
    const dl_order *order = dl_order_at(s->order);
    if (!policy || !order || repeats_a_tag(s) || s->early_exit > DL_EXIT_COEFFICIENT ||
        s->product > DL_PRODUCT_PSPM_NTT || s->reduction > DL_REDUCTION_TAILORED ||
        s->cache > DL_CACHE_SUM || s->memory > DL_MEMORY_MINIMAL || s->schedule > DL_SCHEDULE_LANES)
        return DL_KIND_UNKNOWN;
    const dl_kind reuse =
        dl_checks_z_first(order) ? policy->kind_if_z_first : policy->kind_if_r0_first;
    return dl_worse_kind(reuse, dl_worse_kind(dl_order_kind(order), dl_mask_of(s)->kind));
}

/* Only `auto` takes the back end's fused steps, so that the papers' techniques are compared on the
 * same kernels. */
static int is_auto(const dl_strategy *s)
{
    return s->product == DL_PRODUCT_AUTO;
}

int dl_commits_at_once(const dl_strategy *s)
{
    return is_auto(s) && s->nonce == DL_NONCE_FRESH && !s->packed;
}

int dl_exits_early(const dl_strategy *s)
{
    return is_auto(s) || s->early_exit != DL_EXIT_VECTOR;
}

/* The tailored reduction leaves large values, and a row of A y must still fit the inverse NTT. It
 * does up to Dilithium2, as in the paper, and there only just: at 0.995 * 2^23 in portable C. */
enum { TAILORED_GAMMA1 = 1 << 17, TAILORED_L = 4 };
_Static_assert(DL_ROW_FITS(PORTABLE, TAILORED_L, DL_TAILORED_NTT_OUT(PORTABLE, TAILORED_GAMMA1)) &&
                   DL_ROW_FITS(VECTOR, TAILORED_L, DL_TAILORED_NTT_OUT(VECTOR, TAILORED_GAMMA1)),
               "A y fits after the tailored reduction");

static dl_first_layer mask_layer(const dl_params *p, const dl_strategy *s)
{
    const int fits = p->gamma1 <= TAILORED_GAMMA1 && p->l <= TAILORED_L;
    return s->reduction == DL_REDUCTION_TAILORED && fits ? DL_FIRST_TAILORED : DL_FIRST_FULL;
}

static dl_row_step *row_step(const dl_params *p, const dl_strategy *s)
{
    if (s->nonce == DL_NONCE_FRESH || p->l == 1)
        return dl_row_afresh;
    return s->cache == DL_CACHE_PRODUCTS ? dl_row_from_products : dl_row_from_sum;
}

static dl_sum_step *sum_step(const dl_strategy *s)
{
    if (s->early_exit == DL_EXIT_COEFFICIENT)
        return dl_sum_by_coefficient;
    if (is_auto(s))
        return dl_sum_fused;
    return dl_exits_early(s) ? dl_sum_by_polynomial : dl_sum_by_vector;
}

static dl_hint_step *hint_step(const dl_strategy *s)
{
    if (is_auto(s) && !s->packed)
        return dl_hints_fused;
    return dl_exits_early(s) ? dl_hints_by_row : dl_hints_by_vector;
}

dl_steps dl_choose_steps(const dl_params *p, const dl_strategy *s, const dl_kernels *kernels)
{
    const dl_order *order = dl_order_at(s->order);
    /* r0 fails more often than z. With fresh masks the order decides only which is named. */
    const int free_order = is_auto(s) && s->nonce == DL_NONCE_FRESH && s->order == DL_ORDER_Z;
    /* Masks that are drawn ahead in vain cost less if they are left packed. Only those that refuse
     * no candidate can be, and dl_sponges_squeeze_into takes the 64-byte seed of round 3.1 on. */
    const int packed =
        dl_has_lanes(kernels) && dl_mask_of(s) == &dl_uniform_mask && p->mu_bytes == 64 && !p->aes;
    return (dl_steps){
        .policy = dl_policy_at(s->nonce),
        .order = order,
        .unwatched_order = free_order ? dl_order_at(DL_ORDER_R0) : order,
        .z_first = dl_checks_z_first(order),
        .draw = packed ? dl_draw_packed : dl_draw_sampled,
        .commit = dl_commits_at_once(s) ? dl_commit_at_once : dl_commit_by_rows,
        .multiply_row = row_step(p, s),
        .add_and_check = sum_step(s),
        .make_hints = hint_step(s),
        .count = is_auto(s) ? dl_count_as_ntt : dl_count_as_done,
        .masks_packed = packed,
        .mask_layer = mask_layer(p, s),
    };
}
