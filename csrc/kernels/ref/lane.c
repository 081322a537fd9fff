/* The kernels for Keccak lanes, on just one. They state what the vector forms must do in each. */
#include "kernels/ref/ref.h"

void dl_ref_keccak_lanes(uint64_t *state, unsigned busy)
{
    (void)busy;
    dl_ref_keccak(state);
}

void dl_ref_keccak_absorb(uint64_t *state, const uint8_t *const in[], unsigned fed, unsigned blank,
                          unsigned padded)
{
    if (blank) {
        DL_ALWAYS_UNROLL(25)
        for (unsigned w = 0; w < 25; w++)
            state[w] = 0;
    }
    state[20] ^= (uint64_t)padded << 63;
    if (!fed)
        return;
    const uint8_t *block = in[0];
    DL_ALWAYS_UNROLL(17)
    for (unsigned w = 0; w < 17; w++)
        state[w] ^= dl_load64(block + 8 * w);
}

void dl_ref_keccak_extract(uint8_t *const out[], const uint64_t *state, unsigned words)
{
    uint8_t *next = out[0];
    DL_ALWAYS_UNROLL(4)
    for (unsigned w = 0; w < words; w++)
        dl_store64(next + 8 * w, state[w]);
}

unsigned dl_ref_keccak_candidates(uint8_t *const out[], const uint64_t *state, unsigned lanes,
                                  unsigned last, uint8_t *unused)
{
    unsigned refused = 0;
    dl_ref_keccak_extract(&unused, state, 21);
    for (unsigned n = 0; lanes && n < 56; n++) {
        const int32_t candidate = dl_candidate_at(unused + 3 * n);
        refused |= candidate >= DL_Q;
        if (n < 32 || !last)
            memcpy(out[0] + 4 * n, &candidate, 4);
    }
    return refused;
}
