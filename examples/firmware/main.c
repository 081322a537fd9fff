/* Signs a firmware image from a 32-byte seed, two attempts at a time, and verifies it. The image is
 * read a page at a time, and no private key is ever stored. Returns 0 if all went well. */
#include <dilithium_lab_lowmem.h>

enum { PAGES = 40, PAGE_BYTES = 256 };

static const dl_params *const set = &dl_ml_dsa_65;
static _Alignas(8) uint8_t workspace[DL_LOWMEM_SIGN_BYTES(6) + DL_LOWMEM_SEED_BYTES];
static uint8_t public_key[1952], signature[3309];

/* Stand-ins. A device keeps its seed secret, and draws a fresh rnd for each signature. */
static const uint8_t seed[32] = {1}, rnd[32] = {2};

static void read_page(uint8_t *page, unsigned number)
{
    for (unsigned n = 0; n < PAGE_BYTES; n++)
        page[n] = (uint8_t)(number + n);
}

static dl_message hash_image(uint8_t mu[64], unsigned pages)
{
    static const uint8_t prefix[2] = {0, 0}; /* pure ML-DSA, with an empty context */
    uint8_t page[PAGE_BYTES];
    dl_lowmem_hash hash;
    dl_lowmem_start_with_public_key(&hash, public_key, set);
    dl_lowmem_add(&hash, prefix, sizeof prefix);
    for (unsigned number = 0; number < pages; number++) {
        read_page(page, number);
        dl_lowmem_add(&hash, page, sizeof page);
    }
    return dl_lowmem_finish(&hash, mu, set);
}

static dl_status sign_image(void)
{
    static const dl_strategy strategy = {.memory = DL_MEMORY_LOW, .order = DL_ORDER_R0};
    uint8_t mu[64];
    dl_lowmem_progress progress = {0};
    const dl_lowmem_options options = {.seed = seed, .progress = &progress, .attempts = 2};
    const dl_lowmem_request request = {.params = set,
                                       .strategy = &strategy,
                                       .message = hash_image(mu, PAGES),
                                       .rnd = rnd,
                                       .signature = signature};
    dl_status status;
    while ((status = dl_lowmem_sign_with(&request, &options, workspace)) == DL_UNFINISHED)
        continue; /* the place to feed the watchdog, or to let other tasks run */
    return status;
}

static dl_status verify_image(unsigned pages)
{
    uint8_t mu[64];
    const dl_message image = hash_image(mu, pages);
    return dl_lowmem_verify(public_key, signature, &image, set, workspace);
}

int main(void)
{
    if (dl_lowmem_public_key(public_key, seed, set, workspace) != DL_OK || sign_image() != DL_OK)
        return 1;
    return verify_image(PAGES) != DL_OK || verify_image(PAGES - 1) == DL_OK;
}
