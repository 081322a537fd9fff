/* Each tuned kernel against portable C, on random inputs and on those at its bounds. The call
 * itself is timed, so the host can see whether its branches or addresses followed the input. */
#include "lowmem/kernels.h"
#include "cortexm/board.h"
#include "dilithium_lab_lowmem.h"

enum { PATTERNS = 14 };

typedef struct {
    uint32_t stack[1024];
    dl_poly a, b, c, d, rows[2][DL_MAX_RANK + 1];
    dl_row row, other;
    uint64_t state[25], plain[25];
    uint8_t bytes[1024], more[1024];
} memory;

#define M (*(memory *)ram_start)
static unsigned pattern, wrong;
static uint32_t noise;

static uint32_t random_word(void)
{
    noise = noise * 1664525 + 1013904223;
    return noise ^ noise >> 15;
}

/* The first ten patterns are all at the bound, with the sign of one bit of j or of none. Those
 * make the sums of each layer of an NTT as large as they can be. */
static int32_t value(unsigned j, int32_t bound)
{
    if (pattern < 10)
        return (j + 256) >> pattern & 1 ? bound : -bound;
    if (pattern == 10)
        return random_word() & 256 ? bound : -bound;
    return (int32_t)(random_word() % (2 * (uint32_t)bound + 1)) - bound;
}

static void fill(dl_poly *a, int32_t bound)
{
    for (unsigned j = 0; j < DL_N; j++)
        a->c[j] = value(j, bound);
}

static void fill_bytes(void *out, unsigned count)
{
    for (unsigned j = 0; j < count; j++)
        ((uint8_t *)out)[j] = (uint8_t)(pattern < 10 ? value(j, 1) >> 1 : (int32_t)random_word());
}

static void same(const void *a, const void *b, size_t bytes)
{
    wrong += (unsigned)dl_differs(a, b, bytes);
}

static void congruent(int32_t got, int32_t expected, int32_t bound)
{
    wrong += (got % DL_Q - expected % DL_Q) % DL_Q != 0 || got >= bound || got <= -bound;
}

static void all_congruent(const dl_poly *got, const dl_poly *expected, int32_t bound)
{
    for (unsigned j = 0; j < DL_N; j++)
        congruent(got->c[j], expected->c[j], bound);
}

/* Calls with the same name and `variant` have the same public inputs. */
#define TIMED(name, variant, call)                                                                 \
    do {                                                                                           \
        board_resume();                                                                            \
        call;                                                                                      \
        report(board_pause(), name, variant);                                                      \
    } while (0)

static void report(uint32_t instructions, const char *name, unsigned variant)
{
    board_begin("call");
    board_text("kernel", name);
    board_number("variant", variant);
    board_number("instructions", instructions);
    board_end();
}

static void keccak(void)
{
    fill_bytes(M.plain, 200);
    memcpy(M.bytes + 1, M.plain, 200);
    dl_armv7em_clear(M.state, sizeof M.state);
    for (unsigned round = 0; round < 2; round++) { /* the second adds to a state that is not zero */
        TIMED("keccak_add", 0, dl_armv7em_keccak_add(M.state, M.bytes + 1, 0, 25));
        TIMED("keccak_permute", 0, dl_armv7em_keccak_permute(M.state));
        for (unsigned lane = 0; round && lane < 25; lane++)
            M.plain[lane] ^= dl_load64(M.bytes + 1 + 8 * lane);
        dl_ref_keccak(M.plain);
        TIMED("keccak_read", 0, dl_armv7em_keccak_read(M.more + 3, M.state, 0, 25));
        same(M.more + 3, M.plain, 200);
    }

    const dl_kernels *tables[] = {&dl_kernels_armv7em, &dl_kernels_ref};
    for (unsigned flags = 7; flags < 15; flags++) { /* the first blanks both states */
        for (unsigned n = 0; n < 2; n++) {
            uint64_t *state = n ? M.plain : M.state;
            tables[n]->keccak_absorb(state, &(const uint8_t *){M.bytes + 1}, flags & 1,
                                     flags >> 1 & 1, flags >> 2 & 1);
            tables[n]->keccak_extract(&(uint8_t *){M.more + 200 * n}, state, 25);
        }
        same(M.more, M.more + 200, 200);
    }
}

static void ntt(void)
{
    fill(&M.a, DL_Q);
    dl_ref_ntt(&M.b, &M.a, DL_FIRST_FULL);
    TIMED("ntt", 0, dl_armv7em_ntt(&M.a));
    all_congruent(&M.a, &M.b, DL_Q + DL_Q / 10 * 41);

    fill(&M.a, (1 << 23) - 1);
    M.b = M.a;
    dl_ref_inverse_ntt(&M.b);
    TIMED("inverse_ntt", 0, dl_armv7em_inverse_ntt(&M.a));
    all_congruent(&M.a, &M.b, DL_Q / 1000 * 751);
}

static void small_ntt(void)
{
    dl_short *s = (dl_short *)&M.a, *c = s + DL_N, *plain_s = (dl_short *)&M.b;
    const dl_small_field *field = dl_small_field_for(DL_MAX_TAU * 7);
    for (unsigned j = 0; j < DL_N; j++) {
        s[j] = (int16_t)value(j, 7);
        c[j] = j % 4 ? 0 : value(j, 1) < 0 ? -1 : 1;
    }
    M.b = M.a;
    dl_small_ntt(plain_s, field);
    dl_small_ntt_of_challenge(plain_s + DL_N, field);
    dl_small_ntt_multiply(plain_s, plain_s, plain_s + DL_N, field);
    dl_armv7em_small_ntt(c);
    TIMED("small_ntt", 0, dl_armv7em_small_ntt(s));
    TIMED("small_multiply", 0, dl_armv7em_small_multiply(s, s, c));
    same(s, plain_s, 2 * DL_N);

    /* Transforms at their bound, which no secret gives. The result is linear in them. */
    for (unsigned j = 0; j < DL_N; j++) {
        s[j] = (int16_t)value(j, 11655), c[j] = j % 2 ? 0 : 11655;
        plain_s[j] = (int16_t)(s[j] * 11655 % 3329), plain_s[DL_N + j] = j % 2 ? 0 : 1;
    }
    dl_armv7em_small_multiply(s, s, c);
    dl_armv7em_small_multiply(plain_s, plain_s, plain_s + DL_N);
    same(s, plain_s, 2 * DL_N);
}

static void packing(void)
{
    for (unsigned bits = 1; bits <= 23; bits++) {
        const int32_t top = bits % 5 != 1 ? 1 << (bits - 1) : 0;
        uint8_t *last = (uint8_t *)(&M.a + 1) - 32 * bits;
        fill_bytes(M.bytes, sizeof M.bytes);
        memcpy(last, M.bytes + 1, 32 * bits);
        dl_ref_unpack(&M.b, M.bytes + 1, bits, top);
        TIMED("unpack", bits, dl_armv7em_unpack(&M.a, last, bits, top));
        same(&M.a, &M.b, sizeof M.a);
        memcpy(M.more, M.bytes, sizeof M.more);
        memset(M.more + 1, 0x5a, 32 * bits);
        TIMED("pack", bits, dl_armv7em_pack(M.more + 1, &M.a, bits, top));
        same(M.more, M.bytes, sizeof M.more);
        dl_ref_unpack(&M.b, M.bytes + 1, bits, -5);
        dl_armv7em_unpack(&M.a, M.bytes + 1, bits, -5);
        same(&M.a, &M.b, sizeof M.a);
        if (bits <= 14) {
            dl_lowmem_unpack_short((dl_short *)&M.b, M.bytes + 1, bits, top);
            TIMED("unpack_short", bits,
                  dl_armv7em_unpack_short((dl_short *)&M.a, M.bytes + 1, bits, top));
            same(&M.a, &M.b, sizeof M.a);
        }
    }
    memset(M.bytes, 0x5a, 200), memset(M.more, 0x5a, 200);
    memset(M.bytes + 4, 0, 64 + 8 * pattern);
    dl_armv7em_clear(M.more + 4, 64 + 8 * pattern);
    same(M.bytes, M.more, 200);
}

static void fill_rows(void)
{
    fill(&M.a, 10 * DL_Q - 1);
    for (unsigned j = 0; j < DL_N; j++)
        dl_row_set(&M.row, j, value(j, (1 << 23) - 1));
    M.other = M.row;
}

/* Portable C takes the same candidates into the other row. */
static void same_rows(unsigned end, unsigned start, const uint8_t *in, unsigned count)
{
    wrong += end != dl_lowmem_add_candidates(&M.other, start, in, &M.a, count);
    for (unsigned j = 0; j < DL_N; j++)
        congruent(dl_row_get(&M.row, j), dl_row_get(&M.other, j), 1 << 23);
}

/* The candidates are public, and the same for every pattern: q - 1, q, the largest and others. */
static void candidates(void)
{
    static const uint32_t edges[] = {DL_Q - 1, DL_Q, 0xffffff, 0, DL_Q - 1 + 0x800000};
    static const uint16_t cases[][2] = {{0, 8}, {0, 300}, {5, 56}, {250, 8}, {255, 2}, {7, 2}};
    unsigned end;
    for (uint32_t n = 0; n < 300; n++) {
        const uint32_t candidate = n < 60 ? edges[(n + 1) % 5] : n * 2654435761u;
        memcpy(M.bytes + 3 * n, &candidate, 3);
    }
    for (unsigned n = 0; n < sizeof cases / sizeof *cases; n++) {
        const unsigned start = cases[n][0], count = cases[n][1];
        fill_rows();
        TIMED("add_candidates", n,
              end = dl_armv7em_add_candidates(&M.row, start, M.bytes, &M.a, count));
        same_rows(end, start, M.bytes, count);
    }

    dl_armv7em_clear(M.state, sizeof M.state);
    dl_armv7em_keccak_add(M.state, M.bytes, 0, 25);
    for (unsigned triples = 1; triples <= 7; triples += 6) {
        fill_rows();
        TIMED("add_lanes", triples,
              end = dl_armv7em_add_lanes(&M.row, DL_N - 8 * triples, M.state, &M.a, triples));
        same_rows(end, DL_N - 8 * triples, M.bytes, 8 * triples);
    }

    for (uint32_t n = 0; n < DL_N; n++)
        memcpy(M.bytes + 1 + 3 * n, &(uint32_t){n < 8 ? DL_Q - 1 : n * 2654435761u % DL_Q}, 3);
    fill_rows();
    TIMED("add_entry", 0, dl_armv7em_add_entry(&M.row, M.bytes + 1, &M.a));
    same_rows(DL_N, 0, M.bytes + 1, DL_N);
}

/* The challenges have every sign alike or mixed, and terms on both sides of each wrap. */
static void shifts(void)
{
    dl_shift_table *a = (dl_shift_table *)&M.a;
    dl_sparse c;
    for (unsigned j = 0; j < 8 + DL_N; j++)
        ((dl_short *)a)[j] = (int16_t)value(j, 1 << 13);
    for (unsigned n = 0; n < 9; n++) {
        const unsigned first = n % 3 * 124 / 8 * 8;
        c.negative = (uint8_t)(n / 3 * DL_LOWMEM_MAX_TAU / 2);
        for (unsigned m = 0; m < DL_LOWMEM_MAX_TAU; m++)
            c.position[m] = (uint8_t)(m < 20 ? first + m - 6 : m * 37);
        TIMED("sum_shifts", n, dl_armv7em_sum_shifts(M.b.c, a, &c, DL_LOWMEM_MAX_TAU, first));
        dl_lowmem_sum_shifts(M.c.c, a, &c, DL_LOWMEM_MAX_TAU, first);
        same(&M.b, &M.c, 8 * sizeof *M.b.c);
    }
}

/* Every pattern takes its share of the divisors, with the values at and around each tie. */
static void rounding(void)
{
    dl_params p = dl_ml_dsa_65;
    for (int32_t values = 4 + (int32_t)pattern; values <= 256; values += PATTERNS) {
        p.gamma2 = (DL_Q - 1) / 2 / values;
        if (2 * p.gamma2 * values != DL_Q - 1 || dl_params_derive(&p))
            continue;
        for (int32_t step = -1; step <= 1; step++) {
            for (int32_t j = 0; j < DL_N; j++) {
                const int32_t r = (2 * (j % values) + 1) * p.gamma2 + step;
                M.a.c[j] = r > DL_Q / 4 * 3 || (r > DL_Q / 4 && j / values % 2) ? r - DL_Q : r;
            }
            dl_ref_decompose(&M.c, &M.d, &M.a, &p);
            dl_armv7em_decompose(&M.rows[0][0], &M.b, &M.a, &p);
            same(&M.rows[0][0], &M.c, sizeof M.c), same(&M.b, &M.d, sizeof M.d);
            memset(M.bytes, 0x5a, 260), memset(M.more, 0x5a, 260);
            dl_ref_pack(M.bytes + 1, &M.c, p.w1_bits, 0);
            M.b = M.c = M.a;
            dl_lowmem_split_row(&M.other, &M.b, &p);
            dl_armv7em_split_row(&M.row, &M.c, &p);
            same(&M.row, &M.other, sizeof M.row), same(&M.c, M.bytes + 1, 32 * p.w1_bits);
            dl_armv7em_decompose_row(&M.a, M.more + 1, &p);
            same(M.more, M.bytes, 260), same(&M.a, &M.d, sizeof M.d);
        }
    }
    fill(&M.a, DL_Q / 1000 * 751);
    dl_ref_decompose(&M.c, &M.d, &M.a, &dl_ml_dsa_44);
    M.b = M.a;
    TIMED("split_row", 0, dl_armv7em_split_row(&M.row, &M.b, &dl_ml_dsa_44));
    TIMED("decompose_row", 0, dl_armv7em_decompose_row(&M.a, M.more, &dl_ml_dsa_44));
    same(&M.a, &M.d, sizeof M.d);
}

static void table(void)
{
    const dl_kernels *tuned = dl_backend_kernels(dl_best_backend()), *plain = &dl_kernels_ref;
    wrong += tuned != &dl_kernels_armv7em;
    fill_bytes(M.plain, 200);
    memcpy(M.state, M.plain, 200);
    TIMED("keccak", 0, tuned->keccak(M.state));
    plain->keccak(M.plain);
    same(M.state, M.plain, 200);

    for (unsigned count = 1; count <= DL_MAX_RANK + 1; count += count < 3 ? 1 : 3) {
        for (unsigned n = 0; n < count; n++)
            fill(&M.rows[0][n], DL_Q), fill(&M.rows[1][n], 11 * DL_Q);
        TIMED("dot", count, tuned->dot(&M.a, M.rows[0], M.rows[1], count));
        plain->dot(&M.b, M.rows[0], M.rows[1], count);
        all_congruent(&M.a, &M.b, DL_Q / 2 + 180000 * (int32_t)count);
    }

    for (unsigned wide = 0; wide < 2; wide++) {
        const dl_params *p = wide ? &dl_ml_dsa_65 : &dl_ml_dsa_44;
        fill(&M.a, DL_Q - 1);
        for (int32_t j = 0; j < 3 * 2 * p->w1_values && j < DL_N - 2; j++)
            M.a.c[j] = (2 * p->w1_values - 1 - j / 3) * p->gamma2 + j % 3 - 1;
        plain->decompose(&M.c, &M.d, &M.a, p);
        TIMED("decompose", wide, tuned->decompose(&M.b, &M.a, &M.a, p));
        same(&M.b, &M.c, sizeof M.b), same(&M.a, &M.d, sizeof M.a);
    }

    static const dl_field_rule rules[] = {{24, 0x7fffff, DL_Q, 0},
                                          {20, 0xfffff, 1 << 20, 1 << 19},
                                          {20, 0xfffff, (1 << 20) - 2, 1 << 19}};
    fill_bytes(M.bytes, sizeof M.bytes);
    M.bytes[30] = 1, M.bytes[31] = 0xe0, M.bytes[32] = 0x7f; /* q itself */
    for (unsigned n = 0; n < 12; n++) {
        const unsigned filled = n & 1 ? 250 : 0, groups = n & 2 ? 35 : 7;
        M.a = M.b;
        wrong += tuned->sample_fields(&M.a, filled, M.bytes, groups, &rules[n / 4]) !=
                 plain->sample_fields(&M.b, filled, M.bytes, groups, &rules[n / 4]);
        same(&M.a, &M.b, sizeof M.a);
    }

    dl_challenge c = {.signs = UINT64_C(0x5555aaaa0000ffff), .count = DL_MAX_TAU};
    for (unsigned n = 0; n < DL_MAX_TAU; n++)
        c.position[n] = (uint8_t)(n * 37);
    dl_factor *factor = (dl_factor *)M.rows[1];
    factor->c = &c, factor->eta = 7;
    fill(&M.a, 7), fill(&M.c, 1000);
    plain->pack(M.bytes, &M.a, 4, 7);
    for (unsigned negated = 0; negated < 2; negated++) {
        const int32_t bound = 1 + 1448 * (int32_t)negated; /* always reached, and never */
        int exceeds;
        TIMED("tabulate_secrets", negated,
              tuned->tabulate_secrets(tuned, M.more, M.bytes, 1, 4, 7, negated));
        plain->tabulate_secrets(plain, M.rows[0], M.bytes, 1, 4, 7, negated);
        plain->prepare_factor(factor);
        plain->secret_product(plain, &M.b, M.rows[0], factor);
        tuned->prepare_factor(factor);
        TIMED("secret_product", 0, tuned->secret_product(tuned, &M.a, M.more, factor));
        same(&M.a, &M.b, sizeof M.a);
        TIMED("add_secret_product", 0,
              exceeds = tuned->add_secret_product(tuned, &M.a, &M.c, M.more, factor, bound));
        plain->add(&M.b, &M.b, &M.c);
        same(&M.a, &M.b, sizeof M.a);
        wrong += exceeds != plain->exceeds(&M.b, bound);
    }
}

/* The first has a branch that follows its input, and the second an address. */
static void controls(void)
{
    fill(&M.a, 3);
    TIMED("leaky branch", 0, dl_ref_add_until(&M.b, &M.a, &M.a, 6));
    TIMED("leaky address", 0, (void)((volatile uint8_t *)M.bytes)[M.a.c[1] + 3]);
}

static int run(void)
{
    static const struct {
        const char *name;
        void (*compare)(void);
    } groups[] = {{"keccak", keccak},   {"ntt", ntt},           {"small_ntt", small_ntt},
                  {"packing", packing}, {"shifts", shifts},     {"candidates", candidates},
                  {"table", table},     {"rounding", rounding}, {"controls", controls}};
    for (unsigned n = 0; n < sizeof groups / sizeof *groups; n++) {
        for (pattern = wrong = 0; pattern < PATTERNS; pattern++)
            groups[n].compare();
        board_begin("compared");
        board_text("group", groups[n].name);
        board_number("wrong", wrong);
        board_end();
    }
    return 0;
}

int main(void)
{
    return board_call(run, M.stack + 1024);
}
