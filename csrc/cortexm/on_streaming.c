/* The subject for the strategies that stream. */
#include "cortexm/harness.h"
#include "dilithium_lab_lowmem.h"

static size_t keygen_bytes(void)
{
    return DL_LOWMEM_KEYGEN_BYTES;
}

static int keygen(void)
{
    return dl_lowmem_keygen(call.output, call.output + job.params.public_key_bytes, job.seed,
                            &job.params, call.workspace);
}

static size_t sign_bytes(void)
{
    return job.strategy.memory == DL_MEMORY_LOW ? DL_LOWMEM_SIGN_BYTES(job.params.k)
                                                : DL_LOWMEM_MINIMAL_SIGN_BYTES(job.params.k);
}

/* The loop comes back to DL_STAGE_SEED when it has counted an attempt. */
static void entering(void *context, dl_stage stage)
{
    harness_entering(context, stage);
    if (stage == DL_STAGE_SEED && call.counts.attempts) {
        harness_attempt_done(&call.counts);
        memset(&call.counts, 0, sizeof call.counts);
    }
}

static int sign(void)
{
    const dl_lowmem_request request = {.params = &job.params,
                                       .strategy = &job.strategy,
                                       .private_key = job.private_key,
                                       .message = *call.message,
                                       .signature = call.output,
                                       .counts = &call.counts,
                                       .entering = call.profiled ? entering : NULL};
    return dl_lowmem_sign(&request, call.workspace);
}

static size_t verify_bytes(void)
{
    return DL_LOWMEM_VERIFY_BYTES;
}

static int verify(void)
{
    return dl_lowmem_verify(job.public_key, job.signature, call.message, &job.params,
                            call.workspace);
}

const harness_subject subject = {.stack_bytes = 1536,
                                 .keygen = {keygen_bytes, keygen},
                                 .sign = {sign_bytes, sign},
                                 .verify = {verify_bytes, verify}};
