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

#if DL_HAS_VECTORS /* a host, which has the stack for the quicker portable kernel */
void dl_lowmem_unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    dl_ref_unpack(a, in, bits, top);
}

void dl_lowmem_unpack_short(dl_short *out, const uint8_t *in, unsigned bits, int32_t top)
{
    dl_poly a;
    dl_ref_unpack(&a, in, bits, top);
    dl_narrow(out, &a);
    dl_wipe(&a, sizeof a);
}
#else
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
#endif

void dl_lowmem_pack(uint8_t *out, dl_poly *a, unsigned bits)
{
    for (unsigned group = 0; group < DL_GROUPS; group++)
        dl_put_group(out + group * bits, a->c + 8 * group, bits, 0);
}

void dl_lowmem_split_row(dl_row *row, dl_poly *w, const dl_params *p)
{
    for (unsigned j = 0; j < DL_N; j++) {
        int32_t w0;
        w->c[j] = dl_decompose(&w0, dl_positive(w->c[j]), p);
        dl_row_set(row, j, 2 * w0 + (-w->c[j] >> 31));
    }
    dl_lowmem_pack((uint8_t *)w, w, p->w1_bits);
}

/* Where a long product is cheap, one reduction serves for both the product and the sum. Its result
 * is below q/2 + (2^45 + 10 q^2) / 2^32 < 0.53 q. */
DL_INLINE int32_t add_product(int32_t w, int64_t product)
{
    enum { TWO_32 = -4186625 }; /* modulo q */
    return DL_64_BIT ? dl_montgomery((int64_t)w * TWO_32 + product)
                     : dl_reduce(w + dl_montgomery(product));
}

unsigned dl_lowmem_add_candidates(dl_row *w, unsigned first, const uint8_t *in,
                                  const dl_poly *v_hat, unsigned count)
{
    size_t j = first;
    for (const uint8_t *end = in + 3 * count; in != end; in += 3) {
        const int32_t read = DL_64_BIT ? (int32_t)(dl_load32(in) & 0x7fffff) : dl_candidate_at(in);
        const int32_t a = (int32_t)dl_declassified((uint32_t)read, DL_PUBLIC_RHO);
        if (a >= DL_Q)
            continue;
        dl_row_set(w, j, add_product(dl_row_get(w, j), (int64_t)a * v_hat->c[j]));
        if (++j == DL_N)
            break;
    }
    return (unsigned)j;
}

/* In a vector if there may be one, which unrolling would prevent; or else in registers. */
#if DL_64_BIT
#define EIGHT_AT_ONCE DL_PRAGMA(GCC unroll 1)
#else
#define EIGHT_AT_ONCE DL_ALWAYS_UNROLL(8)
#endif

void dl_lowmem_sum_shifts(int32_t sum[8], const dl_shift_table *a, const dl_sparse *c, unsigned tau,
                          unsigned first)
{
    int32_t total[8];
    DL_ALWAYS_UNROLL(8)
    for (unsigned j = 0; j < 8; j++)
        total[j] = 0;
    for (unsigned n = 0; n < tau; n++) {
        /* Below zero, the term has come round the top and changed its sign. */
        const int32_t last = (int32_t)first + 7 - c->position[n];
        const int16_t sign = (int16_t)((last ^ ((int32_t)n - c->negative)) >> 31 | 1);
        const dl_short *term = (const dl_short *)a + 1 + (uint8_t)last;
        EIGHT_AT_ONCE
        for (unsigned j = 0; j < 8; j++)
            total[j] += sign * term[j];
    }
    DL_ALWAYS_UNROLL(8)
    for (unsigned j = 0; j < 8; j++)
        sum[j] = total[j];
}
