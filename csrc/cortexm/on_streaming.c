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
    const size_t more = job.from_seed ? DL_LOWMEM_SEED_BYTES : 0;
    return job.strategy.memory == DL_MEMORY_LOW ? more + DL_LOWMEM_SIGN_BYTES(job.params.k)
                                                : more + DL_LOWMEM_MINIMAL_SIGN_BYTES(job.params.k);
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

/* Where firmware would have a constant in flash, this is outside the fence. */
static dl_lowmem_options options;

__attribute__((noinline)) static int sign_with_options(void)
{
    const dl_lowmem_request request = {.params = &job.params,
                                       .strategy = &job.strategy,
                                       .private_key = job.from_seed ? NULL : job.private_key,
                                       .message = *call.message,
                                       .signature = call.output,
                                       .counts = &call.counts,
                                       .entering = call.profiled ? entering : NULL};
    return dl_lowmem_sign_with(&request, &options, call.workspace);
}

__attribute__((noinline)) static void choose_options(void)
{
    options.seed = job.from_seed ? job.seed : NULL;
    options.matrix = job.matrix_in_signature ? call.output : job.matrix;
    if (job.matrix_in_signature)
        dl_lowmem_expand_matrix(call.output, job.params.signature_bytes, job.public_key,
                                &job.params, call.workspace);
}

static int sign(void)
{
    choose_options();
    return sign_with_options();
}

static size_t verify_bytes(void)
{
    return DL_LOWMEM_VERIFY_BYTES;
}

static int verify(void)
{
    return dl_lowmem_verify_with(job.public_key, job.signature, call.message, &job.params,
                                 job.matrix, call.workspace);
}

const harness_subject subject = {.stack_bytes = 1536,
                                 .keygen = {keygen_bytes, keygen},
                                 .sign = {sign_bytes, sign},
                                 .verify = {verify_bytes, verify}};
