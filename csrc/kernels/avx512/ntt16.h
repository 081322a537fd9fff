/* Products with the challenge through an NTT modulo p = 7681, in eight registers of 16-bit lanes.
 * They are exact, since |c a| <= 448 and the result is within 0.75 p.
 *
 * A butterfly pairs two registers, so before a layer its bit of the index is swapped from the lanes
 * to the registers. The inverse is a cyclic one, whose first three layers need no swap and few
 * factors, and then a twist. Bounds are in units of p; 16 bits hold 4.26. */

enum { SHORT_MODULUS = 7681, SHORT_MODULUS_INVERSE = -7679, SHORT_VECS = 8 };
typedef VECTOR_OF(uint16_t) shorts; /* unsigned, so that they may wrap */

#define EACH_SHORT(n) DL_UNROLL(8) for (unsigned n = 0; n < SHORT_VECS; n++)
/* The first register of each pair, and the pair's number. */
#define EACH_SHORT_PAIR(n, distance)                                                               \
    EACH_SHORT (n)                                                                                 \
        if (!(n & (distance)))
#define PAIR_NUMBER(n, distance) ((n) / (2 * (distance)) * (distance) + (n) % (distance))

DL_INLINE shorts all_shorts(int32_t value)
{
    return (shorts)vec_opaque((int32_t)((uint16_t)value * 65537u));
}

DL_INLINE shorts high_product(shorts a, shorts b)
{
    return (shorts)_mm512_mulhi_epi16(NATIVE(a), NATIVE(b));
}

/* a w / 2^16 by Montgomery, given w and w / p. Out: |a| 0.059 + 0.501 if |w| <= 0.501. */
DL_INLINE shorts times16(shorts a, shorts w, shorts quotient)
{
    return high_product(a, w) - high_product(a * quotient, all_shorts(SHORT_MODULUS));
}

DL_INLINE shorts times_entry(shorts a, const int16_t *table, unsigned entry)
{
    return times16(a, (shorts)vec_load(table + 64 * entry),
                   (shorts)vec_load(table + 64 * entry + 32));
}

/* Out: 0.8. */
DL_INLINE shorts shrink(shorts a)
{
    return a -
           (shorts)_mm512_mulhrs_epi16(NATIVE(a), _mm512_set1_epi16(4)) * all_shorts(SHORT_MODULUS);
}

/* How far apart the registers of a pair are, in the layer for that bit of the index. */
DL_INLINE unsigned distance_in(unsigned layer)
{
    return layer < 6 ? 1u << layer % 3 : 1;
}

/* Swaps a pair's bit with bit layer - 3 of the 32-bit lanes, or in layer 7 with their halves. */
DL_INLINE void swap_bits(shorts *a, shorts *b, unsigned layer)
{
    const shorts first = *a, second = *b;
    if (layer == 7) {
        *a = (shorts)vec_pair_halves((vec)first, (vec)second);
        *b = (shorts)_mm512_mask_shuffle_epi8(NATIVE(second), 0x3333333333333333, NATIVE(first),
                                              NATIVE((VEC_INDEX & 3) * 0x0404 + 0x0302));
    } else if (layer >= 3) {
        const int32_t bit = 1 << (layer - 3);
        const vec index = (VEC_INDEX & ~bit) | (((VEC_INDEX & bit) != 0) & VEC);
        *a = (shorts)vec_permute2((vec)first, (vec)second, index);
        *b = (shorts)vec_permute2((vec)first, (vec)second, index | bit);
    }
}

/* The first coefficient in the low halves of register n. Those in the high halves are 64 later. */
DL_INLINE unsigned first_in(unsigned n)
{
    return n % 2 * 128 + n / 2 * VEC;
}

/* Leaves each of `count` transforms over 2^16. One alone mostly waits for its multiplications. Five
 * layers reach 3.5, and three after a shrink 3.1. */
DL_INLINE void forward16(shorts v[][SHORT_VECS], unsigned count)
{
    DL_UNROLL(8)
    for (unsigned done = 0; done < 8; done++) {
        const unsigned layer = 7 - done, d = distance_in(layer);
        EACH_SHORT_PAIR (n, d) {
            DL_UNROLL(2)
            for (unsigned m = 0; m < count; m++) {
                shorts *low = &v[m][n], *high = low + d;
                const shorts a = layer == 2 ? shrink(*low) : *low;
                const shorts b = times_entry(*high, dl_forward16, 4 * layer + PAIR_NUMBER(n, d));
                *low = a + b, *high = a - b;
                swap_bits(low, high, layer);
            }
        }
    }
    DL_UNROLL(16)
    for (unsigned n = 0; n < count * SHORT_VECS; n++) { /* times16 by 1. Out: 0.501 */
        shorts *a = &v[n / SHORT_VECS][n % SHORT_VECS];
        *a = (shorts)((vec_shorts)*a >> 15) -
             high_product(*a * all_shorts(SHORT_MODULUS_INVERSE), all_shorts(SHORT_MODULUS));
    }
}

/* Register n of a packed polynomial. Each 16 fields lie within a word. */
DL_INLINE shorts read_shorts(const uint8_t *in, unsigned n, unsigned bits)
{
    const uint8_t *first = in + first_in(n) / 8 * bits;
    const __m512i low = _mm512_set1_epi64((long long)dl_load64(first));
    const __m512i high = _mm512_set1_epi64((long long)dl_load64(first + 8 * bits));
    const __m512i starts = NATIVE(VEC_INDEX * (int32_t)(bits * EACH_BYTE));
    return (shorts)_mm512_mask_multishift_epi64_epi8(_mm512_multishift_epi64_epi8(starts, low),
                                                     0xcccccccccccccccc, starts, high) &
           all_shorts((1 << bits) - 1);
}

/* Apart, or the compiler hoists the factors out of the loop and spills them. */
__attribute__((noinline)) static void transform_two(dl_poly16 *const out[2],
                                                    const uint8_t *const in[2], unsigned bits,
                                                    int32_t top, unsigned negated)
{
    shorts v[2][SHORT_VECS];
    DL_UNROLL(2)
    for (unsigned m = 0; m < 2; m++) {
        const int32_t flip = negated >> m & 1 ? 0 : -1; /* top - field is ~field + top + 1 */
        const shorts flips = all_shorts(flip), offset = all_shorts(flip ? top + 1 : -top);
        EACH_SHORT (n)
            v[m][n] = (read_shorts(in[m], n, bits) ^ flips) + offset;
    }
    forward16(v, 2);
    EACH_SHORT (n) {
        vec_store(out[0]->c + 32 * n, (vec)v[0][n]);
        vec_store(out[1]->c + 32 * n, (vec)v[1][n]);
    }
}

static void ntt16(const dl_kernels *k, void *tables, const uint8_t *in, unsigned count,
                  unsigned bits, int32_t top, unsigned negated)
{
    (void)k;
    dl_poly16 *out = tables;
    for (unsigned n = 0; n < count; n += 2) {
        const unsigned next = DL_MIN(n + 1, count - 1);
        transform_two((dl_poly16 *[]){out + n, out + next},
                      (const uint8_t *[]){in + 32 * bits * n, in + 32 * bits * next}, bits, top,
                      (n >= negated) | (next >= negated) << 1);
    }
}

static void challenge16(dl_factor *factor)
{
    const dl_challenge *c = factor->c;
    dl_poly16 *out = factor->hat;
    /* The bits of each position, reordered to give its place among the registers' lanes. */
    const __m512i at = _mm512_loadu_si512(c->position);
    _Alignas(DL_ALIGNMENT) uint8_t places[DL_MAX_TAU];
    _Alignas(DL_ALIGNMENT) int8_t signs[DL_MAX_TAU], dense[DL_N];
#define MOVED(mask, shift) ((uvec)at & (mask) * 0x01010101u) shift
    vec_store(places,
              (vec)(MOVED(0x0f, << 1) | MOVED(0x30, << 2) | MOVED(0x40, >> 6) | MOVED(0x80, >> 2)));
    vec_store(signs, (vec)_mm512_movm_epi8(c->signs) | 0x01010101);
    DL_UNROLL(4)
    for (unsigned j = 0; j < DL_N; j += sizeof(vec))
        vec_store(dense + j, (vec){0});
    DL_UNROLL(4)
    for (unsigned n = 0; n < c->count; n++)
        dense[places[n]] = signs[n];

    shorts v[SHORT_VECS];
    EACH_SHORT (n)
        v[n] = (shorts)_mm512_cvtepi8_epi16(_mm256_load_si256((const __m256i *)dense + n));
    forward16(&v, 1);
    EACH_SHORT (n) {
        vec_store(out[0].c + 32 * n, (vec)v[n]);
        vec_store(out[1].c + 32 * n, (vec)(v[n] * all_shorts(SHORT_MODULUS_INVERSE)));
    }
}

/* The products are within 0.53, and three layers of sums within 4.245, which is the tight place.
 * After a shrink, the other five reach 4.14. */
enum { SHORT_REDUCED = 501 * SHORT_MODULUS / 1000 + 1, SHORT_SHRUNK = 8 * SHORT_MODULUS / 10 };
#define TIMES_REDUCED(size) ((size) * SHORT_REDUCED / 65536 + SHORT_REDUCED)
#define LAYER_ON(size) ((size) + TIMES_REDUCED(size))
_Static_assert(8 * TIMES_REDUCED(SHORT_REDUCED) <= INT16_MAX, "three layers of sums fit");
_Static_assert(LAYER_ON(LAYER_ON(LAYER_ON(LAYER_ON(LAYER_ON(SHORT_SHRUNK))))) <= INT16_MAX,
               "the other five fit");

static int add_product16(const dl_kernels *k, dl_poly *out, const dl_poly *base, const void *table,
                         const dl_factor *c, int32_t bound)
{
    (void)k;
    const dl_poly16 *a_hat = table, *c_hat = c->hat;
    shorts v[SHORT_VECS];
    EACH_SHORT (n)
        v[n] = times16((shorts)vec_load(a_hat->c + 32 * n), (shorts)vec_load(c_hat[0].c + 32 * n),
                       (shorts)vec_load(c_hat[1].c + 32 * n));
    DL_UNROLL(8)
    for (unsigned layer = 0; layer < 8; layer++) {
        const unsigned d = distance_in(layer);
        EACH_SHORT_PAIR (n, d) {
            swap_bits(&v[n], &v[n + d], layer);
            const shorts a = layer == 3 ? shrink(v[n]) : v[n];
            const shorts b = layer < 3 && n % d == 0 ? v[n + d]
                                                     : times_entry(v[n + d], dl_inverse16,
                                                                   4 * layer + PAIR_NUMBER(n, d));
            v[n] = a + b, v[n + d] = a - b;
        }
    }
    vec most[2] = {{0}, {0}};
    EACH_SHORT (n) {
        const vec product = (vec)times_entry(v[n], dl_twist16, n);
        const unsigned j = first_in(n);
        const vec low = vec_add_halves(vec_load(base->c + j), product, vec_all(1));
        const vec high = vec_load(base->c + j + 64) + (product >> 16);
        vec_store(out->c + j, low);
        vec_store(out->c + j + 64, high);
        most[0] = vec_max_unsigned(most[0], shifted_by(low, bound));
        most[1] = vec_max_unsigned(most[1], shifted_by(high, bound));
    }
    const unsigned failing = outside(vec_max_unsigned(most[0], most[1]), bound);
    return (int)dl_declassified(failing != 0, DL_PUBLIC_VERDICT);
}

static void product16(const dl_kernels *k, dl_poly *out, const void *table, const dl_factor *c)
{
    static const dl_poly zero;
    add_product16(k, out, &zero, table, c, DL_Q); /* a bound that says nothing of the product */
}
