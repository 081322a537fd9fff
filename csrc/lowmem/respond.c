/* The four checks and the signature, a few coefficients at a time. Neither y nor z is ever held. */
#include "kernels/ref/field.h"
#include "lowmem/signing.h"
#include "scheme/encoding.h"

/* The z and r0 checks gather a verdict of all ones or 0, which is secret unless they stop at the
 * first coefficient that fails. */
DL_INLINE int stops_singly(const dl_streamer *s)
{
    return s->method->strategy->early_exit == DL_EXIT_COEFFICIENT;
}

DL_INLINE int stops_here(int singly, int32_t failed)
{
    return singly && dl_declassified((uint32_t)failed, DL_PUBLIC_POSITION);
}

/* `stop` is the coefficient at which the check stopped, or 256. */
static int check_passed(const dl_streamer *s, int32_t failed, unsigned stop)
{
    DL_COUNT(s, coefficients, DL_MIN(stop + 1, DL_N));
    return !dl_declassified((uint32_t)failed, DL_PUBLIC_VERDICT);
}

/* y is squeezed sixteen fields at a time, and a word is read from the start of each. */
enum { MOST_MASK_BYTES = 2 * 22 };

DL_NOINLINE static int z_passes(dl_streamer *s, const dl_short *cs1)
{
    uint8_t bytes[MOST_MASK_BYTES + 3];
    const int singly = stops_singly(s);
    const unsigned bits = s->p->z_bits, fields = singly ? 8 : 16; /* or it would squeeze in vain */
    int32_t failed = 0;
    for (unsigned j = 0; j < DL_N;) {
        dl_shake_squeeze(&s->space->shake, bytes, fields * bits / 8);
        const int32_t top = s->p->mask_top, bound = s->p->gamma1 - s->p->beta;
        for (unsigned at = 0; at < fields * bits; at += bits, j++) {
            const uint32_t field = dl_load32(bytes + at / 8) >> at % 8 & ~(UINT32_MAX << bits);
            failed |= dl_reaches(top - (int32_t)field + cs1[j], bound);
            if (stops_here(singly, failed))
                return check_passed(s, failed, j);
        }
    }
    return check_passed(s, failed, DL_N);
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

/* The row holds 2 w0 - (w1 != 0), and w0 - c s2 takes the place of w0. */
DL_HOT DL_NOINLINE static int r0_passes(dl_streamer *s, dl_row *w, const dl_short *cs2)
{
    const int singly = stops_singly(s);
    const int32_t bound = s->p->gamma2 - s->p->beta;
    int32_t failed = 0;
    unsigned j;
    for (j = 0; j < DL_N; j++) {
        const int32_t doubled = dl_row_get(w, j) - 2 * cs2[j];
        dl_row_set(w, j, doubled);
        failed |= dl_reaches((doubled + 1) >> 1, bound);
        if (stops_here(singly, failed))
            break;
    }
    return check_passed(s, failed, j);
}

/* What the rows have shown so far. Both are secret until every r0 and z check has passed. */
typedef struct {
    int32_t ct0_failed;
    uint32_t weight;
} hint_check;

/* dl_make_hint for e = w0 - c s2 + c t0 is whether 2 e - (w1 != 0) exceeds 2 gamma2 in size. Byte n
 * of a map is written once coefficient 8 n + 7 has been read, so it may lie at the row's start. */
DL_HOT DL_NOINLINE static void make_hints(const dl_streamer *s, hint_check *check, const dl_row *w,
                                          uint8_t *map, const dl_shift_table *t0)
{
    for (unsigned first = 0; first < DL_N; first += 8) {
        int32_t ct0[8], failed = 0;
        DL_SUM_SHIFTS(ct0, t0, &s->space->c, s->p->tau, first);
        const int32_t gamma2 = s->p->gamma2;
        uint32_t byte = 0, weight = 0;
        for (unsigned j = 8; j--;) {
            const int32_t doubled = dl_row_get(w, first + j) + 2 * ct0[j];
            const uint32_t hint = (uint32_t)dl_reaches(doubled, 2 * gamma2 + 1) >> 31;
            failed |= dl_reaches(ct0[j], gamma2);
            byte = 2 * byte + hint, weight += hint;
        }
        *map++ = (uint8_t)byte;
        check->ct0_failed |= failed, check->weight += weight;
    }
}

DL_INLINE void hint_row(dl_streamer *s, hint_check *check, const dl_row *w, unsigned row)
{
    make_hints(s, check, w, s->hints + 32 * row, dl_tabulate_t0(s, row));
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

/* A field of z is that of y less c s1, and it has passed its check, so it borrows nothing from the
 * next. So c s1 is subtracted from the bytes of y as from one long integer. */
DL_NOINLINE static void write_z(dl_streamer *s, uint8_t *out, const dl_short *cs1)
{
    const unsigned bits = s->p->z_bits;
    for (unsigned first = 0; first < DL_N; first += 16) {
        uint8_t bytes[MOST_MASK_BYTES], *const z = out ? out + first / 8 * bits : bytes;
        dl_shake_squeeze(&s->space->shake, bytes, 2 * bits);
        int32_t carry = 0;
        for (unsigned n = 0, next_field = 0; n < 2 * bits; n++, carry >>= 8) {
            if (next_field / 8 == n) { /* fields are wider than a byte */
                carry -= *cs1++ * (1 << next_field % 8);
                next_field += bits;
            }
            z[n] = (uint8_t)(carry += bytes[n]);
        }
        DL_DECLASSIFY(z, 2 * bits, DL_PUBLIC_OUTPUT);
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
