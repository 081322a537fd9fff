/* The portable kernels that only the streaming code has. */
#include "lowmem/kernels.h"

#include "kernels/ref/bits.h"
#include "kernels/ref/field.h"

void dl_get_group(int32_t value[8], const uint8_t *in, unsigned bits, int32_t top)
{
    dl_read_group(value, in, bits);
    for (unsigned j = 0; top && j < 8; j++)
        value[j] = top - value[j];
}

void dl_put_group(uint8_t *out, int32_t value[8], unsigned bits, int32_t top)
{
    for (unsigned j = 0; top && j < 8; j++)
        value[j] = top - value[j];
    dl_write_group(out, value, bits);
}

void dl_lowmem_unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    for (unsigned group = 0; group < DL_GROUPS; group++)
        dl_get_group(a->c + 8 * group, in + group * bits, bits, top);
}

void dl_lowmem_unpack_short(dl_short *out, const uint8_t *in, unsigned bits, int32_t top)
{
    for (unsigned group = 0; group < DL_GROUPS; group++) {
        int32_t value[8];
        dl_get_group(value, in + group * bits, bits, top);
        for (unsigned j = 0; j < 8; j++)
            *out++ = (int16_t)value[j];
    }
}

void dl_lowmem_pack(uint8_t *out, dl_poly *a, unsigned bits)
{
    for (unsigned group = 0; group < DL_GROUPS; group++)
        dl_put_group(out + group * bits, a->c + 8 * group, bits, 0);
}

void dl_lowmem_high_bits(dl_poly *w, const dl_params *p)
{
    for (int32_t *next = w->c, w0; next < w->c + DL_N; next++)
        *next = dl_decompose(&w0, dl_positive(*next), p);
}

unsigned dl_lowmem_add_candidates(dl_row *w, unsigned j, const uint8_t *in, const dl_poly *v_hat,
                                  unsigned count)
{
    for (const uint8_t *end = in + 3 * count; in != end; in += 3) {
        const int32_t a = (int32_t)dl_declassified((uint32_t)dl_candidate_at(in), DL_PUBLIC_RHO);
        if (a >= DL_Q)
            continue;
        dl_row_set(w, j, dl_reduce(dl_row_get(w, j) + dl_montgomery((int64_t)a * v_hat->c[j])));
        if (++j == DL_N)
            break;
    }
    return j;
}

void dl_lowmem_add_shifts(dl_poly *sum, const uint8_t *positions, unsigned first,
                          const int32_t value[8], unsigned count)
{
    for (unsigned n = 0; n < count; n++) {
        unsigned start = first + positions[n];
        if (start % DL_N <= DL_N - 8) {
            int32_t *restrict to = sum->c + start % DL_N;
            const int32_t sign = start < DL_N ? 1 : -1;
            DL_PRAGMA(GCC unroll 8) /* even when built for size */
            for (unsigned j = 0; j < 8; j++)
                to[j] += sign * value[j];
        } else {
            for (unsigned j = 0; j < 8; j++, start++)
                sum->c[start % DL_N] += start < DL_N ? value[j] : -value[j];
        }
    }
}
