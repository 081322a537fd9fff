/* Products with s1 and s2, by shifted additions in 8-bit lanes. A table is a dl_byte_table. */

enum { BYTE_VECS = DL_N / 16, BYTE_TABLE = sizeof(dl_byte_table) };

static const dl_poly zero_poly;

static void tabulate_bytes(int8_t table[BYTE_TABLE], const dl_poly *a)
{
    EACH (n, BYTE_VECS) {
        vec v[4];
        vec_load_four(v, a->c + 16 * n);
        const int8x16_t plus = vec_low_bytes(v[0], v[1], v[2], v[3]);
        EACH (copy, 3)
            vst1q_s8(table + copy * DL_N + 16 * n, copy == 1 ? plus : -plus);
    }
}

/* Where each term's shifted and signed copy of a starts in the table. The rest are junk. */
static void plan_windows(int16_t starts[DL_MAX_TAU], const dl_challenge *c)
{
    const uint16x8_t bit = {1, 2, 4, 8, 16, 32, 64, 128};
    EACH (n, DL_MAX_TAU / 8) {
        const uint16x8_t minus = vtstq_u16(vdupq_n_u16((uint16_t)(c->signs >> 8 * n)), bit);
        const uint16x8_t start = vsubw_u8(DL_N + (minus & DL_N), vld1_u8(c->position + 8 * n));
        vst1q_s16(starts + 8 * n, (int16x8_t)start);
    }
}

/* The sum of the windows, in half of the registers. */
DL_INLINE void add_windows(vec_bytes total[BYTE_VECS], const int8_t *table, const int16_t *starts,
                           size_t count)
{
    const int8_t *first = count ? table + *starts : (const int8_t *)&zero_poly;
    vec window[BYTE_VECS];
    EACH (n, BYTE_VECS)
        total[n] = (vec_bytes)vec_load(first + 16 * n);
    for (const int16_t *next = starts + 1; next < starts + count; next++) {
        const int8_t *at = table + *next;
        EACH (group, BYTE_VECS / 4) {
            __asm__("" : "+r"(at)); /* so that each load steps it, and needs no addition */
            vec_load_four(window + 4 * group, at);
            at += 4 * sizeof(vec);
            EACH (n, 4)
                total[4 * group + n] += (vec_bytes)window[4 * group + n];
        }
    }
}

/* out = base + c a. Returns the largest |out[j]| of each lane. As many terms as fit are added in
 * bytes at a time: all of them, for the published sets with eta = 2. */
static vec add_byte_product(dl_poly *out, const dl_poly *base, const int8_t *table,
                            const int16_t *starts, size_t count, unsigned eta)
{
    const size_t run = INT8_MAX / eta;
    vec_bytes total[BYTE_VECS];
    for (;; base = out, starts += run, count -= run) {
        add_windows(total, table, starts, DL_MIN(run, count));
        vec most = {0};
        EACH (n, BYTE_VECS) {
            const int16x8_t halves[2] = {vmovl_s8(vget_low_s8(total[n])), vmovl_high_s8(total[n])};
            vec v[4];
            vec_load_four(v, base->c + 16 * n);
            EACH (i, 4) {
                const int16x8_t half = halves[i / 2];
                v[i] = i % 2 ? vaddw_high_s16(v[i], half) : vaddw_s16(v[i], vget_low_s16(half));
                vec_store(out->c + 16 * n + i * VEC, v[i]);
            }
            most = vec_max_unsigned(
                most, vec_max_unsigned(vec_max_unsigned(vabsq_s32(v[0]), vabsq_s32(v[1])),
                                       vec_max_unsigned(vabsq_s32(v[2]), vabsq_s32(v[3]))));
        }
        if (count <= run)
            return most;
    }
}

void DL_KERNEL(tabulate_secrets)(const dl_kernels *k, void *tables, const uint8_t *in,
                                 unsigned count, unsigned bits, int32_t top, unsigned negated)
{
    _Alignas(DL_ALIGNMENT) dl_poly a;
    for (unsigned n = 0; n < count; n++) {
        k->unpack(&a, in + 32 * bits * n, bits, n < negated ? top : -top);
        tabulate_bytes((int8_t *)tables + n * BYTE_TABLE, &a);
    }
    dl_wipe(&a, sizeof a);
}

/* There is no transform, so its place holds the windows. */
void DL_KERNEL(prepare_factor)(dl_factor *c)
{
    plan_windows(c->hat->c, c->c);
}

void DL_KERNEL(secret_product)(const dl_kernels *k, dl_poly *out, const void *table,
                               const dl_factor *c)
{
    (void)k;
    add_byte_product(out, &zero_poly, table, c->hat->c, c->c->count, c->eta);
}

int DL_KERNEL(add_secret_product)(const dl_kernels *k, dl_poly *out, const dl_poly *base,
                                  const void *table, const dl_factor *c, int32_t bound)
{
    (void)k;
    const vec most = add_byte_product(out, base, table, c->hat->c, c->c->count, c->eta);
    return (int)dl_declassified(vmaxvq_s32(most) >= bound, DL_PUBLIC_VERDICT);
}
