/* The published sets as constants, so that they take flash and no RAM. A test compares each with
 * what dl_params_derive gives. */
#include "dilithium_lab_lowmem_research.h"

#define LEVEL_2                                                                                    \
    .k = 4, .l = 4, .eta = 2, .tau = 39, .omega = 80, .beta = 78, .gamma1 = 1 << 17,               \
    .gamma2 = (DL_Q - 1) / 88, .eta_bits = 3, .z_bits = 18, .w1_bits = 6, .mask_top = 1 << 17,     \
    .w1_values = 44, .divisor_shift = 11, .divisor_magic = 11275
#define WIDE_MASKS                                                                                 \
    .gamma1 = 1 << 19, .gamma2 = (DL_Q - 1) / 32, .z_bits = 20, .w1_bits = 4, .mask_top = 1 << 19, \
    .w1_values = 16, .divisor_shift = 9, .divisor_magic = 1025
#define LEVEL_3                                                                                    \
    .k = 6, .l = 5, .eta = 4, .tau = 49, .omega = 55, .beta = 196, .eta_bits = 4, WIDE_MASKS
#define LEVEL_5                                                                                    \
    .k = 8, .l = 7, .eta = 2, .tau = 60, .omega = 75, .beta = 120, .eta_bits = 3, WIDE_MASKS

#define SHARED .d = 13, .t1_bits = 10, .seed_bytes = 32, .rho_prime_bytes = 64, .mu_bytes = 64
#define FIPS204(c_tilde)                                                                           \
    .generation = DL_FIPS204, .c_tilde_bytes = c_tilde, .tr_bytes = 64, .rnd_bytes = 32, SHARED
#define ROUND3 .generation = DL_ROUND3, .c_tilde_bytes = 32, .tr_bytes = 32, .rnd_bytes = 64, SHARED
#define SIZES(public_key, private_key, signature)                                                  \
    .public_key_bytes = public_key, .private_key_bytes = private_key, .signature_bytes = signature
#define ML_DSA_SIZES(n)                                                                            \
    SIZES(DL_ML_DSA_##n##_PUBLIC_KEY_BYTES, DL_ML_DSA_##n##_PRIVATE_KEY_BYTES,                     \
          DL_ML_DSA_##n##_SIGNATURE_BYTES)

const dl_params dl_ml_dsa_44 = {LEVEL_2, FIPS204(32), ML_DSA_SIZES(44)};
const dl_params dl_ml_dsa_65 = {LEVEL_3, FIPS204(48), ML_DSA_SIZES(65)};
const dl_params dl_ml_dsa_87 = {LEVEL_5, FIPS204(64), ML_DSA_SIZES(87)};
const dl_params dl_dilithium2 = {LEVEL_2, ROUND3, SIZES(1312, 2528, 2420)};
const dl_params dl_dilithium3 = {LEVEL_3, ROUND3, SIZES(1952, 4000, 3293)};
const dl_params dl_dilithium5 = {LEVEL_5, ROUND3, SIZES(2592, 4864, 4595)};
