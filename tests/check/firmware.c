/* Runs the table of `check --out cases.h` on our firmware library. An argument plants a fault. */
#include <stdio.h>
#include <string.h>

#include "cases.h"
#include "dilithium_lab_lowmem.h"

static uint64_t workspace[DL_ML_DSA_87_SEED_SIGN_WORKSPACE_BYTES / 8];
static const char *fault = "";

static dl_lowmem_setup bare_setup(void)
{
    return (dl_lowmem_setup){
        .set = &SET, .workspace = workspace, .workspace_bytes = sizeof workspace};
}

static int keygen(uint8_t *public_key, uint8_t *private_key, const uint8_t *seed)
{
    const dl_lowmem_setup setup = bare_setup();
    return dl_lowmem_keygen(&setup, public_key, MLDSA_CHECK_PUBLIC_KEY_BYTES, private_key,
                            MLDSA_CHECK_PRIVATE_KEY_BYTES, seed, 32);
}

static int sign(uint8_t *signature, const uint8_t *private_key, mldsa_check_bytes message,
                mldsa_check_bytes context, const uint8_t *rnd)
{
    dl_lowmem_setup setup = bare_setup();
#ifdef FROM_SEED
    setup.seed = private_key;
    setup.seed_bytes = 32;
#else
    setup.private_key = private_key;
    setup.private_key_bytes = MLDSA_CHECK_PRIVATE_KEY_BYTES;
#endif
    if (!strcmp(fault, "sign"))
        setup.max_attempts = 32;
    return dl_lowmem_sign(&setup, signature, MLDSA_CHECK_SIGNATURE_BYTES, message.data,
                          message.length, context.data, context.length, rnd, 32);
}

static int verify(mldsa_check_bytes public_key, mldsa_check_bytes message,
                  mldsa_check_bytes signature, mldsa_check_bytes context)
{
    dl_lowmem_setup setup = bare_setup();
    setup.public_key = public_key.data;
    setup.public_key_bytes = public_key.length;
    if (!strcmp(fault, "verify"))
        signature.length = (uint16_t)signature.length;
    return dl_lowmem_verify(&setup, signature.data, signature.length, message.data, message.length,
                            context.data, context.length);
}

static void failed(const mldsa_check_kind *kind, unsigned number)
{
    printf("%s: %u\n", kind->name, number);
}

int main(int argc, char **argv)
{
    static uint8_t work[MLDSA_CHECK_WORK_BYTES];
    fault = argc > 1 ? argv[1] : "";
    const mldsa_check_library library = {*fault ? NULL : keygen,
                                         strcmp(fault, "verify") ? sign : NULL,
                                         strcmp(fault, "sign") ? verify : NULL, failed};
    const size_t room = strcmp(fault, "small") ? sizeof work : 32768;
    const mldsa_check_totals totals = mldsa_check_run(&library, work, room);
    printf("%u %u %u %u\n", totals.passed, totals.failed, totals.skipped, totals.declined);
    return !mldsa_check_ok(totals);
}
