/* The subject for the strategies that stream. */
#include "cortexm/harness.h"
#include "dilithium_lab_lowmem_research.h"

/* Where firmware would have a constant in flash, this is outside the fence. */
static dl_lowmem_setup setup;
static dl_lowmem_method method;
static dl_lowmem_progress progress;

__attribute__((noinline)) static void set_up(size_t workspace_bytes)
{
    const dl_params *p = &job.params;
    memset(&setup, 0, sizeof setup);
    setup.set = p, setup.workspace = call.workspace, setup.workspace_bytes = workspace_bytes;
    if (job.matrix)
        setup.matrix = job.matrix, setup.matrix_bytes = DL_LOWMEM_MATRIX_BYTES(p->k * p->l);
}

static size_t keygen_bytes(void)
{
    return DL_ML_DSA_KEYGEN_WORKSPACE_BYTES;
}

static int keygen(void)
{
    const dl_params *p = &job.params;
    set_up(keygen_bytes());
    return dl_lowmem_keygen(&setup, call.output, p->public_key_bytes,
                            call.output + p->public_key_bytes, p->private_key_bytes, job.seed,
                            p->seed_bytes);
}

static size_t sign_bytes(void)
{
    const bool minimal = job.strategy.memory == DL_MEMORY_MINIMAL;
    return DL_LOWMEM_SIGN_WORKSPACE_BYTES(job.params.k, minimal, job.from_seed);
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

__attribute__((noinline)) static int set_up_signing(void)
{
    set_up(sign_bytes());
    method = (dl_lowmem_method){&job.strategy, true, &call.counts, call.profiled ? entering : NULL,
                                NULL};
    if (job.from_seed)
        setup.seed = job.seed, setup.seed_bytes = job.params.seed_bytes;
    else
        setup.private_key = job.private_key, setup.private_key_bytes = job.params.private_key_bytes;
    if (!job.matrix_in_signature)
        return DL_OK;
    setup.matrix = call.output, setup.matrix_bytes = job.params.signature_bytes;
    return dl_lowmem_expand_matrix(&setup, call.output, job.params.signature_bytes);
}

DL_INLINE int sign_with(dl_lowmem_progress *slices)
{
    volatile uint32_t ninth_argument = 0; /* so as to take the stack of a call of dl_lowmem_sign */
    const int fault = slices ? DL_OK : set_up_signing();
    return fault
               ?: dl_lowmem_sign_by(&setup, &method, slices, call.output,
                                    job.params.signature_bytes, call.message, NULL, ninth_argument);
}

static int sign(void)
{
    return sign_with(NULL);
}

static int slice(void)
{
    return sign_with(&progress);
}

static size_t verify_bytes(void)
{
    return DL_ML_DSA_VERIFY_WORKSPACE_BYTES;
}

/* The messages have no context. */
static int verify(void)
{
    const dl_message *m = call.message;
    const size_t bytes = job.params.signature_bytes;
    set_up(verify_bytes());
    setup.public_key = job.public_key, setup.public_key_bytes = job.params.public_key_bytes;
    if (job.params.generation == DL_FIPS204)
        return dl_lowmem_verify(&setup, job.signature, bytes, m->data, m->data_bytes, NULL, 0);
    return dl_lowmem_verify_internal(&setup, job.signature, bytes, m->data, m->data_bytes);
}

const harness_subject subject = {.stack_bytes = 1536,
                                 .keygen = {keygen_bytes, keygen},
                                 .sign = {sign_bytes, sign},
                                 .begin = {sign_bytes, set_up_signing},
                                 .slice = {sign_bytes, slice},
                                 .verify = {verify_bytes, verify}};
