#include "scheme/verifier.h"

#include "scheme/encoding.h"
#include "scheme/sample.h"

static size_t lay_out(dl_verifier *v, const dl_params *p, const dl_strategy *strategy,
                      const dl_kernels *kernels, void *memory)
{
    dl_arena arena = {memory, 0};
    const unsigned method = dl_method_for_t(strategy->product);
    dl_take(&arena, sizeof *v);
    v->columns = p->l + (method == DL_PRODUCT_NTT);
    v->matrix = dl_take_polys(&arena, p->k * v->columns);
    if (method != DL_PRODUCT_NTT) {
        dl_operand_init(&v->t1, method, strategy, p, INT32_C(1) << p->t1_bits, kernels);
        dl_operand_place(&v->t1, &arena, p->k);
    }
    return arena.used;
}

size_t dl_verifier_bytes(const dl_params *params, const dl_strategy *strategy)
{
    dl_verifier v;
    return lay_out(&v, params, strategy, NULL, NULL);
}

dl_verifier *dl_verifier_begin(void *memory, const uint8_t *public_key, const dl_params *p,
                               const dl_strategy *strategy, dl_sponges *sponges)
{
    const dl_kernels *kernels = sponges->kernels;
    dl_verifier *v = memory;
    lay_out(v, p, strategy, kernels, memory);
    v->p = p;
    v->kernels = kernels;
    v->short_layer =
        strategy->reduction == DL_REDUCTION_TAILORED ? DL_FIRST_TAILORED : DL_FIRST_FULL;

    for (unsigned row = 0; row < p->k; row++) {
        _Alignas(DL_ALIGNMENT) dl_poly t1;
        kernels->unpack(&t1, public_key + dl_t1_at(p, row), p->t1_bits, 0);
        if (v->columns > p->l)
            kernels->ntt(&v->matrix[row * v->columns + p->l], &t1, v->short_layer);
        else
            dl_operand_set(&v->t1, row, &t1);
    }
    dl_job *job = dl_sponges_open(sponges); /* the longest goes first */
    dl_job_digest(job, v->tr, p->tr_bytes);
    dl_job_absorb(job, public_key, p->public_key_bytes);
    return v;
}

const dl_verifier *dl_verifier_expand(void *memory, const uint8_t *public_key, const dl_params *p,
                                      const dl_strategy *strategy, const dl_kernels *kernels)
{
    dl_sponges sponges;
    dl_sponges_init(&sponges, kernels);
    const dl_verifier *v = dl_verifier_begin(memory, public_key, p, strategy, &sponges);
    dl_sample_rows(&sponges, v->matrix, v->columns, p, public_key, NULL, NULL);
    return v;
}
