/* Products with the challenge by shifted additions. The totals stay in registers. */

/* a + b or a - b, on entries of `size` 32-bit words. */
DL_INLINE vec add_entries(vec a, vec b, unsigned size, int subtract)
{
    if (size == 2)
        return (vec)(subtract ? (wide)a - (wide)b : (wide)a + (wide)b);
    return (vec)(subtract ? (uvec)a - (uvec)b : (uvec)a + (uvec)b);
}

/* The terms go by sign, so that no branch has to guess one. */
DL_INLINE void shifted_sum(void *out, const void *table, const dl_challenge *c, vec start,
                           unsigned size)
{
    enum { HELD = VEC == 8 ? 8 : 16 }; /* vectors at a time: half of the registers */
    const uint64_t terms = LOW_BITS64(UINT64_MAX, c->count);
    for (size_t first = 0; first < DL_N * size; first += HELD * VEC) {
        vec total[HELD];
        DL_UNROLL(16)
        for (size_t n = 0; n < HELD; n++)
            total[n] = start;
        DL_UNROLL(2)
        for (int minus = 0; minus < 2; minus++)
            for (uint64_t left = terms & (minus ? c->signs : ~c->signs); left; left &= left - 1) {
                const size_t shift = DL_N - c->position[__builtin_ctzll(left)];
                vec_reader reader = vec_reader_at(table, first + shift * size);
                DL_UNROLL(16)
                for (size_t n = 0; n < HELD; n++)
                    total[n] = add_entries(total[n], vec_read(&reader), size, minus);
            }
        DL_UNROLL(16)
        for (size_t n = 0; n < HELD; n++)
            vec_store((uint32_t *)out + first + n * VEC, total[n]);
    }
}

void DL_KERNEL(sparse32)(dl_poly *out, const uint32_t table[2 * DL_N], const dl_challenge *c,
                         uint32_t start)
{
    shifted_sum(out, table, c, vec_all((int32_t)start), 1);
}

void DL_KERNEL(sparse64)(uint64_t out[DL_N], const uint64_t table[2 * DL_N], const dl_challenge *c,
                         uint64_t start)
{
    shifted_sum(out, table, c, (vec)((wide){0} + start), 2);
}

#ifdef __ARM_NEON
#include "kernels/neon/sparse8.h"
#else

/* Word t of a byte table holds entries t, t + 64, t + 128 and t + 192 of (-a, a, -a), so that any
 * shift of the polynomial is a run of 64 whole words. */
enum { WINDOW = DL_N / 4, WINDOW_VECS = WINDOW / VEC };
_Static_assert(4 * (2 * DL_N + WINDOW + VEC) <= sizeof(dl_byte_table), "the windows fit");

void DL_KERNEL(tabulate8)(dl_byte_table *table, const dl_poly *a)
{
    int8_t *words = table->bytes;
    DL_UNROLL(8)
    for (unsigned t = 0; t < WINDOW; t += VEC) {
#define ENTRY(n) ((uvec)vec_load(a->c + t + (n) * WINDOW) & 0xff)
        vec_bytes plus = (vec_bytes)(ENTRY(0) | ENTRY(1) << 8 | ENTRY(2) << 16 | ENTRY(3) << 24);
        vec_store(words + 4 * (2 * DL_N + t), (vec)-plus);
        DL_UNROLL(4)
        for (unsigned at = t; at < DL_N; at += WINDOW) {
            vec_store(words + 4 * at, (vec)-plus);
            vec_store(words + 4 * (DL_N + at), (vec)plus);
            plus = (vec_bytes)((uvec)plus >> 8 | (uvec)-plus << 24);
        }
    }
    vec_store(words + 4 * (2 * DL_N + WINDOW), (vec){0}); /* vec_add_window reads it, unused */
}

void DL_KERNEL(sparse8)(dl_poly *out, const dl_byte_table *table, const dl_challenge *c,
                        unsigned eta)
{
    static const uint8_t terms_in_a_byte[8] = {0, 127, 63, 42, 31, 25, 21, 18};
    vec_shorts even[WINDOW_VECS] = {{0}}, odd[WINDOW_VECS] = {{0}};
    _Alignas(DL_ALIGNMENT) vec_windows windows;
    vec_plan_windows(&windows, c);
    for (size_t term = 0; term < c->count;) {
        vec_bytes total[WINDOW_VECS] = {{0}};
        for (const size_t end = DL_MIN(term + terms_in_a_byte[eta], c->count); term < end; term++)
            vec_add_window(total, table->bytes, &windows, term);
        DL_UNROLL(8)
        for (size_t n = 0; n < WINDOW_VECS; n++) {
            even[n] += (vec_shorts)((uvec)total[n] << 8) >> 8;
            odd[n] += (vec_shorts)total[n] >> 8;
        }
    }
    DL_UNROLL(8)
    for (size_t n = 0; n < WINDOW_VECS; n++) {
        int32_t *at = out->c + n * VEC;
        vec_store(at, vec_halves((vec)even[n], vec_all(1)));
        vec_store(at + WINDOW, vec_halves((vec)odd[n], vec_all(1)));
        vec_store(at + 2 * WINDOW, (vec)even[n] >> 16);
        vec_store(at + 3 * WINDOW, (vec)odd[n] >> 16);
    }
}

#endif

void DL_KERNEL(lane32)(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits,
                       int32_t bias)
{
    const uint32_t mask = LOW_BITS32(UINT32_MAX, bits);
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, (vec)((uvec)vec_load(words->c + j) >> shift & mask) - bias);
}

void DL_KERNEL(lane64)(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                       int32_t bias)
{
    const uint32_t mask = LOW_BITS32(UINT32_MAX, bits);
    FOR_EACH_VECTOR (j) {
        const vec lane = vec_narrow((wide)vec_load(words + j) >> shift,
                                    (wide)vec_load(words + j + VEC / 2) >> shift);
        vec_store(out->c + j, (vec)((uvec)lane & mask) - bias);
    }
}
