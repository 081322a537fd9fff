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
