/* Products with s1 and s2, by shifted additions in 8-bit lanes, in portable C. */
#include "kernels/ref/ref.h"

void DL_REF(tabulate_secrets)(const dl_kernels *k, void *tables, const uint8_t *in, unsigned count,
                              unsigned bits, int32_t top, unsigned negated)
{
    dl_poly a;
    for (unsigned n = 0; n < count; n++) {
        int8_t *restrict bytes = ((dl_byte_table *)tables)[n].bytes;
        k->unpack(&a, in + 32 * bits * n, bits, n < negated ? top : -top);
        for (unsigned j = 0; j < DL_N; j++) {
            bytes[DL_N + j] = (int8_t)a.c[j];
            bytes[j] = bytes[2 * DL_N + j] = (int8_t)-a.c[j];
        }
    }
    dl_wipe(&a, sizeof a);
}

/* There is no transform, so its place holds where each term starts in a table. */
void DL_REF(prepare_factor)(dl_factor *factor)
{
    const dl_challenge *c = factor->c;
    uint64_t signs = c->signs;
    for (unsigned n = 0; n < c->count; n++, signs >>= 1)
        factor->hat->c[n] = (int16_t)(DL_N * (1 + (signs & 1)) - c->position[n]);
}

/* A vector type makes compilers add many bytes at once: in a word, if there is no vector unit. */
#if defined(__SSE2__) || defined(__ARM_NEON)
typedef uint8_t some_bytes __attribute__((vector_size(16), aligned(1), may_alias));
#else
typedef uint8_t some_bytes __attribute__((vector_size(sizeof(size_t)), aligned(1), may_alias));
#endif

static void add_terms(int8_t out[DL_N], const int8_t *table, const int16_t *starts, unsigned count)
{
    enum { HELD = 8 }; /* in registers */
    for (unsigned j = 0; j < DL_N; j += HELD * sizeof(some_bytes)) {
        some_bytes total[HELD] = {{0}};
        for (unsigned n = 0; n < count; n++) {
            DL_UNROLL(8)
            for (unsigned i = 0; i < HELD; i++)
                total[i] += ((const some_bytes *)(table + j + starts[n]))[i];
        }
        DL_UNROLL(8)
        for (unsigned i = 0; i < HELD; i++)
            ((some_bytes *)(out + j))[i] = total[i];
    }
}

static void add_product(dl_poly *restrict out, const int8_t *table, const dl_factor *c)
{
    const unsigned run = INT8_MAX / c->eta, count = c->c->count; /* terms that fit a byte */
    int8_t partial[DL_N];
    for (unsigned first = 0; first < count; first += run) {
        add_terms(partial, table, c->hat->c + first, DL_MIN(run, count - first));
        for (unsigned j = 0; j < DL_N; j++)
            out->c[j] += partial[j];
    }
    dl_wipe(partial, sizeof partial);
}

void DL_REF(secret_product)(const dl_kernels *k, dl_poly *out, const void *table,
                            const dl_factor *c)
{
    (void)k;
    memset(out, 0, sizeof *out);
    add_product(out, table, c);
}

int DL_REF(add_secret_product)(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                               const void *table, const dl_factor *c, int32_t bound)
{
    *out = *base;
    add_product(out, table, c);
    return k->exceeds(out, bound);
}
