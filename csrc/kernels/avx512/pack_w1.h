/* The packing in kernels/vector/commit.h, for VBMI and VBMI2. */

/* Eight results of round_to_16. Each lane gathers its own eight fields, and then trades every other
 * one with its neighbour. */
DL_INLINE void pack_16(uint8_t *out, const vec x[8])
{
    __m512i fields = NATIVE(x[0] << 28);
    DL_UNROLL(7)
    for (unsigned n = 1; n < 8; n++)
        fields = _mm512_shrdi_epi32(fields, NATIVE(x[n]), 4);
    const wide both = (wide)fields, traded = (both >> 4 ^ both >> 32) & 0x0f0f0f0f;
    const vec pairs = (vec) ~(both ^ traded << 4 ^ traded << 32);
    const vec places = (VEC_INDEX & 1) * 32 + (VEC_INDEX >> 1 & 1) * 4 + (VEC_INDEX >> 2);
    vec_store(out, vec_permute_bytes(pairs, places * EACH_BYTE + 0x18100800));
}

/* Four results of round_to_44. */
DL_INLINE void pack_44(uint8_t *out, const uint8_t *end, const vec r1[4])
{
    (void)end;
    const __m512i from_bit_20 = _mm512_set1_epi64(0x3434343414141414);
    __m512i bytes = _mm512_multishift_epi64_epi8(from_bit_20, NATIVE(r1[0]));
    DL_UNROLL(3)
    for (unsigned n = 1; n < 4; n++)
        bytes = _mm512_mask_multishift_epi64_epi8(bytes, 0x1111111111111111u << n, from_bit_20,
                                                  NATIVE(r1[n]));
    const vec places = ((VEC_INDEX & 3) * 16 + (VEC_INDEX >> 2)) * EACH_BYTE + 0x0c080400;
    const vec pairs = (vec)_mm512_maddubs_epi16(NATIVE(vec_permute_bytes((vec)bytes, places)),
                                                _mm512_set1_epi16(1 | 256 << 6));
#define THREE_OF_FOUR(n) (4 * VEC_INDEX + (n)) * 4 / 3 << 8 * (n)
    const vec dense = THREE_OF_FOUR(0) | THREE_OF_FOUR(1) | THREE_OF_FOUR(2) | THREE_OF_FOUR(3);
    vec_store_bytes(out, vec_permute_bytes(vec_halves(pairs, vec_all(1 | 65536 << 12)), dense), 48);
}
