/* Writes what a device could store with release 0e761a3, for tests/lowmem/library.c to go on with.
 * It compiles only against that release, with the files of its docs/firmware.md:
 *
 *     cc record.c FILES && ./a.out > stored.bin
 *
 * All is for ML-DSA-44, the seed 01 00 00 ..., an empty context and no rnd: a matrix of three
 * entries, and then three progress records after one attempt, for the message "stored". */
#include <stdio.h>

#include "dilithium_lab_lowmem.h"

int main(void)
{
    static _Alignas(8) uint8_t workspace[DL_LOWMEM_SIGN_BYTES(4) + DL_LOWMEM_SEED_BYTES];
    static uint8_t public_key[1312], private_key[2560], matrix[DL_LOWMEM_MATRIX_BYTES(3)];
    static const uint8_t seed[32] = {1}, prefix[2];
    static const dl_strategy strategies[3] = {
        {.memory = DL_MEMORY_LOW, .order = DL_ORDER_Z},
        {.memory = DL_MEMORY_MINIMAL, .order = DL_ORDER_R0},
        {.memory = DL_MEMORY_LOW, .order = DL_ORDER_R0, .nonce = DL_NONCE_PREFIX}};
    dl_lowmem_keygen(public_key, private_key, seed, &dl_ml_dsa_44, workspace);
    dl_lowmem_expand_matrix(matrix, sizeof matrix, public_key, &dl_ml_dsa_44, workspace);
    fwrite(matrix, sizeof matrix, 1, stdout);
    for (unsigned n = 0; n < 3; n++) {
        dl_lowmem_progress progress = {0};
        const dl_lowmem_options options = {.seed = n == 1 ? seed : NULL, .progress = &progress};
        const dl_lowmem_request request = {.params = &dl_ml_dsa_44,
                                           .strategy = &strategies[n],
                                           .private_key = n == 1 ? NULL : private_key,
                                           .message = {prefix, 2, (const uint8_t *)"stored", 6, 0}};
        if (dl_lowmem_sign_with(&request, &options, workspace) != DL_UNFINISHED)
            return 1;
        fwrite(&progress, sizeof progress, 1, stdout);
    }
}
