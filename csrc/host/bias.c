#include "host/bias.h"

#include <stdlib.h>

#include "host/host.h"
#include "scheme/encoding.h"
#include "sign/attempt.h"

/* z is read back from the encoded signature, so the test sees what a verifier would. */
static void observe(void *context, size_t request, const dl_attempt *attempt)
{
    (void)request;
    dl_bias_tally *tally = context;
    tally->attempts++;
    if (attempt->outcome != DL_ACCEPT)
        return;
    const dl_params *p = attempt->signer->p;
    const dl_kernels *kernels = attempt->signer->kernels;
    const uint8_t *signature = attempt->signing->request->signature;
    const int32_t bound = p->gamma1 - p->beta, inner = bound - (int32_t)tally->depths;
    const size_t plane = (size_t)p->l * tally->depths;

    for (unsigned i = 0; i < p->l; i++) {
        _Alignas(DL_ALIGNMENT) dl_poly z;
        kernels->unpack(&z, signature + dl_z_at(p, i), p->z_bits, p->mask_top);
        if (!kernels->exceeds(&z, inner))
            continue;
        for (unsigned j = 0; j < DL_N; j++) {
            if (abs(z.c[j]) < inner)
                continue;
            const int64_t cs1 = z.c[j] - attempt->y[i].c[j];
            int64_t *cell = tally->table + i * tally->depths + (bound - 1 - abs(z.c[j]));
            cell[0] += 1;
            cell[plane] += z.c[j] < 0 ? -cs1 : cs1;
            cell[2 * plane] += cs1 * cs1;
        }
    }
}

dl_status dl_bias_add(dl_bias_tally *tally, const dl_signer *const *signers, const uint8_t *prefix,
                      size_t prefix_bytes, const uint8_t *messages, size_t message_bytes,
                      size_t count)
{
    if (count == 0)
        return DL_OK;
    const dl_signer *first = signers[0];
    void *workspace = dl_thread_workspace(
        dl_sign_workspace_bytes(first->p, &first->strategy, first->kernels, count));
    /* Each signature is read before the next is written, so they share one buffer. */
    dl_request *requests = malloc(count * sizeof *requests + first->p->signature_bytes);
    dl_status status = DL_NO_MEMORY;
    if (workspace && requests) {
        for (size_t n = 0; n < count; n++)
            requests[n] = (dl_request){
                .signer = signers[n],
                .message = {prefix, prefix_bytes, messages + n * message_bytes, message_bytes, 0},
                .signature = (uint8_t *)(requests + count)};
        const dl_sign_options options = {.observer = observe, .context = tally};
        status = dl_sign(requests, count, &options, workspace);
    }
    free(requests);
    return status;
}
