/* The sums of the decoy tests, which dilithium_lab/bias/decoys.py explains and judges. */
#include <stdlib.h>

#include "host/bias/parts.h"
#include "scheme/encoding.h"

enum {
    MOST_PENDING = 255, /* signatures that a byte can count */
    /* These sums cost several times what signing does, so after the first signatures they take
     * only some. The lags cost the most, and a link between coefficients needs the fewest. */
    ALL_DECOYED = 20480,
    THEN_DECOYED = 8, /* one in so many */
    ALL_LAGGED = 2048,
    THEN_LAGGED = 16,
    WORDS = DL_N / 64,
    AHEAD = 8,
    MARKED = 8 /* coefficients in a mark */
};

/* ---- Decoys ---- */

static uint64_t mix(uint64_t x) /* SplitMix64's, by Steele, Lea and Flood */
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static uint64_t random_at(uint64_t stream, uint64_t place)
{
    return mix(stream + place * UINT64_C(0x9e3779b97f4a7c15));
}

/* Uniform from low to high, to within 2^-16 of each chance. */
static int32_t between(uint64_t random, int32_t low, int32_t high)
{
    return low + (int32_t)((random >> 24) * (uint32_t)(high - low + 1) >> 40);
}

/* A uniform challenge, and not another signature's, which would share any flaw of the true one.
 * Returns a seed for further randomness. */
static uint64_t draw_decoy(dl_products *by, const dl_bias *bias, const dl_parts *parts)
{
    const uint64_t stream = random_at(random_at(bias->seed, 1), parts->number);
    uint8_t taken[DL_N] = {0};
    const unsigned tau = parts->signer->p->tau;
    by->c = (dl_challenge){.signs = random_at(stream, 1) >> (64 - tau)};
    for (uint64_t place = 2; by->c.count < tau; place++) {
        const uint8_t position = (uint8_t)random_at(stream, place);
        if (!taken[position])
            by->c.position[by->c.count++] = position;
        taken[position] = 1;
    }
    dl_multiply_key(by, parts->signer);
    return random_at(stream, 0);
}

static int32_t clamp(int32_t x, int32_t low, int32_t high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

static void subtract(dl_vector *restrict out, const dl_vector *a, const dl_vector *b,
                     unsigned count)
{
    for (unsigned j = 0; j < count; j++)
        out->c[j] = a->c[j] - b->c[j];
}

void dl_show_masks(int32_t *y_and_decoy, const dl_bias *bias, const dl_parts *parts)
{
    const unsigned count = parts->signer->p->l * DL_N;
    dl_products decoy;
    draw_decoy(&decoy, bias, parts);
    for (unsigned j = 0; j < count; j++) {
        y_and_decoy[j] = parts->value[0].c[j] - parts->by.shift[0].c[j];
        y_and_decoy[count + j] = parts->value[0].c[j] - decoy.shift[0].c[j];
    }
}

/* The standard's z is uniform. Its u is uniform only among the values that give the same hints,
 * since it refuses too many of those. */
static void draw_standard(dl_vector *restrict out, const dl_parts *parts, unsigned side,
                          uint64_t seed)
{
    const dl_params *p = parts->signer->p;
    const int32_t most = dl_bound_of(p, side) - 1, gamma2 = p->gamma2;
    const uint64_t stream = random_at(seed, side), count = dl_rank_of(p, side) * DL_N;
    if (side == 0) {
        for (uint64_t j = 0; j < count; j++)
            out->c[j] = between(random_at(stream, j), -most, most);
        return;
    }
    for (uint64_t j = 0; j < count; j++) {
        const int32_t u = parts->value[1].c[j], ct0 = parts->by.ct0.c[j];
        const int32_t first = -gamma2 - ct0, last = gamma2 - ct0; /* without a hint */
        const int32_t from = u > last ? last + 1 : u < first ? -most : first;
        const int32_t to = u < first ? first - 1 : u > last ? most : last;
        const int32_t low = clamp(from, -most, most);
        out->c[j] = between(random_at(stream, j), low, clamp(to, low, most));
    }
}

/* ---- One vector against another ---- */

typedef struct {
    const int32_t *real, *other;
    unsigned rank, planes;
    int32_t bound;
    uint64_t number;
} pair;

/* Counts each coefficient that the two vectors have in different cells: for one, and against the
 * other. */
static void add_moves(int64_t *table, uint8_t *pending, uint32_t cells[2][DL_MOST_COEFFICIENTS],
                      unsigned count)
{
    uint32_t steps[2 * DL_MOST_COEFFICIENTS]; /* the place of a count, and below it 1 or 0 to add */
    for (unsigned j = 0; j < count; j++) {
        const uint32_t moved = cells[0][j] != cells[1][j];
        steps[j] = 4 * cells[0][j] + moved;
        steps[count + j] = 4 * cells[1][j] + 2 + moved;
    }
    /* Read ahead, as a load may wait until the address of each earlier store is known. */
    for (const uint32_t *s = steps; s < steps + 2 * count; s += AHEAD) {
        const uint32_t ahead[AHEAD] = {s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]};
        for (unsigned n = 0; n < AHEAD; n++) {
            const size_t place = ahead[n] / 2;
            if (__builtin_add_overflow(pending[place], (uint8_t)(ahead[n] & 1), &pending[place])) {
                table[place & ~(size_t)1] += place & 1 ? -256 : 256;
                table[place | 1] += 256;
            }
        }
    }
}

static void settle_moves(int64_t *table, uint8_t *pending, size_t cells)
{
    for (size_t cell = 0; cell < 2 * cells; cell += 2) {
        table[cell] += pending[cell] - pending[cell + 1];
        table[cell + 1] += pending[cell] + pending[cell + 1];
    }
    memset(pending, 0, 2 * cells);
}

static void add_values(const dl_contrast *c, const pair *v)
{
    uint32_t cells[2][DL_MOST_COEFFICIENTS];
    const int32_t bins = (int32_t)c->bins;
    const unsigned count = v->rank * DL_N;
    for (unsigned j = 0; j < count; j++) {
        cells[0][j] = (uint32_t)clamp(((v->real[j] - 1) >> c->bin_bits) + bins / 2, 0, bins - 1);
        cells[1][j] = (uint32_t)clamp(((v->other[j] - 1) >> c->bin_bits) + bins / 2, 0, bins - 1);
    }
    add_moves(c->values, c->pending_values, cells, count);
}

/* Multiplying by the inverse modulo 2^32 maps the multiples of an odd number to the lowest values.
 */
typedef struct {
    uint32_t inverse, multiples;
} divisor;

/* The signatures take turns with some primes, so that one sum sees multiples of any of them. */
static divisor in_turn(const uint8_t *primes, size_t count, uint64_t number)
{
    const uint32_t prime = primes[number % count];
    divisor d = {prime, (uint32_t)((UINT64_C(1) << 32) / prime + 1)};
    for (unsigned step = 0; step < 4; step++) /* Newton's method */
        d.inverse *= 2 - prime * d.inverse;
    return d;
}

/* DL_BIAS_FEATURES yes-or-no answers, and then the bits of v - 1, which are those of the mask's
 * encoding. The first feature is the one bit that is lost if those of v itself are stuck. */
static void describe(uint32_t *restrict out, const int32_t *values, const pair *v)
{
    static const uint8_t small_primes[] = {3, 5, 7, 11, 13};
    static const uint8_t large_primes[] = {
        17,  19,  23,  29,  31,  37,  41,  43,  47,  53,  59,  61,  67,  71,  73,  79,
        83,  89,  97,  101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157, 163,
        167, 173, 179, 181, 191, 193, 197, 199, 211, 223, 227, 229, 233, 239, 241, 251};
    const divisor small = in_turn(small_primes, sizeof small_primes, v->number);
    const divisor large = in_turn(large_primes, sizeof large_primes, v->number);
    const uint32_t half = (uint32_t)v->bound / 2, sixteenth = half / 8, rim = 2 * half - sixteenth;
    const unsigned count = v->rank * DL_N;
    for (unsigned j = 0; j < count; j++) {
        const uint32_t bits = (uint32_t)values[j] - 1, size = (uint32_t)abs(values[j]);
        uint32_t word = bits << DL_BIAS_FEATURES | ((bits ^ bits >> 1) & 1);
        word |= (uint32_t)(size * small.inverse < small.multiples) << 1;
        word |= (uint32_t)(size * large.inverse < large.multiples) << 2;
        word |= (uint32_t)(size > half) << 3;
        word |= (uint32_t)(size > rim) << 4;
        out[j] = word | (uint32_t)(size < sixteenth) << 5;
    }
}

/* Feature 8 b + r of coefficient j is counted in byte b of word j of row r: where only the real
 * vector has it in the first eight rows, and where only the other has it in the next. */
static void add_bits(const dl_contrast *c, const pair *v)
{
    const unsigned count = v->rank * DL_N;
    uint32_t real[DL_MOST_COEFFICIENTS], other[DL_MOST_COEFFICIENTS];
    describe(real, v->real, v);
    describe(other, v->other, v);
    for (unsigned r = 0; r < 8; r++) {
        uint32_t *more = c->pending_bits + r * count, *fewer = more + 8 * count;
        for (unsigned j = 0; j < count; j++) {
            more[j] += (real[j] & ~other[j]) >> r & 0x01010101;
            fewer[j] += (other[j] & ~real[j]) >> r & 0x01010101;
        }
    }
}

static void settle_bits(const dl_contrast *c, unsigned planes, size_t count)
{
    for (unsigned feature = 0; feature < DL_BIAS_FEATURES + planes; feature++) {
        const uint32_t *more = c->pending_bits + feature % 8 * count, *fewer = more + 8 * count;
        int64_t *row = c->bits + 2 * feature * count;
        for (size_t j = 0, byte = feature / 8 * 8; j < count; j++) {
            const int64_t up = more[j] >> byte & 255, down = fewer[j] >> byte & 255;
            row[2 * j] += up - down;
            row[2 * j + 1] += up + down;
        }
    }
    memset(c->pending_bits, 0, 16 * count * sizeof *c->pending_bits);
}

/* One bit of each coefficient, twice over, so that a rotation is one read. */
static void slice(uint64_t *out, const int32_t *values, unsigned words, unsigned plane)
{
    for (unsigned w = 0; w < words; w++) {
        uint64_t word = 0;
        for (uint64_t j = 0; j < 64; j++)
            word |= (uint64_t)((uint32_t)(values[64 * w + j] - 1) >> plane & 1) << j;
        out[w] = out[words + w] = word;
    }
}

/* For each lag, how many bits differ from the one so much further on, around the whole vector. */
static void count_changes(int64_t *changes, const int32_t *values, unsigned words, unsigned plane)
{
    uint64_t bits[2 * DL_MAX_RANK * WORDS], moved[3 * DL_MAX_RANK * WORDS / 2][64];
    slice(bits, values, words, plane);
    for (unsigned w = 0; w < 3 * words / 2; w++)
        for (uint64_t by = 0; by < 64; by++)
            moved[w][by] = bits[w] >> 1 >> by | bits[w + 1] << (63 - by);
    for (unsigned ahead = 0; ahead < words / 2; ahead++) {
        int64_t ones[64] = {0};
        for (unsigned w = 0; w < words; w++)
            for (unsigned by = 0; by < 64; by++)
                ones[by] += __builtin_popcountll(bits[w] ^ moved[ahead + w][by]);
        memcpy(changes + 64 * ahead, ones, sizeof ones);
    }
}

static void add_lags(const dl_contrast *c, const pair *v, unsigned plane)
{
    int64_t real[DL_MOST_COEFFICIENTS / 2], other[DL_MOST_COEFFICIENTS / 2];
    const unsigned lags = v->rank * DL_N / 2;
    count_changes(real, v->real, v->rank * WORDS, plane);
    count_changes(other, v->other, v->rank * WORDS, plane);
    for (unsigned lag = 0; lag < lags; lag++)
        dl_note(c->lags, plane * lags + lag, other[lag] - real[lag]);
}

/* For each subset of the polynomials, how many coefficients of its sum are odd, up to the signs. */
static void count_odd(int64_t *odd, const int32_t *values, unsigned rank)
{
    uint64_t bits[2 * DL_BIAS_SUMMED * WORDS], sum[WORDS] = {0};
    slice(bits, values, rank * WORDS, 0);
    odd[0] = 0;
    for (unsigned n = 1; n < 1u << rank; n++) { /* in Gray's order, which changes one at a time */
        odd[n ^ n >> 1] = 0;
        for (unsigned w = 0; w < WORDS; w++) {
            sum[w] ^= ~bits[(unsigned)__builtin_ctz(n) * WORDS + w];
            odd[n ^ n >> 1] += __builtin_popcountll(sum[w]);
        }
    }
}

static void add_sums(const dl_contrast *c, const pair *v)
{
    int64_t real[1 << DL_BIAS_SUMMED], other[1 << DL_BIAS_SUMMED];
    const unsigned rank = DL_MIN(v->rank, DL_BIAS_SUMMED), subsets = 1u << rank;
    count_odd(real, v->real, rank);
    count_odd(other, v->other, rank);
    for (unsigned n = 1; n < subsets; n++) {
        dl_note(c->sums, n, real[n] - other[n]);
        dl_note(c->sums, subsets + n, real[n] % 2 - other[n] % 2);
    }
}

static void contrast(const dl_contrast *c, const pair *v, int lagged)
{
    add_values(c, v);
    add_bits(c, v);
    if (lagged) { /* the signatures take turns with the bits */
        add_lags(c, v, (unsigned)(v->number % v->planes));
        add_sums(c, v);
    }
}

/* ---- What only a mask can show, as the shift hides it in the value ---- */

static void add_residues(const dl_bias_side *s, const pair *v)
{
    enum { POSITIVE = 256 * DL_BIAS_MODULUS };
    uint32_t cells[2][DL_MOST_COEFFICIENTS];
    const unsigned count = v->rank * DL_N;
    for (unsigned j = 0; j < count; j++) {
        cells[0][j] = (uint32_t)(v->real[j] + POSITIVE) % DL_BIAS_MODULUS;
        cells[1][j] = (uint32_t)(v->other[j] + POSITIVE) % DL_BIAS_MODULUS;
    }
    add_moves(s->residues, s->pending_residues, cells, count);
}

/* Each coefficient whose size has come before counts for its distance from the last such. */
static void add_twins(int64_t *twins, const int32_t *mask, unsigned count, int64_t sign)
{
    enum { SLOTS = 1 << 13 };
    uint16_t last[SLOTS] = {0}, slot[DL_MOST_COEFFICIENTS];
    int32_t size[DL_MOST_COEFFICIENTS];
    for (unsigned j = 0; j < count; j++) {
        size[j] = abs(mask[j]);
        slot[j] = (uint16_t)((uint32_t)size[j] * UINT32_C(0x9e3779b1) / (UINT32_MAX / SLOTS + 1));
    }
    for (unsigned j = 1; j < count; j++) {
        const unsigned before = last[slot[j]];
        if (size[before] == size[j])
            dl_note(twins, j - before, sign);
        last[slot[j]] = (uint16_t)j;
    }
}

/* A hash of a few coefficients from the least on, so that it outlives a rotation, and often a
 * change to the rest. */
static int64_t mark_of(const dl_poly *mask)
{
    int32_t least = INT32_MAX;
    unsigned first = 0;
    for (unsigned j = 0; j < DL_N; j++)
        least = DL_MIN(least, mask->c[j]);
    while (mask->c[first] != least)
        first++;
    uint64_t hash = 0;
    for (unsigned j = first; j < first + MARKED; j++)
        hash = mix(hash ^ (uint32_t)mask->c[j % DL_N]);
    return (int64_t)(hash >> 1 | 1);
}

static void add_marks(const dl_bias *bias, const dl_parts *parts)
{
    for (unsigned side = 0; side < 2; side++) {
        const dl_bias_side *s = &bias->sides[side];
        dl_vector mask;
        subtract(&mask, &parts->value[side], &parts->by.shift[side], s->marked * DL_N);
        for (unsigned i = 0; i < s->marked; i++)
            s->marks[parts->number * s->marked + i] = mark_of(&mask.polynomial[i]);
    }
}

/* ---- Challenges that were selected ---- */

static void add_shifts(int32_t *pending, const int32_t *values, const pair *v)
{
    const size_t count = v->rank * DL_N;
    for (size_t first = 0; first < count; first += DL_N) {
        int32_t shapes[DL_BIAS_SHAPES][DL_N];
        for (size_t j = 0; j < DL_N; j++) {
            const int32_t real = v->real[first + j], other = v->other[first + j];
            shapes[0][j] = real - other;
            shapes[1][j] = abs(real) - abs(other);
            shapes[2][j] = (real & 1) - (other & 1);
            shapes[3][j] = (real >> 1 & 1) - (other >> 1 & 1);
            shapes[4][j] = (real == 0) - (other == 0);
            shapes[5][j] = (values[first + j] >> 31 | 1) * (real - other);
        }
        for (size_t shape = 0; shape < DL_BIAS_SHAPES; shape++) {
            int32_t *sums = pending + shape * count + first,
                    *squares = sums + DL_BIAS_SHAPES * count;
            for (size_t j = 0; j < DL_N; j++) {
                sums[j] += shapes[shape][j];
                squares[j] += shapes[shape][j] * shapes[shape][j];
            }
        }
    }
}

static void settle_shifts(int64_t *table, int32_t *pending, size_t cells)
{
    for (size_t cell = 0; cell < cells; cell++) {
        table[2 * cell] += pending[cell];
        table[2 * cell + 1] += pending[cells + cell];
    }
    memset(pending, 0, 2 * cells * sizeof *pending);
}

static void measure(int64_t norms[3][DL_MAX_RANK + 1], const int32_t *shift, unsigned rank)
{
    for (unsigned i = 0; i < rank; i++, shift += DL_N) {
        int32_t sum = 0, squares = 0, most = 0;
        for (unsigned j = 0; j < DL_N; j++) {
            sum += shift[j];
            squares += shift[j] * shift[j];
            most = abs(shift[j]) > most ? abs(shift[j]) : most;
        }
        norms[0][rank] += norms[0][i] = sum;
        norms[1][rank] += norms[1][i] = squares / 16;
        norms[2][i] = most;
        norms[2][rank] = most > norms[2][rank] ? most : norms[2][rank];
    }
}

static void add_norms(int64_t *table, const pair *v)
{
    int64_t real[3][DL_MAX_RANK + 1] = {0}, other[3][DL_MAX_RANK + 1] = {0};
    measure(real, v->real, v->rank);
    measure(other, v->other, v->rank);
    for (unsigned norm = 0; norm < 3; norm++)
        for (unsigned i = 0; i <= v->rank; i++)
            dl_note(table, norm * (v->rank + 1) + i, real[norm][i] - other[norm][i]);
}

static void add_challenges(const dl_bias *bias, const dl_products *real, const dl_products *other,
                           const dl_params *p)
{
    dl_poly a, b;
    dl_expand_challenge(&a, &real->c, 1);
    dl_expand_challenge(&b, &other->c, 1);
    for (unsigned j = 0; j < DL_N; j++) {
        dl_note(bias->challenges, j, a.c[j] - b.c[j]);
        dl_note(bias->challenges, DL_N + j, abs(a.c[j]) - abs(b.c[j]));
    }
    const int64_t excess = dl_inner_product(real->ct0.c, real->ct0.c, p->k * DL_N) -
                           dl_inner_product(other->ct0.c, other->ct0.c, p->k * DL_N);
    dl_note(bias->ct0, 0, 16 * excess / (INT64_C(1) << 2 * p->d));
}

/* ---- All together ---- */

/* Those whose pending counts could overflow. */
static void settle_positions(const dl_bias *bias, const dl_params *p)
{
    for (unsigned side = 0; side < 2; side++) {
        const dl_bias_side *s = &bias->sides[side];
        const size_t count = dl_rank_of(p, side) * DL_N;
        settle_bits(&s->decoy, s->planes, count);
        settle_bits(&s->uniform, s->planes, count);
        settle_shifts(s->shifts, s->pending_shifts, DL_BIAS_SHAPES * count);
    }
}

void dl_bias_settle(const dl_bias *bias, const dl_params *p)
{
    if (!bias->with_decoys)
        return;
    settle_positions(bias, p);
    for (const dl_bias_side *s = bias->sides; s < bias->sides + 2; s++) {
        settle_moves(s->decoy.values, s->decoy.pending_values, s->decoy.bins);
        settle_moves(s->uniform.values, s->uniform.pending_values, s->uniform.bins);
        settle_moves(s->residues, s->pending_residues, DL_BIAS_MODULUS);
    }
}

static void add_decoys(dl_bias *bias, const dl_parts *parts)
{
    const dl_params *p = parts->signer->p;
    const uint64_t number = parts->number;
    const int lagged = number < ALL_LAGGED || mix(number) % THEN_LAGGED == 0;
    if (number < bias->remembered)
        add_marks(bias, parts);
    if (number >= ALL_DECOYED && mix(number) % THEN_DECOYED)
        return;
    dl_products decoy;
    const uint64_t seed = draw_decoy(&decoy, bias, parts);
    add_challenges(bias, &parts->by, &decoy, p);

    for (unsigned side = 0; side < 2; side++) {
        const dl_bias_side *s = &bias->sides[side];
        const dl_vector *value = &parts->value[side];
        const unsigned rank = dl_rank_of(p, side), count = rank * DL_N;
        dl_vector mask, other;
        subtract(&mask, value, &parts->by.shift[side], count);
        subtract(&other, value, &decoy.shift[side], count);
        pair v = {.real = mask.c,
                  .other = other.c,
                  .rank = rank,
                  .planes = s->planes,
                  .bound = dl_bound_of(p, side),
                  .number = number};
        contrast(&s->decoy, &v, lagged);
        add_residues(s, &v);
        /* A sampler can link any coefficients of y, but a check only a few of w0. */
        if (side == 0 && !(lagged && number % s->planes == 0))
            add_lags(&s->decoy, &v, 0);
        if (side == 0 || lagged) {
            add_twins(s->twins, mask.c, count, 1);
            add_twins(s->twins, other.c, count, -1);
        }

        draw_standard(&other, parts, side, seed);
        v.real = value->c;
        contrast(&s->uniform, &v, lagged);

        v.real = parts->by.shift[side].c;
        v.other = decoy.shift[side].c;
        add_shifts(s->pending_shifts, value->c, &v);
        add_norms(s->norms, &v);
    }
    bias->with_lags += lagged;
    if (++bias->with_decoys % MOST_PENDING == 0)
        settle_positions(bias, p);
}

DL_FOR_EACH_BACKEND(dl_add_decoys, add_decoys)
