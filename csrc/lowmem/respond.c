/* The four checks and the signature, eight coefficients at a time. Neither y nor z is ever held. */
#include "kernels/ref/field.h"
#include "lowmem/signing.h"
#include "scheme/encoding.h"

/* One polynomial's z or r0 check, as its coefficients go by. */
typedef struct {
    int32_t bound;
    int32_t failed; /* all ones or 0; secret unless `singly` */
    uint16_t formed;
    uint16_t singly; /* whether to stop at the first coefficient that fails */
} norm_check;

static norm_check start_check(const dl_streamer *s, int32_t gamma)
{
    return (norm_check){.bound = gamma - s->p->beta,
                        .singly = s->method->strategy->early_exit == DL_EXIT_COEFFICIENT};
}

/* Returns whether to go on. */
DL_INLINE int check_coefficient(norm_check *check, int32_t value)
{
    check->failed |= dl_reaches(value, check->bound);
    check->formed++;
    if (!check->singly)
        return 1;
    return !dl_declassified((uint32_t)check->failed, DL_PUBLIC_POSITION);
}

static int check_passed(const dl_streamer *s, const norm_check *check)
{
    DL_COUNT(s, coefficients, check->formed);
    return !dl_declassified((uint32_t)check->failed, DL_PUBLIC_VERDICT);
}

/* The fields of y are unpacked where they lie, at the end of z. */
DL_INLINE void next_z_group(dl_streamer *s, int32_t z[8], const dl_short *cs1)
{
    const unsigned bits = s->p->z_bits;
    uint8_t *fields = (uint8_t *)(z + 8) - bits;
    dl_shake_squeeze(&s->space->shake, fields, bits);
    dl_get_group(z, fields, bits, s->p->mask_top);
    for (unsigned j = 0; j < 8; j++)
        z[j] += cs1[j];
}

DL_NOINLINE static int z_passes(dl_streamer *s, const dl_short *cs1)
{
    norm_check check = start_check(s, s->p->gamma1);
    int32_t z[8];
    for (unsigned j = 0; j < DL_N; j++) {
        if (j % 8 == 0)
            next_z_group(s, z, cs1 + j);
        if (!check_coefficient(&check, z[j % 8]))
            break;
    }
    return check_passed(s, &check);
}

static int all_z_pass(dl_streamer *s)
{
    for (unsigned j = 0; j < s->p->l; j++) {
        const dl_short *cs1 = dl_multiply_secret(s, j);
        s->failed_polynomial = (uint8_t)j;
        dl_open_mask(s, j);
        if (!z_passes(s, cs1))
            return 0;
    }
    return 1;
}

/* Replaces w by w - c s2. If the check passes, that decomposes into w1 and w0 - c s2. */
DL_HOT DL_NOINLINE static int r0_passes(dl_streamer *s, dl_row *w, const dl_short *cs2)
{
    norm_check check = start_check(s, s->p->gamma2);
    for (unsigned j = 0; j < DL_N; j++) {
        int32_t r0;
        const int32_t w1 = dl_decompose(&r0, dl_row_get(w, j), s->p);
        r0 -= cs2[j];
        dl_row_set(w, j, dl_positive(w1 * 2 * s->p->gamma2 + r0));
        if (!check_coefficient(&check, r0))
            break;
    }
    return check_passed(s, &check);
}

/* What the rows have shown so far. Both are secret until every r0 and z check has passed. */
typedef struct {
    int32_t ct0_failed;
    uint32_t weight;
} hint_check;

/* From w - c s2, and c t0 in space->poly. Byte n of the map is written once coefficient 8 n + 7
 * has been read, so the map may lie at the start of the row. */
DL_HOT DL_NOINLINE static void make_hints(dl_streamer *s, hint_check *check, const dl_row *w,
                                          uint8_t *map)
{
    const int32_t gamma2 = s->p->gamma2;
    unsigned byte = 0;
    for (unsigned j = 0; j < DL_N; j++) {
        int32_t r0;
        const int32_t w1 = dl_decompose(&r0, dl_row_get(w, j), s->p), ct0 = s->space->poly.c[j];
        const uint32_t hint = dl_make_hint(r0 + ct0, w1, gamma2);
        check->ct0_failed |= dl_reaches(ct0, gamma2);
        check->weight += hint;
        byte = byte >> 1 | hint << 7;
        if (j % 8 == 7)
            map[j / 8] = (uint8_t)byte;
    }
}

static void hint_row(dl_streamer *s, hint_check *check, const dl_row *w, unsigned row)
{
    dl_multiply_t0(s, row);
    make_hints(s, check, w, s->hints + 32 * row);
}

/* With one row at a time, the hints are made at once, to spare a third computation of w. The last
 * row is still there from the hash, so starting with it spares one more. The verdict is the same,
 * but the portable build keeps to the paper's order, as the baseline. */
static int all_r0_pass(dl_streamer *s, hint_check *hints)
{
    for (int n = -(DL_TUNED && s->minimal); n < (int)s->p->k - (DL_TUNED && s->minimal); n++) {
        const unsigned row = n < 0 ? s->p->k - 1 : (unsigned)n;
        dl_row *w = s->minimal ? s->w : &s->w[row];
        if (n < 0) {
            dl_count_recomputed_row(s);
        } else if (s->minimal) {
            dl_multiply_rows(s, row, 1);
            dl_leave_ntt_domain(s, w);
        }
        if (!r0_passes(s, w, dl_multiply_secret(s, s->p->l + row)))
            return 0;
        if (s->minimal)
            hint_row(s, hints, w, row);
    }
    return 1;
}

DL_NOINLINE static void write_z(dl_streamer *s, uint8_t *out, const dl_short *cs1)
{
    const unsigned bits = s->p->z_bits;
    for (unsigned group = 0; group < DL_GROUPS; group++) {
        int32_t z[8];
        next_z_group(s, z, cs1 + 8 * group);
        DL_DECLASSIFY(z, sizeof z, DL_PUBLIC_OUTPUT);
        if (out)
            dl_put_group(out + group * bits, z, bits, s->p->mask_top);
    }
}

/* z is formed a second time. Writing it during its check would put rejected values, which give
 * the key away, into the caller's memory. */
void dl_write_signature(dl_streamer *s, uint8_t *signature)
{
    const dl_params *p = s->p;
    for (unsigned j = 0; j < p->l; j++) {
        const dl_short *cs1 = dl_multiply_secret(s, j);
        dl_open_mask(s, j);
        write_z(s, signature ? signature + dl_z_at(p, j) : NULL, cs1);
    }
    if (!signature)
        return;
    DL_DECLASSIFY(s->hints, 32 * p->k, DL_PUBLIC_HINTS);
    memcpy(signature + dl_challenge_at(p), s->space->c_tilde, p->c_tilde_bytes);
    dl_encode_hints(signature + dl_hints_at(p), s->hints, p);
}

dl_outcome dl_stream_response(dl_streamer *s)
{
    const int z_first = s->method->strategy->order == DL_ORDER_Z;
    hint_check hints = {0, 0};
    if (z_first && !all_z_pass(s))
        return DL_REJECT_Z;
    if (!all_r0_pass(s, &hints))
        return DL_REJECT_R0;
    if (!z_first && !all_z_pass(s))
        return DL_REJECT_Z;
    for (unsigned row = 0; !s->minimal && row < s->p->k; row++)
        hint_row(s, &hints, &s->w[row], row);
    if (dl_declassified((uint32_t)hints.ct0_failed, DL_PUBLIC_VERDICT))
        return DL_REJECT_CT0;
    if (dl_declassified(hints.weight > s->p->omega, DL_PUBLIC_VERDICT))
        return DL_REJECT_HINT;
    return DL_ACCEPT;
}
