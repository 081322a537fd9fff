/* The fused commitment, which packs w1 as it decomposes w. */
#include "kernels/unfused.h"

/* The w1 of sixteen coefficients takes 2 * bits bytes, which is less than a vector. */
DL_INLINE void decompose_and_pack(dl_poly *w, uint8_t *w1, const dl_params *p, unsigned bits)
{
    /* The reciprocal has 30 bits and is just short, so only a tie changes: it rounds down. */
    const int32_t step = 2 * p->gamma2, shift = 30 - __builtin_clz((unsigned)step);
    const vec reciprocal = vec_all((int32_t)(((INT64_C(1) << (31 + shift)) - 1) / step));
    const vec values = vec_all(p->w1_values);
    EACH (n, DL_N / 16) {
        vec r[4], r1[4];
        vec_load_four(r, w->c + 16 * n);
        EACH (i, 4) {
            const vec positive = vec_positive(r[i]);
            const vec high = vrshlq_s32(vqdmulhq_s32(positive, reciprocal), vec_all(-shift));
            const vec wraps = high == values;
            vec_store(w->c + 16 * n + i * VEC, positive - high * step + wraps);
            r1[i] = high & ~wraps;
        }
        if (bits == 4) {
            const uint16x8_t bytes = (uint16x8_t)vec_low_bytes(r1[0], r1[1], r1[2], r1[3]);
            vst1_u8(w1 + 8 * n, vmovn_u16(vsraq_n_u16(bytes, bytes, 4)));
        } else {
            const vec merged = vec_merge_fields(r1[0], r1[1], r1[2], r1[3], bits);
            const vec three_of_four = {0x04020100, 0x09080605, 0x0e0d0c0a, 0};
            store_before(w1 + 12 * n, w1 + 32 * bits, vec_shuffle_bytes(merged, three_of_four), 12);
        }
    }
}

static void commit(const dl_kernels *k, dl_poly *w0, uint8_t *w1, const dl_poly *a,
                   const dl_masks *masks, dl_poly *scratch, const dl_params *p)
{
    if (p->w1_bits != 4 && p->w1_bits != 6) {
        dl_unfused_commit(k, w0, w1, a, masks, scratch, p);
        return;
    }
    dl_transform_masks(k, masks, p->l, p);
    for (unsigned row = 0; row < p->k; row++, w1 += 32 * p->w1_bits) {
        k->dot(&w0[row], a + row * p->l, masks->y_hat, p->l);
        k->inverse_ntt(&w0[row]);
        if (p->w1_bits == 4)
            decompose_and_pack(&w0[row], w1, p, 4);
        else
            decompose_and_pack(&w0[row], w1, p, 6);
    }
}

#define NEON_COMMIT .prepare_row = dl_unfused_prepare_row, .commit = commit
