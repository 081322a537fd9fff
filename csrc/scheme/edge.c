/* Masks with a thinned edge: the Improved-Sampling of Ravi's slides. THEY LEAK THE KEY.
 *
 * A candidate at depth j = |y| - (gamma1 - beta) >= 0 is kept with probability f(j). As f never
 * rises, that is the event j < J for a cut-off J with P(J > j) = f(j), which one pass over the
 * table gives. Looking f up for every candidate without a secret address would cost 256 passes.
 * So eight fields of the stream make eight cut-offs, and each edge candidate uses up the next.
 *
 * A polynomial has about 256 beta / gamma1 edge candidates. While that is at most 1, the stream's
 * first eight fields serve the whole polynomial: a ninth edge candidate meets the first cut-off
 * again, with a probability of about 10^-6 at worst, and below 10^-11 for the published sets. On a
 * wider edge, every eight candidates follow eight cut-offs of their own, and none is used twice. */
#include "kernels/ref/bits.h"
#include "scheme/sample.h"

int dl_edge_is_wide(const dl_params *p, const uint32_t *weights)
{
    if (DL_N * p->beta <= p->gamma1)
        return 0;
    /* Weights of only 0 and 1 make every cut-off the same, so eight are enough. */
    for (int32_t j = 0; j <= p->beta; j++)
        if (weights[j] && weights[j] < UINT32_C(1) << p->z_bits)
            return 1;
    return 0;
}

static void draw_cutoffs(dl_job *job, const uint8_t *bytes)
{
    const dl_params *p = job->context;
    const dl_strategy *strategy = job->detail;
    int32_t uniform[8];
    dl_read_group(uniform, bytes, p->z_bits);
    job->kernels->edge_cutoffs(job->scratch, uniform, strategy->edge_weights,
                               (unsigned)p->beta + 1);
}

/* Appends to the first `filled` coefficients of y, which must have room for all the groups. */
static unsigned take_groups(dl_job *job, dl_poly *y, unsigned filled, const uint8_t *in,
                            unsigned groups)
{
    const dl_params *p = job->context;
    const dl_field_rule rule = dl_mask_rule(p);
    const unsigned end = job->kernels->sample_fields(y, filled, in, groups, &rule);
    return job->kernels->thin(y, filled, end, job->scratch, p->gamma1 - p->beta);
}

/* One group that may not fit. */
static void take_last_group(dl_job *job, const uint8_t *in)
{
    dl_poly *y = job->output, spare;
    const unsigned kept = take_groups(job, &spare, 0, in, 1);
    const unsigned taken = DL_MIN(kept, DL_N - job->filled);
    memcpy(y->c + job->filled, spare.c, taken * sizeof *spare.c);
    job->filled += taken;
    dl_wipe(spare.c, 16 * sizeof *spare.c);
}

void dl_take_thinned_mask(dl_job *job, const uint8_t *bytes, unsigned count)
{
    const dl_params *p = job->context;
    const dl_strategy *strategy = job->detail;
    const unsigned bits = p->z_bits, groups = count / bits;
    const unsigned wide = (unsigned)dl_edge_is_wide(p, strategy->edge_weights);
    unsigned group = 0;
    while (group + wide < groups && job->filled < DL_N) {
        if (wide || (!group && !job->filled))
            draw_cutoffs(job, bytes + bits * group++);
        const unsigned fitting = DL_MIN((DL_N - job->filled) / 8, wide ? 1 : groups - group);
        if (fitting)
            job->filled = take_groups(job, job->output, job->filled, bytes + bits * group, fitting);
        else
            take_last_group(job, bytes + bits * group);
        group += fitting ? fitting : 1;
    }
    if (job->filled < DL_N)
        dl_job_more(job, group * bits);
}
