#include "lowmem/pieces.h"

#include "kernels/ref/bits.h"
#include "kernels/ref/field.h"
#include "kernels/ref/ref.h"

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

void dl_get_poly(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    for (unsigned group = 0; group < DL_GROUPS; group++)
        dl_get_group(a->c + 8 * group, in + group * bits, bits, top);
}

/* Uses one block of the stream, from coefficient j on, and returns the next j. A block holds 56
 * whole candidates. */
DL_NOINLINE static unsigned add_block(dl_row *w, unsigned j, dl_shake *shake, const dl_poly *v_hat)
{
    for (unsigned at = 0; at < DL_RATE_128; at += 3) {
        const uint32_t bits = *dl_shake_byte(shake, at) | *dl_shake_byte(shake, at + 1) << 8 |
                              (*dl_shake_byte(shake, at + 2) & 0x7f) << 16;
        const int32_t a = (int32_t)dl_declassified(bits, DL_PUBLIC_RHO);
        if (a >= DL_Q)
            continue;
        dl_row_set(w, j, dl_reduce(dl_row_get(w, j) + dl_montgomery((int64_t)a * v_hat->c[j])));
        if (++j == DL_N)
            break;
    }
    return j;
}

void dl_add_matrix_term(dl_row *w, dl_shake *shake, const uint8_t *rho, unsigned row,
                        unsigned column, const dl_poly *v_hat)
{
    if (column == 0)
        memset(w, 0, sizeof *w);
    dl_shake_stream(shake, DL_RATE_128, rho, 32, 256 * row + column);
    for (unsigned j = 0; j < DL_N; j = add_block(w, j, shake, v_hat))
        dl_shake_permute(shake);
}

void dl_finish_row(dl_poly *out, const dl_row *w)
{
    for (unsigned j = 0; j < DL_N; j++)
        out->c[j] = dl_row_get(w, j);
    dl_ref_inverse_ntt(out);
}

/* The shuffle, on the list of nonzero coefficients. Entry n keeps sign bit n. */
void dl_sample_sparse(dl_sparse *c, dl_shake *shake, const uint8_t *c_tilde, const dl_params *p)
{
    dl_stream_digest(c->signs, sizeof c->signs, shake, c_tilde, p->c_tilde_bytes);
    for (unsigned n = 0; n < p->tau; n++) {
        const unsigned i = DL_N - p->tau + n;
        do
            dl_shake_squeeze(shake, &c->position[n], 1);
        while (c->position[n] > i);
        for (unsigned m = 0; m < n; m++)
            if (c->position[m] == c->position[n])
                c->position[m] = (uint8_t)i;
    }
}

/* sum += factor X^start (value[0] + ... + value[7] X^7), for start < 512. */
DL_INLINE void add_shifted(dl_poly *sum, const int32_t value[8], unsigned start, int32_t factor)
{
    if (start % DL_N <= DL_N - 8) {
        int32_t *restrict to = sum->c + start % DL_N;
        factor = start < DL_N ? factor : -factor;
        DL_PRAGMA(GCC unroll 8) /* even when built for size */
        for (unsigned j = 0; j < 8; j++)
            to[j] += factor * value[j];
    } else {
        for (unsigned j = 0; j < 8; j++, start++)
            sum->c[start % DL_N] += (start < DL_N ? factor : -factor) * value[j];
    }
}

void dl_add_sparse_product(dl_poly *sum, const dl_sparse *c, unsigned tau, const dl_packed *a,
                           int32_t factor)
{
    for (unsigned group = 0; group < DL_GROUPS; group++) {
        int32_t value[8];
        dl_get_group(value, a->bytes + group * a->bits, a->bits, a->top);
        for (unsigned n = 0; n < tau; n++)
            add_shifted(sum, value, 8 * group + c->position[n], factor * dl_sparse_sign(c, n));
    }
}

void dl_stream_message(uint8_t *mu, dl_shake *shake, const uint8_t *tr, const dl_message *message,
                       const dl_params *p)
{
    if (message->is_mu) {
        memcpy(mu, message->data, p->mu_bytes);
        return;
    }
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, tr, p->tr_bytes);
    dl_shake_absorb(shake, message->prefix, message->prefix_bytes);
    dl_shake_absorb(shake, message->data, message->data_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, mu, p->mu_bytes);
}

void dl_stream_digest(uint8_t *out, size_t out_bytes, dl_shake *shake, const uint8_t *in,
                      size_t in_bytes)
{
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, in, in_bytes);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, out, out_bytes);
}

/* A little more than the deepest calls take with gcc 12. For another compiler or core, define it
 * from -fstack-usage. */
#ifndef DL_LOWMEM_STACK_WIPE_BYTES
#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#define DL_LOWMEM_STACK_WIPE_BYTES (UINTPTR_MAX > UINT32_MAX ? 2048 : 640)
#elif !defined(__OPTIMIZE_SIZE__)
#define DL_LOWMEM_STACK_WIPE_BYTES 640
#elif __ARM_ARCH_ISA_THUMB == 1
#define DL_LOWMEM_STACK_WIPE_BYTES 384
#else
#define DL_LOWMEM_STACK_WIPE_BYTES 336
#endif
#endif

DL_NOINLINE void dl_wipe_stack(void)
{
    volatile uint32_t used[DL_LOWMEM_STACK_WIPE_BYTES / 4];
    for (unsigned n = 0; n < sizeof used / sizeof *used; n++)
        used[n] = 0;
}
