/* Products with the challenge through an NTT modulo p = 7681, in 16-bit lanes. They are exact,
 * since |c a| <= 448 and the result is within 0.75 p. It needs a back end's pairs.h, and
 * arithmetic.h.
 *
 * A butterfly pairs two registers, so before a layer its bit of the index is swapped from the lanes
 * to the registers. The inverse is a cyclic one, whose first three layers need no swap and few
 * factors, and then a twist. The layers run on eight registers at a time. With AVX2 those are half
 * of a polynomial, and the last layer joins the halves. Bounds are in units of p; 16 bits
 * hold 4.26.
 */

enum { SHORT_MODULUS = 7681, SHORT_MODULUS_INVERSE = -7679, SHORT_VECS = VECS / 2 };
enum { LAYERS_IN_EIGHT = VEC == 16 ? 8 : 7 };
typedef VECTOR_OF(uint16_t) shorts; /* unsigned, so that they may wrap */

#define SHORT_CONSTANTS (VEC == 16 ? &dl_ntt16_for_16_lanes : &dl_ntt16_for_8_lanes)

DL_INLINE shorts all_shorts(int32_t value)
{
    return (shorts)vec_opaque((int32_t)((uint16_t)value * 65537u));
}

DL_INLINE shorts high_product(shorts a, shorts b)
{
    return (shorts)vec_high_products((vec)a, (vec)b);
}

/* a w / 2^16 by Montgomery, given w and w / p. Out: |a| 0.059 + 0.501 if |w| <= 0.501. */
DL_INLINE shorts times16(shorts a, shorts w, shorts quotient)
{
    return high_product(a, w) - high_product(a * quotient, all_shorts(SHORT_MODULUS));
}

DL_INLINE shorts load_shorts(const int16_t *in, unsigned n)
{
    return (shorts)vec_load(in + 2 * VEC * n);
}

DL_INLINE shorts times_entry(shorts a, const int16_t *table, unsigned entry)
{
    return times16(a, load_shorts(table, 2 * entry), load_shorts(table, 2 * entry + 1));
}

/* Out: 0.8. */
DL_INLINE shorts shrink(shorts a)
{
    return a - (shorts)vec_rounded_products((vec)a, vec_all(4 * 65537)) * all_shorts(SHORT_MODULUS);
}

/* How far apart the registers of a pair are, in the layer for that bit of the index. */
DL_INLINE unsigned distance_in(unsigned layer)
{
    return layer < 6 ? 1u << layer % 3 : layer < LAYERS_IN_EIGHT ? 1 : 8;
}

/* The entry of a table for the pair whose first register is number n. */
DL_INLINE unsigned entry_for(unsigned layer, unsigned n)
{
    const unsigned d = distance_in(layer);
    return SHORT_VECS / 2 * layer + n / (2 * d) * d + n % d;
}

/* Swaps a pair's bit with one of the 32-bit lanes', or when those are used up with their halves. */
DL_INLINE void swap_bits(shorts *a, shorts *b, unsigned layer)
{
    vec pair[2] = {(vec)*a, (vec)*b};
    if (layer == LAYERS_IN_EIGHT - 1)
        pair_swap_halves(pair);
    else if (3 <= layer && layer < LAYERS_IN_EIGHT)
        pair_swap_lanes(pair, layer - 3);
    *a = (shorts)pair[0], *b = (shorts)pair[1];
}

/* The first coefficient in the low halves of register n, and how much later the high halves are. */
DL_INLINE unsigned first_in(unsigned n)
{
    return n % 2 * 8 * VEC + n / 2 % 4 * 16 + n / 8 * 128;
}

enum { HIGH_HALVES = VEC * VEC * VEC / 64 };

/* The butterfly of a layer whose first register is v[n], if there is one. */
DL_INLINE void forward16(shorts v[SHORT_VECS], unsigned layer, unsigned n)
{
    const unsigned d = distance_in(layer);
    if (n & d)
        return;
    const shorts a = layer == 2 ? shrink(v[n]) : v[n];
    const shorts b = times_entry(v[n + d], SHORT_CONSTANTS->forward, entry_for(layer, n));
    v[n] = a + b, v[n + d] = a - b;
    swap_bits(&v[n], &v[n + d], layer);
}

DL_INLINE void backward16(shorts v[SHORT_VECS], unsigned layer, unsigned n)
{
    const unsigned d = distance_in(layer);
    if (n & d)
        return;
    swap_bits(&v[n], &v[n + d], layer);
    const shorts a = layer == 3 ? shrink(v[n]) : v[n];
    const shorts b = layer < 3 && n % d == 0
                         ? v[n + d]
                         : times_entry(v[n + d], SHORT_CONSTANTS->inverse, entry_for(layer, n));
    v[n] = a + b, v[n + d] = a - b;
}

/* Stores each of `count` transforms over 2^16. One alone mostly waits for its multiplications. Five
 * layers reach 3.5, and three after a shrink 3.1. */
DL_INLINE void transform16(dl_poly16 *const out[], shorts v[][SHORT_VECS], unsigned count)
{
    EACH (n, (8 - LAYERS_IN_EIGHT) * 8 * count)
        forward16(v[n % count], 7, n / count);
    EACH (half, SHORT_VECS / 8) {
        EACH (done, LAYERS_IN_EIGHT)
            EACH (n, 8 * count)
                forward16(v[n % count], LAYERS_IN_EIGHT - 1 - done, 8 * half + n / count);
        EACH (n, 8 * count) { /* times16 by 1. Out: 0.501 */
            const unsigned at = 8 * half + n / count;
            const shorts a = v[n % count][at];
            const shorts multiple = a * all_shorts(SHORT_MODULUS_INVERSE);
            vec_store(out[n % count]->c + 2 * VEC * at,
                      (vec)((shorts)((vec_shorts)a >> 15) -
                            high_product(multiple, all_shorts(SHORT_MODULUS))));
        }
    }
}

/* Register n of a packed polynomial. The fields of the low halves lie within one word, and those of
 * the high halves within another. Each is multiplied up to the top of its lane. */
DL_INLINE shorts read_shorts(const uint8_t *in, unsigned n, unsigned bits)
{
    const vec low = (vec)((wide){0} + dl_load64(in + first_in(n) / 8 * bits));
    const vec high = (vec)((wide){0} + dl_load64(in + (first_in(n) + HIGH_HALVES) / 8 * bits));
    const vec at = VEC_INDEX * (int32_t)bits, bytes = (at >> 3) * EACH_BYTE + 0x09080100;
    const vec up = vec_all(65537) << (16 - (int32_t)bits - (at & 7));
    const vec placed = vec_shuffle_bytes(vec_blend_words(low, high), bytes);
    return (shorts)placed * (shorts)up >> (16 - bits);
}

/* As many polynomials as the registers hold. Apart, or the compiler hoists the factors out of the
 * loop and spills them. */
enum { AT_ONCE = HELD_VECS / 8 };

__attribute__((noinline)) static void transform_secrets(dl_poly16 *const out[2],
                                                        const uint8_t *const in[2], unsigned bits,
                                                        int32_t top, unsigned negated)
{
    shorts v[AT_ONCE][SHORT_VECS];
    EACH (m, AT_ONCE) {
        const int32_t flip = negated >> m & 1 ? 0 : -1; /* top - field is ~field + top + 1 */
        const shorts flips = all_shorts(flip), offset = all_shorts(flip ? top + 1 : -top);
        EACH (n, SHORT_VECS)
            v[m][n] = (read_shorts(in[m], n, bits) ^ flips) + offset;
    }
    transform16(out, v, AT_ONCE);
}

void DL_KERNEL(tabulate_secrets)(const dl_kernels *k, void *tables, const uint8_t *in,
                                 unsigned count, unsigned bits, int32_t top, unsigned negated)
{
    (void)k;
    dl_poly16 *out = tables;
    for (unsigned n = 0; n < count; n += AT_ONCE) {
        const unsigned next = DL_MIN(n + 1, count - 1);
        transform_secrets((dl_poly16 *[]){out + n, out + next},
                          (const uint8_t *[]){in + 32 * bits * n, in + 32 * bits * next}, bits, top,
                          (n >= negated) | (next >= negated) << 1);
    }
}

void DL_KERNEL(prepare_factor)(dl_factor *factor)
{
    const dl_challenge *c = factor->c;
    _Alignas(DL_ALIGNMENT) uint8_t places[DL_MAX_TAU];
    _Alignas(DL_ALIGNMENT) int8_t signs[DL_MAX_TAU], dense[DL_N];
    EACH (n, DL_MAX_TAU / sizeof(vec)) {
        /* The bits of each position, reordered to give its place among the registers' lanes. */
        const uvec at = (uvec)vec_load(c->position + n * sizeof(vec));
#define BITS(mask) (at & (mask) * 0x01010101u)
        vec_store(places + n * sizeof(vec),
                  (vec)(BITS(HIGH_HALVES) / HIGH_HALVES | BITS(VEC - 1) * 2 | BITS(8 * VEC) / 4 |
                        BITS(0x30) * (VEC / 4) | BITS(VEC == 8 ? 0x80 : 0)));
        const vec bytes = vec_shuffle_bytes((vec)((wide){0} + c->signs),
                                            ((VEC_INDEX + (int32_t)n * VEC) >> 1) * EACH_BYTE);
        const vec_bytes bit = (vec_bytes)((wide){0} + 0x8040201008040201);
        vec_store(signs + n * sizeof(vec), (vec)((((vec_bytes)bytes & bit) == bit) | 1));
    }
    EACH (n, DL_N / sizeof(vec))
        vec_store(dense + n * sizeof(vec), (vec){0});
    DL_UNROLL(4)
    for (unsigned n = 0; n < c->count; n++)
        dense[places[n]] = signs[n];

    shorts v[SHORT_VECS];
    EACH (n, SHORT_VECS)
        v[n] = (shorts)vec_load_as_shorts(dense + 2 * VEC * n);
    transform16((dl_poly16 *[]){factor->hat}, &v, 1);
    EACH (n, SHORT_VECS)
        vec_store(factor->hat[1].c + 2 * VEC * n,
                  (vec)(load_shorts(factor->hat[0].c, n) * all_shorts(SHORT_MODULUS_INVERSE)));
}

/* The products are within 0.53, and three layers of sums within 4.245, which is the tight place.
 * After a shrink, the other five reach 4.14. */
enum { SHORT_REDUCED = 501 * SHORT_MODULUS / 1000 + 1, SHORT_SHRUNK = 8 * SHORT_MODULUS / 10 };
#define TIMES_REDUCED(size) ((size) * SHORT_REDUCED / 65536 + SHORT_REDUCED)
#define LAYER_ON(size) ((size) + TIMES_REDUCED(size))
_Static_assert(8 * TIMES_REDUCED(SHORT_REDUCED) <= INT16_MAX, "three layers of sums fit");
_Static_assert(LAYER_ON(LAYER_ON(LAYER_ON(LAYER_ON(LAYER_ON(SHORT_SHRUNK))))) <= INT16_MAX,
               "the other five fit");

int DL_KERNEL(add_secret_product)(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                                  const void *table, const dl_factor *c, int32_t bound)
{
    (void)k;
    shorts v[SHORT_VECS];
    EACH (half, SHORT_VECS / 8) {
        EACH (i, 8) {
            const unsigned n = 8 * half + i;
            v[n] = times16(load_shorts(table, n), load_shorts(c->hat[0].c, n),
                           load_shorts(c->hat[1].c, n));
        }
        EACH (layer, LAYERS_IN_EIGHT)
            EACH (i, 8)
                backward16(v, layer, 8 * half + i);
    }
    vec most[2] = {{0}, {0}};
    EACH (i, SHORT_VECS) {
        const unsigned n = SHORT_VECS == 8 ? i : i / 2 + i % 2 * 8, j = first_in(n);
        if (LAYERS_IN_EIGHT < 8)
            backward16(v, 7, n);
        const vec product = (vec)times_entry(v[n], SHORT_CONSTANTS->twist, n);
        const vec low = vec_add_halves(vec_load(base->c + j), product, vec_all(1));
        const vec high = vec_load(base->c + j + HIGH_HALVES) + (product >> 16);
        vec_store(out->c + j, low);
        vec_store(out->c + j + HIGH_HALVES, high);
        most[0] = vec_max_unsigned(most[0], shifted_by(low, bound));
        most[1] = vec_max_unsigned(most[1], shifted_by(high, bound));
    }
    const unsigned failing = outside(vec_max_unsigned(most[0], most[1]), bound);
    return (int)dl_declassified(failing != 0, DL_PUBLIC_VERDICT);
}

void DL_KERNEL(secret_product)(const dl_kernels *k, dl_poly *out, const void *table,
                               const dl_factor *c)
{
    static const dl_poly zero;
    DL_KERNEL(add_secret_product)(k, out, &zero, table, c, DL_Q); /* a bound that says nothing */
}
