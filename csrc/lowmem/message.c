#include "lowmem/message.h"

#include "lowmem/arguments.h"
#include "lowmem/pieces.h"
#include "scheme/encoding.h"

_Static_assert(sizeof(dl_lowmem_hash) == sizeof(dl_open_hash), "the header's size");

static const uint8_t digest_bytes[] = {
    [DL_PREHASH_SHA2_224] = 28, [DL_PREHASH_SHA2_256] = 32,     [DL_PREHASH_SHA2_384] = 48,
    [DL_PREHASH_SHA2_512] = 64, [DL_PREHASH_SHA2_512_224] = 28, [DL_PREHASH_SHA2_512_256] = 32,
    [DL_PREHASH_SHA3_224] = 28, [DL_PREHASH_SHA3_256] = 32,     [DL_PREHASH_SHA3_384] = 48,
    [DL_PREHASH_SHA3_512] = 64, [DL_PREHASH_SHAKE128] = 32,     [DL_PREHASH_SHAKE256] = 64};

static bool has_context(const dl_input *input)
{
    return input->form == DL_FORM_PURE || input->form == DL_FORM_PREHASHED;
}

dl_status dl_check_input(const dl_lowmem_setup *setup, const dl_input *input)
{
    size_t wanted = input->form == DL_FORM_MU ? setup->set->mu_bytes : input->data_bytes;
    if (input->form == DL_FORM_PREHASHED) {
        if (input->prehash < DL_PREHASH_SHA2_256 || input->prehash > DL_PREHASH_SHAKE256)
            return DL_BAD_PARAMETERS;
        wanted = digest_bytes[input->prehash];
    }
    if (has_context(input) && setup->set->generation != DL_FIPS204)
        return DL_BAD_PARAMETERS;
    if (has_context(input) && input->context_bytes > DL_ML_DSA_MAX_CONTEXT_BYTES)
        return DL_BAD_LENGTH;
    return dl_check_buffer(setup, input->data, input->data_bytes, wanted)
               ?: dl_check_buffer(setup, input->context, input->context_bytes,
                                  input->context_bytes);
}

/* tr, and then M' as in FIPS 204, Algorithms 2 and 4. */
static void absorb_input(dl_shake *shake, const uint8_t *tr, const dl_input *input,
                         const dl_params *p)
{
    static const uint8_t oid[] = {0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02};
    const bool prehashed = input->form == DL_FORM_PREHASHED;
    const uint8_t head[2] = {prehashed, (uint8_t)input->context_bytes};
    const uint8_t oid_end = (uint8_t)input->prehash;
    dl_shake_start(shake, DL_RATE_256);
    dl_shake_absorb(shake, tr, p->tr_bytes);
    if (has_context(input))
        dl_shake_absorb(shake, head, sizeof head);
    dl_shake_absorb(shake, input->context, input->context_bytes);
    if (prehashed) {
        dl_shake_absorb(shake, oid, sizeof oid);
        dl_shake_absorb(shake, &oid_end, 1);
    }
    dl_shake_absorb(shake, input->data, input->data_bytes);
}

void dl_hash_input(uint8_t *mu, dl_shake *shake, const uint8_t *tr, const dl_input *input,
                   const dl_params *p)
{
    if (input->form == DL_FORM_MU) {
        memcpy(mu, input->data, p->mu_bytes);
        return;
    }
    absorb_input(shake, tr, input, p);
    dl_shake_finish(shake);
    dl_shake_squeeze(shake, mu, p->mu_bytes);
}

/* ---- In pieces ---- */

dl_status dl_check_start(const dl_lowmem_setup *setup, dl_lowmem_hash *hash, const dl_input *input)
{
    if (!hash)
        return DL_BAD_PARAMETERS;
    ((dl_open_hash *)hash)->mu_bytes = 0;
    return dl_check_setup(setup) ?: dl_check_input(setup, input);
}

void dl_start_hash(dl_lowmem_hash *hash, const uint8_t *tr, const dl_input *input,
                   const dl_params *p)
{
    dl_open_hash *open = (dl_open_hash *)hash;
    absorb_input(&open->shake, tr, input, p);
    open->mu_bytes = p->mu_bytes;
}

static dl_status start_with_key(const dl_lowmem_setup *setup, dl_lowmem_hash *hash,
                                const dl_input *input)
{
    const dl_status fault =
        dl_check_start(setup, hash, input) ?: dl_require(setup->public_key || setup->private_key);
    if (fault)
        return fault;
    const dl_params *p = setup->set;
    uint8_t tr[64];
    if (setup->public_key)
        dl_hash_public_key(tr, &((dl_open_hash *)hash)->shake, setup->public_key, p);
    dl_start_hash(hash, setup->public_key ? tr : setup->private_key + DL_KEY_TR, input, p);
    return DL_OK;
}

dl_status dl_lowmem_start(const dl_lowmem_setup *setup, dl_lowmem_hash *hash,
                          const uint8_t *context, size_t context_bytes)
{
    const dl_input input = {DL_FORM_PURE, .context = context, .context_bytes = context_bytes};
    return start_with_key(setup, hash, &input);
}

dl_status dl_lowmem_start_internal(const dl_lowmem_setup *setup, dl_lowmem_hash *hash)
{
    return start_with_key(setup, hash, &(dl_input){.form = DL_FORM_INTERNAL});
}

/* One that was never started may hold anything. */
static bool is_open(const dl_open_hash *hash)
{
    return hash && hash->mu_bytes && hash->mu_bytes <= DL_ML_DSA_MU_BYTES &&
           hash->shake.rate == DL_RATE_256 && hash->shake.at < DL_RATE_256;
}

dl_status dl_lowmem_add(dl_lowmem_hash *hash, const uint8_t *piece, size_t piece_bytes)
{
    dl_open_hash *open = (dl_open_hash *)hash;
    if (!is_open(open))
        return DL_BAD_PARAMETERS;
    if (!piece && piece_bytes) {
        open->mu_bytes = 0;
        return DL_BAD_PARAMETERS;
    }
    dl_shake_absorb(&open->shake, piece, piece_bytes);
    return DL_OK;
}

dl_status dl_lowmem_finish(dl_lowmem_hash *hash, uint8_t *mu, size_t mu_bytes)
{
    dl_open_hash *open = (dl_open_hash *)hash;
    if (!is_open(open) || !mu)
        return DL_BAD_PARAMETERS;
    if (mu_bytes != open->mu_bytes)
        return DL_BAD_LENGTH;
    open->mu_bytes = 0;
    dl_shake_finish(&open->shake);
    dl_shake_squeeze(&open->shake, mu, mu_bytes);
    return DL_OK;
}
