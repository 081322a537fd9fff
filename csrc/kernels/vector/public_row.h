/* From the transform of a row of A s1 to the packed t1 and t0. It needs ntt.h and pack.h. */

static void public_row(const dl_kernels *k, uint8_t *t1, uint8_t *t0, dl_poly t[2],
                       const dl_poly *s2, const dl_params *p)
{
    if (p->d != 13) {
        dl_unfused_public_row(k, t1, t0, t, s2, p);
        return;
    }
    const writing_plan high = plan_writing(10), low = plan_writing(13);
    inverse(t, t);
    EACH (n, VECS) {
        /* Its low 13 bits are t0 + 4095, and the field holds 4096 - t0. */
        const vec raised =
            vec_positive(vec_load(t->c + n * VEC) + vec_load(s2->c + n * VEC)) + 4095;
        store_before(t1 + VEC / 8 * 10 * n, t1 + 320, write_fields(raised >> 13, &high),
                     VEC / 8 * 10);
        store_before(t0 + VEC / 8 * 13 * n, t0 + 416, write_fields(~raised & 8191, &low),
                     VEC / 8 * 13);
    }
}
