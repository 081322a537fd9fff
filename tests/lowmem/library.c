/* The promises of dilithium_lab_lowmem.h that Python cannot see. */
#include <stdio.h>
#include <string.h>

#include "dilithium_lab_lowmem.h"

#define EXPECT(condition)                                                                          \
    if (!(condition))                                                                              \
    return printf("line %d: %s\n", __LINE__, #condition), 1

enum { UNTOUCHED = 0xa5 };
static _Alignas(8) uint8_t workspace[DL_LOWMEM_SIGN_BYTES(8) + DL_LOWMEM_SEED_BYTES + 64];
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

/* From the seed, with part of A in the signature's own buffer, with the message in pieces, and one
 * attempt at a time: each alone and all together give the bytes and counts of a plain call. */
static int check_options(const dl_params *p, uint8_t memory, uint8_t nonce, size_t bytes)
{
    static uint8_t expected[sizeof signature], data[300], mu[64];
    dl_counts counts, plain;
    dl_lowmem_hash hash;
    const dl_strategy strategy = {.memory = memory, .order = DL_ORDER_R0, .nonce = nonce};
    dl_lowmem_request request = {
        p, &strategy, private_key, {data, 2, data + 2, 298, 0}, NULL, expected, &plain, NULL, NULL};
    do {
        data[299]++;
        EXPECT(dl_lowmem_sign(&request, workspace) == DL_OK && wiped_exactly(bytes));
    } while (plain.attempts < 3);
    const dl_message whole = request.message;
    request.signature = signature, request.counts = &counts;

    for (unsigned ways = 1; ways < 16; ways = ways == 8 ? 15 : 2 * ways) {
        dl_lowmem_progress progress = {0};
        const dl_lowmem_options options = {ways & 1 ? seed : NULL, ways & 2 ? signature : NULL,
                                           ways & 4 ? &progress : NULL, 1};
        request.private_key = options.seed ? NULL : private_key;
        request.message = whole;
        if (ways & 8) {
            EXPECT((options.seed
                        ? dl_lowmem_start_with_seed(&hash, seed, p, workspace)
                        : dl_lowmem_start_with_private_key(&hash, private_key, p)) == DL_OK);
            for (size_t at = 0, size = 0; at < sizeof data; at += size, size++)
                dl_lowmem_add(&hash, data + at, at + size > sizeof data ? sizeof data - at : size);
            request.message = dl_lowmem_finish(&hash, mu, p);
        }
        EXPECT(dl_lowmem_expand_matrix(signature, p->signature_bytes, public_key, p, workspace) ==
               DL_OK);
        memset(workspace, UNTOUCHED, sizeof workspace);
        unsigned calls = 0, keccak = 0;
        for (dl_status status = DL_UNFINISHED; status != DL_OK; calls++, keccak += counts.keccak) {
            EXPECT(status == DL_UNFINISHED);
            status = dl_lowmem_sign_with(&request, &options, workspace);
            EXPECT(wiped_exactly(bytes + (options.seed ? DL_LOWMEM_SEED_BYTES : 0)));
        }
        EXPECT(!memcmp(signature, expected, p->signature_bytes) && keccak == plain.keccak);
        EXPECT(calls == (options.progress ? plain.attempts : 1));
        EXPECT(all((uint8_t *)&progress, sizeof progress, 0));
    }

    /* Progress serves only the signature that it came from, and only as it was left. */
    dl_lowmem_progress progress = {0};
    dl_lowmem_options options = {.progress = &progress, .attempts = 2};
    request.private_key = private_key, request.message = whole;
    EXPECT(dl_lowmem_sign_with(&request, &options, workspace) == DL_UNFINISHED);
    EXPECT(progress.attempts == 2);
    dl_strategy capped = strategy; /* the cap is on all the calls together */
    capped.max_attempts = plain.attempts - 1;
    dl_lowmem_progress other = {0};
    request.strategy = &capped;
    dl_status status;
    do
        status = dl_lowmem_sign_with(&request, &(dl_lowmem_options){.progress = &other}, workspace);
    while (status == DL_UNFINISHED);
    EXPECT(status == DL_ATTEMPTS_EXCEEDED && other.attempts == capped.max_attempts - 1);
    request.strategy = &strategy;
    request.message.data_bytes--;
    EXPECT(dl_lowmem_sign_with(&request, &options, workspace) == DL_BAD_PARAMETERS);
    request.message = whole, progress.redraw = 200;
    EXPECT(dl_lowmem_sign_with(&request, &options, workspace) == DL_BAD_PARAMETERS);
    options = (dl_lowmem_options){.seed = seed}; /* as well as a private key */
    EXPECT(dl_lowmem_sign_with(&request, &options, workspace) == DL_BAD_PARAMETERS);

    static uint8_t matrix[DL_LOWMEM_MATRIX_BYTES(8 * 7)];
    EXPECT(dl_lowmem_expand_matrix(matrix, 39, public_key, p, workspace) == DL_NO_MEMORY);
    EXPECT(dl_lowmem_expand_matrix(matrix, sizeof matrix, private_key, p, workspace) == DL_OK);
    EXPECT(dl_lowmem_start_with_public_key(&hash, public_key, p) == DL_OK);
    dl_lowmem_add(&hash, data, sizeof data);
    const dl_message hashed = dl_lowmem_finish(&hash, mu, p);
    EXPECT(dl_lowmem_verify_with(public_key, expected, &hashed, p, matrix, workspace) == DL_OK);
    matrix[DL_LOWMEM_MATRIX_BYTES(p->k * p->l) - 6] ^= 1; /* so the last entry is really read */
    EXPECT(dl_lowmem_verify_with(public_key, expected, &hashed, p, matrix, workspace) ==
           DL_BAD_CHALLENGE);
    matrix[0] ^= 1;
    options = (dl_lowmem_options){.matrix = matrix};
    EXPECT(dl_lowmem_verify_with(public_key, expected, &hashed, p, matrix, workspace) ==
           DL_BAD_KEY);
    EXPECT(dl_lowmem_sign_with(&request, &options, workspace) == DL_BAD_KEY);

    EXPECT(dl_lowmem_public_key(expected, seed, p, workspace) == DL_OK);
    EXPECT(!memcmp(expected, public_key, p->public_key_bytes));
    memset(workspace, UNTOUCHED, sizeof workspace);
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
        check_signing(p, DL_MEMORY_MINIMAL, DL_LOWMEM_MINIMAL_SIGN_BYTES(p->k)) ||
        check_options(p, DL_MEMORY_LOW, DL_NONCE_PREFIX, DL_LOWMEM_SIGN_BYTES(p->k)) ||
        check_options(p, DL_MEMORY_MINIMAL, DL_NONCE_FRESH, DL_LOWMEM_MINIMAL_SIGN_BYTES(p->k)))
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
