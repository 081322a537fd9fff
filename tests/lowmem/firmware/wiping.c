/* Runs every path that handles secrets on a painted stack. It reports how deep each went, and the
 * depth of the deepest word that it left behind. */
#include "cortexm/board.h"
#include "dilithium_lab_lowmem_research.h"

#define PAINT UINT32_C(0xa55ac33c)
enum { STACK_WORDS = 768 };

typedef struct {
    uint32_t stack[STACK_WORDS];
    _Alignas(8) uint8_t workspace[DL_LOWMEM_SIGN_WORKSPACE_BYTES(2, false, true)];
    uint8_t public_key[1312], private_key[2560], signature[2420];
    uint8_t matrix[DL_LOWMEM_MATRIX_BYTES(1)];
    dl_params params;
    dl_strategy strategy;
    dl_lowmem_setup setup;
    dl_lowmem_method method;
    dl_lowmem_progress progress;
    dl_lowmem_hash hash;
} memory;

#define M (*(memory *)ram_start)
static const uint8_t seed[32] = {1};

#ifdef DL_KECCAK_HOOK
void dl_lowmem_keccak(uint64_t state[25]);
static uint32_t hooked;

void dl_keccak_hook(uint64_t state[25])
{
    hooked++;
    dl_lowmem_keccak(state);
}
#else
enum { hooked };
#endif

static int keygen(void)
{
    return dl_lowmem_keygen(&M.setup, M.public_key, M.params.public_key_bytes, M.private_key,
                            M.params.private_key_bytes, seed, sizeof seed);
}

static int public_key(void)
{
    return dl_lowmem_public_key(&M.setup, M.public_key, M.params.public_key_bytes);
}

static int start(void)
{
    return dl_lowmem_start_from_seed(&M.setup, &M.hash, NULL, 0);
}

static int expand_matrix(void)
{
    return dl_lowmem_expand_matrix(&M.setup, M.matrix, sizeof M.matrix);
}

static int sign_slice(void)
{
    static const dl_message message = {seed + 1, 2, seed, 4, 0};
    return dl_lowmem_sign_by(&M.setup, &M.method, &M.progress, M.signature,
                             M.params.signature_bytes, &message, NULL, 0);
}

static int sign(void)
{
    return dl_lowmem_sign(&M.setup, M.signature, M.params.signature_bytes, seed, 4, NULL, 0, NULL,
                          0);
}

static int verify(void)
{
    return dl_lowmem_verify(&M.setup, M.signature, M.params.signature_bytes, seed, 4, NULL, 0);
}

static void choose_key(bool from_seed)
{
    M.setup.seed = from_seed ? seed : NULL;
    M.setup.seed_bytes = from_seed ? sizeof seed : 0;
    M.setup.private_key = from_seed ? NULL : M.private_key;
    M.setup.private_key_bytes = from_seed ? 0 : M.params.private_key_bytes;
}

static int measure(const char *name, int (*function)(void))
{
    uint32_t *const top = M.stack + STACK_WORDS, *word;
    for (word = M.stack; word < top; word++)
        *word = PAINT;
    const int status = board_call(function, top);
    board_begin(name);
    board_number("status", (uint32_t)status);
    for (word = M.stack; word < top && *word == PAINT;)
        word++;
    board_number("stack_bytes", 4 * (uint32_t)(top - word));
    while (word < top && (*word == PAINT || *word == 0))
        word++;
    board_number("unwiped_depth_bytes", 4 * (uint32_t)(top - word));
    board_number("hooked", hooked);
    board_hex("challenge", M.signature, 32);
    board_end();
    return status;
}

int main(void)
{
    static const uint8_t products[] = {DL_PRODUCT_SMALL_NTT, DL_PRODUCT_KRONECKER,
                                       DL_PRODUCT_SCHOOLBOOK};
    __builtin_memset(&M, 0, sizeof M);
    M.params = dl_ml_dsa_44;
    M.params.k = M.params.l = 2, M.params.custom = 1;
    dl_params_derive(&M.params);
    M.setup.set = &M.params, M.method.strategy = &M.strategy;
    M.setup.workspace = M.workspace, M.setup.workspace_bytes = sizeof M.workspace;
    measure("keygen", keygen);
    choose_key(true);
    measure("public key", public_key);
    measure("public key", start);
    measure("matrix", expand_matrix);
    for (unsigned n = 0; n < 12; n++) {
        M.strategy.memory = n & 1 ? DL_MEMORY_MINIMAL : DL_MEMORY_LOW;
        M.strategy.product = products[n / 4];
        choose_key(n & 2);
        while (measure(n & 2 ? "from seed" : "sign", sign_slice) == DL_UNFINISHED)
            continue;
    }

    /* The plain calls, with their longest checks: a matrix without a checksum has its entries made
     * again. */
    __builtin_memset(M.matrix + 34, 0, 2), __builtin_memset(M.matrix + sizeof M.matrix - 4, 0, 4);
    M.setup.matrix = M.matrix, M.setup.matrix_bytes = sizeof M.matrix;
    M.setup.public_key = M.public_key, M.setup.public_key_bytes = M.params.public_key_bytes;
    M.setup.verify_before_release = true;
    measure("from seed", sign);
    choose_key(false);
    measure("sign", sign);
    return measure("verify", verify);
}
