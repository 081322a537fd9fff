/* The subject for the strategies with full memory. An expanded key lies at the start of the
 * workspace, and so counts as RAM. */
#include "cortexm/harness.h"
#include "sign/attempt.h"

static const dl_signer *signer;
static size_t signer_bytes;

static size_t keygen_bytes(void)
{
    return dl_keygen_workspace_bytes(&job.params);
}

static int keygen(void)
{
    dl_keygen(call.output, call.output + job.params.public_key_bytes, job.seed, &job.params,
              job.kernels, call.workspace);
    return DL_OK;
}

static size_t sign_bytes(void)
{
    signer_bytes = dl_signer_bytes(&job.params, &job.strategy);
    return signer_bytes + dl_sign_workspace_bytes(&job.params, &job.strategy, job.kernels, 1);
}

static int expand(void)
{
    signer =
        dl_signer_expand(call.workspace, job.private_key, &job.params, &job.strategy, job.kernels);
    return DL_OK;
}

static size_t pool_bytes(void)
{
    return job.pool_entries * dl_pool_entry_bytes(&job.params, 0);
}

static int fill(void)
{
    dl_pool_fill(&call.pool, job.pool_entries, signer, job.pool_seed,
                 call.workspace + signer_bytes);
    return DL_OK;
}

static void observe(void *context, size_t request, const dl_attempt *attempt)
{
    (void)context, (void)request;
    harness_attempt_done(&attempt->counts);
}

static int sign(void)
{
    const dl_request request = {.signer = signer,
                                .message = *call.message,
                                .rnd = job.pool_seed,
                                .signature = call.output,
                                .counts = &call.counts};
    const dl_sign_options options = {.pool = job.pool_entries ? &call.pool : NULL,
                                     .observer = call.profiled ? observe : NULL,
                                     .entering = call.profiled ? harness_entering : NULL};
    return dl_sign(&request, 1, &options, call.workspace + signer_bytes);
}

static size_t verify_bytes(void)
{
    return dl_verifier_bytes(&job.params, &job.strategy) +
           dl_verify_workspace_bytes(&job.params, job.kernels, 1);
}

static int verify(void)
{
    dl_claim claim = {.message = *call.message, .signature = job.signature};
    dl_verify(
        dl_verifier_expand(call.workspace, job.public_key, &job.params, &job.strategy, job.kernels),
        &claim, 1, call.workspace + dl_verifier_bytes(&job.params, &job.strategy));
    return claim.verdict;
}

const harness_subject subject = {.stack_bytes = 32768,
                                 .keygen = {keygen_bytes, keygen},
                                 .expand = {sign_bytes, expand},
                                 .fill = {sign_bytes, fill},
                                 .sign = {sign_bytes, sign},
                                 .verify = {verify_bytes, verify},
                                 .pool_bytes = pool_bytes};
