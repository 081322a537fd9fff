/* The part of kernels/vector/arithmetic.h that has sums of 64 bits. */
#include "kernels/vector/field.h"

enum { SUMS = 8 }; /* vectors at a time, whose sums take half of the registers */

DL_INLINE void add_products(int64x2_t sums[SUMS][2], const int32_t *a, const int32_t *b, int first)
{
    EACH (group, SUMS / 4) {
        vec u[4], v[4];
        vec_load_four(u, a + 4 * VEC * group);
        vec_load_four(v, b + 4 * VEC * group);
        EACH (n, 4) {
            int64x2_t *sum = sums[4 * group + n];
            const int32x2_t u_low = vget_low_s32(u[n]), v_low = vget_low_s32(v[n]);
            sum[0] = first ? vmull_s32(u_low, v_low) : vmlal_s32(sum[0], u_low, v_low);
            sum[1] = first ? vmull_high_s32(u[n], v[n]) : vmlal_high_s32(sum[1], u[n], v[n]);
        }
    }
}

void DL_KERNEL(dot)(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count)
{
    if (count == 0) {
        memset(out, 0, sizeof *out);
        return;
    }
    for (size_t j = 0; j < DL_N; j += SUMS * VEC) {
        int64x2_t sums[SUMS][2];
        add_products(sums, a->c + j, b->c + j, 1);
        for (size_t i = 1; i < count; i++)
            add_products(sums, a[i].c + j, b[i].c + j, 0);
        EACH (n, SUMS)
            vec_store(out->c + j + n * VEC, vec_montgomery(sums[n][0], sums[n][1]));
    }
}

void DL_KERNEL(reduce_montgomery)(dl_poly *out, const int64_t *z)
{
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, vec_montgomery(vld1q_s64(z + j), vld1q_s64(z + j + 2)));
}

void DL_KERNEL(reduce_tailored)(dl_poly *out, const int64_t *z)
{
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, vec_tailored(vld1q_s64(z + j), vld1q_s64(z + j + 2)));
}
