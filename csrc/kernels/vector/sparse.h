/* Products with the challenge by shifted additions. The totals stay in registers. */

/* The terms go by sign, so that no branch has to guess one. */
#define SHIFTED_SUM(type, out)                                                                     \
    enum { WORDS = sizeof(type) / sizeof start };                                                  \
    const uint64_t terms = _bzhi_u64(UINT64_MAX, c->count);                                        \
    for (unsigned first = 0; first < DL_N; first += VEC * WORDS) {                                 \
        type total[VEC];                                                                           \
        DL_UNROLL(16)                                                                              \
        for (unsigned n = 0; n < VEC; n++)                                                         \
            total[n] = (type){0} + start;                                                          \
        EACH_TERM(type, terms &~c->signs, +=)                                                      \
        EACH_TERM(type, terms &c->signs, -=)                                                       \
        DL_UNROLL(16)                                                                              \
        for (unsigned n = 0; n < VEC; n++)                                                         \
            vec_store(out + first + n * WORDS, (vec)total[n]);                                     \
    }

#define EACH_TERM(type, chosen, assign)                                                            \
    for (uint64_t left = chosen; left; left &= left - 1) {                                         \
        const size_t at = DL_N + first - c->position[__builtin_ctzll(left)];                       \
        DL_UNROLL(16)                                                                              \
        for (size_t n = 0; n < VEC; n++)                                                           \
            total[n] assign(type) vec_load(table + at + n * WORDS);                                \
    }

void DL_KERNEL(sparse32)(dl_poly *out, const uint32_t table[2 * DL_N], const dl_challenge *c,
                         uint32_t start)
{
    SHIFTED_SUM(uvec, out->c)
}

void DL_KERNEL(sparse64)(uint64_t out[DL_N], const uint64_t table[2 * DL_N], const dl_challenge *c,
                         uint64_t start)
{
    SHIFTED_SUM(wide, out)
}

void DL_KERNEL(sparse8)(dl_poly *out, const int8_t table[3 * DL_N], const dl_challenge *c,
                        unsigned eta)
{
    enum { COUNT = DL_N / sizeof(vec) };
    static const uint8_t terms_in_a_byte[8] = {0, 127, 63, 42, 31, 25, 21, 18};
    _Alignas(DL_ALIGNMENT) int8_t partial[DL_N];
    uint64_t signs = c->signs;
    size_t term = 0;
    do {
        const size_t first = term, end = DL_MIN(term + terms_in_a_byte[eta], c->count);
        vec_bytes total[COUNT] = {{0}};
        for (; term < end; term++, signs >>= 1) {
            const int8_t *shifted = table + DL_N * (1 + (signs & 1)) - c->position[term];
            DL_UNROLL(8)
            for (size_t n = 0; n < COUNT; n++)
                total[n] += (vec_bytes)vec_load(shifted + n * sizeof(vec));
        }
        DL_UNROLL(8)
        for (size_t n = 0; n < COUNT; n++)
            vec_store(partial + n * sizeof(vec), (vec)total[n]);
        __asm__("" : : "r"(partial) : "memory"); /* widening is cheaper from memory */
        FOR_EACH_VECTOR (j) {
            const vec more = vec_load_signed_bytes(partial + j);
            vec_store(out->c + j, first ? vec_load(out->c + j) + more : more);
        }
    } while (term < c->count);

    DL_UNROLL(8)
    for (size_t n = 0; n < COUNT; n++)
        vec_store(partial + n * sizeof(vec), (vec){0});
    __asm__ volatile("" : : "r"(partial) : "memory"); /* dl_wipe, without the call */
}

void DL_KERNEL(lane32)(dl_poly *out, const dl_poly *words, unsigned shift, unsigned bits,
                       int32_t bias)
{
    const uint32_t mask = _bzhi_u32(UINT32_MAX, bits);
    FOR_EACH_VECTOR (j)
        vec_store(out->c + j, (vec)((uvec)vec_load(words->c + j) >> shift & mask) - bias);
}

void DL_KERNEL(lane64)(dl_poly *out, const uint64_t words[DL_N], unsigned shift, unsigned bits,
                       int32_t bias)
{
    const uint32_t mask = _bzhi_u32(UINT32_MAX, bits);
    FOR_EACH_VECTOR (j) {
        const vec lane = vec_narrow((wide)vec_load(words + j) >> shift,
                                    (wide)vec_load(words + j + VEC / 2) >> shift);
        vec_store(out->c + j, (vec)((uvec)lane & mask) - bias);
    }
}
