/* Masks with a thinned edge: the Improved-Sampling of Ravi's slides. THEY LEAK THE KEY.
 *
 * A candidate at depth j = |y| - (gamma1 - beta) >= 0 is kept with probability f(j). As f never
 * rises, that is the event j < J for a cut-off J with P(J > j) = f(j), which one pass over the
 * table gives. Looking f up for every candidate without a secret address would cost 256 passes.
 * But edge candidates are rare, about 0.2 to a polynomial, so the stream's first eight fields make
 * eight cut-offs, and each edge candidate uses up the next by a masked rotation. A ninth would
 * meet the first cut-off again, with a probability below 10^-11 for the published sets. */
#include "kernels/ref/bits.h"
#include "scheme/sample.h"

/* Eight cut-offs of 16 bits. */
static void draw_cutoffs(uint64_t cutoffs[2], const uint8_t *bytes, const dl_params *p,
                         const uint32_t *weights)
{
    int32_t uniform[8];
    dl_read_group(uniform, bytes, p->z_bits);
    cutoffs[0] = cutoffs[1] = 0;
    for (unsigned n = 0; n < 8; n++) {
        uint32_t cutoff = 0;
        for (int32_t j = 0; j <= p->beta; j++)
            cutoff += ((uint32_t)uniform[n] - weights[j]) >> 31;
        cutoffs[n / 4] |= (uint64_t)cutoff << 16 * (n % 4);
    }
}

/* Drops the refused ones among the candidates from `kept` to `end`. Returns the new end. */
static unsigned thin(dl_poly *y, unsigned kept, unsigned end, uint64_t cutoffs[2], int32_t inner)
{
    uint64_t low = cutoffs[0], high = cutoffs[1];
    for (unsigned j = kept; j < end; j++) {
        const int32_t value = y->c[j], sign = value >> 31;
        const int32_t depth = (value ^ sign) - sign - inner;
        y->c[kept] = value;
        kept += dl_declassified((uint32_t)(depth - (int32_t)(low & 0xffff)) >> 31,
                                DL_PUBLIC_ACCEPT_BITS);
        const uint64_t on_edge = (uint64_t)(int64_t)(~depth >> 31);
        const uint64_t next_low = low >> 16 | high << 48, next_high = high >> 16 | low << 48;
        low ^= (low ^ next_low) & on_edge;
        high ^= (high ^ next_high) & on_edge;
    }
    cutoffs[0] = low, cutoffs[1] = high;
    return kept;
}

void dl_take_thinned_mask(dl_job *job, const uint8_t *bytes, unsigned count)
{
    const dl_params *p = job->context;
    const dl_strategy *strategy = job->detail;
    const dl_field_rule rule = dl_mask_rule(p);
    unsigned group = 0;
    const unsigned groups = count / rule.bits;
    if (!job->filled)
        draw_cutoffs(job->scratch, bytes + group++, p, strategy->edge_weights);

    /* Whole groups go straight into the mask while they fit. The last few go through `spare`. */
    dl_poly *y = job->output, spare;
    while (group < groups && job->filled < DL_N) {
        const unsigned room = DL_N - job->filled, fitting = DL_MIN(room / 8, groups - group);
        const uint8_t *in = bytes + group * rule.bits;
        if (fitting) {
            const unsigned end = job->kernels->sample_fields(y, job->filled, in, fitting, &rule);
            job->filled = thin(y, job->filled, end, job->scratch, p->gamma1 - p->beta);
            group += fitting;
        } else {
            const unsigned end = job->kernels->sample_fields(&spare, 0, in, 1, &rule);
            const unsigned kept = thin(&spare, 0, end, job->scratch, p->gamma1 - p->beta);
            memcpy(y->c + job->filled, spare.c, DL_MIN(kept, room) * sizeof *spare.c);
            job->filled += DL_MIN(kept, room);
            dl_wipe(spare.c, 16 * sizeof *spare.c);
            group++;
        }
    }
    if (job->filled < DL_N)
        dl_job_more(job, groups * rule.bits);
}
