/* The promises of dilithium_lab_lowmem.h that Python cannot see. */
#include <stdio.h>
#include <string.h>

#include "dilithium_lab_lowmem.h"

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    return printf("line %d: %s\n", __LINE__, #condition), 1

enum { UNTOUCHED = 0xa5 };
static _Alignas(8) uint8_t workspace[DL_LOWMEM_SIGN_BYTES(8) + 64];
static uint8_t public_key[2592], private_key[4896], signature[4627], seed[32];

static int all(const uint8_t *bytes, size_t count, uint8_t value)
{
    while (count && bytes[count - 1] == value)
        count--;
    return count == 0;
}

static int wiped_exactly(size_t bytes)
{
    const int holds =
        all(workspace, bytes, 0) && all(workspace + bytes, sizeof workspace - bytes, UNTOUCHED);
    memset(workspace, UNTOUCHED, sizeof workspace);
    return holds;
}

/* Gives up one attempt short, then signs. */
static int check_signing(const dl_params *p, uint8_t memory, size_t bytes)
{
    uint8_t data = 0;
    dl_counts counts;
    dl_strategy strategy = {.memory = memory, .order = DL_ORDER_Z};
    const dl_lowmem_request request = {.params = p,
                                       .strategy = &strategy,
                                       .private_key = private_key,
                                       .message = {.data = &data, .data_bytes = 1},
                                       .signature = signature,
                                       .counts = &counts};
    do {
        data++;
        EXPECT(dl_lowmem_sign(&request, workspace) == DL_OK && wiped_exactly(bytes));
    } while (!counts.rejected[0] || !counts.rejected[1]);
    EXPECT(dl_lowmem_verify(public_key, signature, &request.message, p, workspace) == DL_OK);

    memset(workspace, UNTOUCHED, sizeof workspace);
    memset(signature, UNTOUCHED, sizeof signature);
    strategy.max_attempts = counts.attempts - 1;
    EXPECT(dl_lowmem_sign(&request, workspace) == DL_ATTEMPTS_EXCEEDED && wiped_exactly(bytes));
    EXPECT(all(signature, sizeof signature, UNTOUCHED));

    strategy.product = DL_PRODUCT_PSPM32;
    EXPECT(dl_lowmem_sign(&request, workspace) == DL_BAD_PARAMETERS);
    strategy = (dl_strategy){.memory = DL_MEMORY_FULL};
    EXPECT(dl_lowmem_sign(&request, workspace) == DL_BAD_PARAMETERS);
    return 0;
}

static int check_set(const dl_params *p)
{
    dl_params derived = *p;
    EXPECT(dl_params_derive(&derived) == DL_OK && !memcmp(&derived, p, sizeof derived));
    derived.aes = 1;
    EXPECT(dl_lowmem_keygen(public_key, private_key, seed, &derived, workspace) ==
           DL_BAD_PARAMETERS);

    memset(workspace, UNTOUCHED, sizeof workspace);
    EXPECT(dl_lowmem_keygen(public_key, private_key, seed, p, workspace) == DL_OK);
    EXPECT(wiped_exactly(DL_LOWMEM_KEYGEN_BYTES));
    if (check_signing(p, DL_MEMORY_LOW, DL_LOWMEM_SIGN_BYTES(p->k)) ||
        check_signing(p, DL_MEMORY_MINIMAL, DL_LOWMEM_MINIMAL_SIGN_BYTES(p->k)))
        return 1;
    for (size_t n = 0; n < sizeof *p; n++)
        printf("%02x", ((const uint8_t *)p)[n]);
    printf("\n");
    return 0;
}

int main(void)
{
    return check_set(&dl_ml_dsa_44) || check_set(&dl_ml_dsa_65) || check_set(&dl_ml_dsa_87) ||
           check_set(&dl_dilithium2) || check_set(&dl_dilithium3) || check_set(&dl_dilithium5);
}
