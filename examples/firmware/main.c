/* Signs a firmware image from a 32-byte seed, in slices, and verifies it. The image is read a page
 * at a time, and no private key is ever stored. Returns 0 if all went well. */
#include <dilithium_lab_lowmem.h>

enum { PAGES = 40, PAGE_BYTES = 256 };

static _Alignas(8) uint8_t workspace[DL_ML_DSA_65_SEED_SIGN_WORKSPACE_BYTES];
static uint8_t public_key[DL_ML_DSA_65_PUBLIC_KEY_BYTES], signature[DL_ML_DSA_65_SIGNATURE_BYTES];

/* Stand-ins. A device keeps its seed secret, and draws a fresh rnd for each signature. */
static const uint8_t seed[DL_ML_DSA_SEED_BYTES] = {1}, rnd[DL_ML_DSA_RND_BYTES] = {2};

static const dl_lowmem_setup setup = {
    .set = &dl_ml_dsa_65,
    .workspace = workspace,
    .workspace_bytes = sizeof workspace,
    .public_key = public_key,
    .public_key_bytes = sizeof public_key,
    .seed = seed,
    .seed_bytes = sizeof seed,
};

static void read_page(uint8_t *page, unsigned number)
{
    for (unsigned n = 0; n < PAGE_BYTES; n++)
        page[n] = (uint8_t)(number + n);
}

static dl_status hash_image(uint8_t mu[DL_ML_DSA_MU_BYTES], unsigned pages)
{
    uint8_t page[PAGE_BYTES];
    dl_lowmem_hash hash;
    dl_status status = dl_lowmem_start(&setup, &hash, NULL, 0); /* with no context */
    for (unsigned number = 0; status == DL_OK && number < pages; number++) {
        read_page(page, number);
        status = dl_lowmem_add(&hash, page, sizeof page);
    }
    return status == DL_OK ? dl_lowmem_finish(&hash, mu, DL_ML_DSA_MU_BYTES) : status;
}

static dl_status sign_image(void)
{
    uint8_t mu[DL_ML_DSA_MU_BYTES];
    dl_lowmem_progress progress = {0};
    dl_status status = hash_image(mu, PAGES);
    if (status != DL_OK)
        return status;
    do {
        /* Here is the place to feed the watchdog, or to let other tasks run. */
        status = dl_lowmem_sign_slice(&setup, &progress, signature, sizeof signature, mu, sizeof mu,
                                      rnd, sizeof rnd);
    } while (status == DL_UNFINISHED);
    return status;
}

static dl_status verify_image(unsigned pages)
{
    uint8_t mu[DL_ML_DSA_MU_BYTES];
    const dl_status status = hash_image(mu, pages);
    if (status != DL_OK)
        return status;
    return dl_lowmem_verify_mu(&setup, signature, sizeof signature, mu, sizeof mu);
}

int main(void)
{
    if (dl_lowmem_public_key(&setup, public_key, sizeof public_key) != DL_OK)
        return 1;
    return sign_image() != DL_OK || verify_image(PAGES) != DL_OK ||
           verify_image(PAGES - 1) == DL_OK;
}
