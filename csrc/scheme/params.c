/* Sizes and constants derived from a parameter set. */
#include "common.h"

static const struct {
    uint8_t seed, rho_prime, tr, mu, rnd;
} lengths[DL_GENERATIONS] = {
    [DL_ROUND2] = {96, 32, 48, 48, 48},  [DL_ROUND30] = {32, 32, 48, 48, 48},
    [DL_ROUND3] = {32, 64, 32, 64, 64},  [DL_IPD] = {32, 64, 64, 64, 32},
    [DL_FIPS204] = {32, 64, 64, 64, 32},
};

static int within(int64_t value, int64_t low, int64_t high)
{
    return low <= value && value <= high;
}

/* The kernels' bounds rest on these limits. Python's core/binding/limits.py names the field. */
static int supported(const dl_params *p)
{
    const int round2 = p->generation == DL_ROUND2;
    return p->generation < DL_GENERATIONS && within(p->k, 1, DL_MAX_RANK) &&
           within(p->l, 1, DL_MAX_RANK) && within(p->eta, 1, 7) && within(p->tau, 1, DL_MAX_TAU) &&
           within(p->d, 10, 14) && within(p->omega, 1, 255) &&
           within(p->gamma1, 1 << 13, 1 << 21) && (round2 || !(p->gamma1 & (p->gamma1 - 1))) &&
           within(p->gamma2, (DL_Q - 1) / 512, (DL_Q - 1) / 8) &&
           (DL_Q - 1) % (2 * p->gamma2) == 0 && within(p->beta, 1, 4096) &&
           (round2 ? p->c_tilde_bytes == 40 : within(p->c_tilde_bytes, 32, 64));
}

dl_status dl_params_derive(dl_params *p)
{
    if (!supported(p))
        return DL_BAD_PARAMETERS;
    const int round2 = p->generation == DL_ROUND2;

    p->mask_top = p->gamma1 - round2;
    p->w1_values = (DL_Q - 1) / (2 * p->gamma2);
    p->eta_bits = dl_bit_length(2 * p->eta);
    p->z_bits = dl_bit_length((uint32_t)(p->mask_top + p->gamma1 - 1));
    p->w1_bits = dl_bit_length((uint32_t)p->w1_values - 1);
    p->t1_bits = 23 - p->d;

    int32_t odd = 2 * p->gamma2;
    for (p->divisor_shift = 0; odd % 2 == 0; odd /= 2)
        p->divisor_shift++;
    p->divisor_magic = ((1 << 20) - 1) / odd;

    p->seed_bytes = lengths[p->generation].seed;
    p->rho_prime_bytes = lengths[p->generation].rho_prime;
    p->tr_bytes = lengths[p->generation].tr;
    p->mu_bytes = lengths[p->generation].mu;
    p->rnd_bytes = lengths[p->generation].rnd;

    p->public_key_bytes = 32 + 32 * p->k * p->t1_bits;
    p->private_key_bytes = 64 + p->tr_bytes + 32 * ((p->k + p->l) * p->eta_bits + p->k * p->d);
    p->signature_bytes = p->c_tilde_bytes + 32 * p->l * p->z_bits + p->omega + p->k;
    return DL_OK;
}
