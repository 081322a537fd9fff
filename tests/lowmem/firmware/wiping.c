/* Runs every path that handles secrets on a painted stack. It reports how deep each went, and the
 * depth of the deepest word that it left behind. */
#include "cortexm/board.h"
#include "dilithium_lab_lowmem.h"

#define PAINT UINT32_C(0xa55ac33c)
enum { STACK_WORDS = 768 };

typedef struct {
    uint32_t stack[STACK_WORDS];
    _Alignas(8) uint8_t workspace[DL_LOWMEM_SIGN_BYTES(2) + DL_LOWMEM_SEED_BYTES];
    uint8_t public_key[1312], private_key[2560], signature[2420];
    dl_params params;
    dl_strategy strategy;
    dl_lowmem_request request;
    dl_lowmem_options options;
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
    return dl_lowmem_keygen(M.public_key, M.private_key, seed, &M.params, M.workspace);
}

static int public_key(void)
{
    return dl_lowmem_public_key(M.public_key, seed, &M.params, M.workspace);
}

static int start(void)
{
    return dl_lowmem_start_with_seed(&M.hash, seed, &M.params, M.workspace);
}

static int sign(void)
{
    return dl_lowmem_sign_with(&M.request, &M.options, M.workspace);
}

static int verify(void)
{
    return dl_lowmem_verify(M.public_key, M.signature, &M.request.message, &M.params, M.workspace);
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
    M.request.params = &M.params, M.request.strategy = &M.strategy;
    M.request.message.data = seed, M.request.message.data_bytes = 4;
    M.request.signature = M.signature;
    M.options.progress = &M.progress;
    measure("keygen", keygen);
    measure("from seed", public_key);
    measure("from seed", start);
    for (unsigned n = 0; n < 12; n++) {
        M.strategy.memory = n & 1 ? DL_MEMORY_MINIMAL : DL_MEMORY_LOW;
        M.strategy.product = products[n / 4];
        M.options.seed = n & 2 ? seed : NULL;
        M.request.private_key = n & 2 ? NULL : M.private_key;
        while (measure(n & 2 ? "from seed" : "sign", sign) == DL_UNFINISHED)
            continue;
    }
    return measure("verify", verify);
}
