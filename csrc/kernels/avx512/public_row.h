/* From the transform of a row of A s1 to the packed t1 and t0, without leaving the registers. It
 * needs ntt.h and vector/pack.h. */

static void public_row(uint8_t t1[320], uint8_t t0[416], const dl_poly *product, const dl_poly *s2)
{
    const writing_plan high = plan_writing(10), low = plan_writing(13);
    vec v[VECS];
    load_inverse(v, product);
    DL_UNROLL(16)
    for (unsigned n = 0; n < VECS; n++) {
        /* Its low 13 bits are t0 + 4095, and the field holds 4096 - t0. */
        const vec raised = vec_positive(v[n] + vec_load(s2->c + n * VEC)) + 4095;
        store_before(t1 + 20 * n, t1 + 320, write_fields(raised >> 13, &high), 20);
        store_before(t0 + 26 * n, t0 + 416, write_fields(~raised & 8191, &low), 26);
    }
}
