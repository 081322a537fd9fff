/* What follows from the rows of stages.h: every value of an attempt, whole even past a check that
 * fails, for traces and batches alike. Each function writes those of the `count` rows `at`. */
#ifndef DL_HOST_VALUES_H
#define DL_HOST_VALUES_H

#include "host/stages.h"

/* The products with c, and what needs them, take keys that are expanded. */
typedef enum {
    DL_VALUE_C, /* one polynomial */
    DL_VALUE_C_HAT,
    DL_VALUE_Y, /* l of them */
    DL_VALUE_Y_HAT,
    DL_VALUE_CS1,
    DL_VALUE_Z,
    DL_VALUE_E, /* k of them */
    DL_VALUE_W,
    DL_VALUE_W_HAT,
    DL_VALUE_W1,
    DL_VALUE_W0,
    DL_VALUE_CS2,
    DL_VALUE_U,
    DL_VALUE_R0, /* LowBits(w - e - c s2) */
    DL_VALUE_CT0,
    DL_VALUE_H /* 1 where HighBits(w - e - c s2 + c t0) is not w1 */
} dl_value;

/* How many polynomials it has. */
unsigned dl_value_rank(const dl_config *config, dl_value value);
/* They are centred; z and u are the sums themselves, which a mask near q/2 can take further. */
void dl_record_value(const dl_record *record, const int64_t *at, size_t count, dl_value value,
                     int32_t *out);

/* Fills in the `norms` of each row that lacks them. */
void dl_record_norms(const dl_record *record, const int64_t *at, size_t count);

/* Eight bytes each, from the mask seed and the attempt's number. They share no stream with y. */
void dl_record_coins(const dl_record *record, const int64_t *at, size_t count, uint8_t *out);

/* Step 33 and a copy of the row, each at the row's `place` in its array. Where z or the hints do
 * not fit, which no verifier would pass either, `fits` is 0 and so is the signature. */
void dl_record_encode(const dl_record *record, const int64_t *at, size_t count, dl_facts *facts,
                      uint8_t *signatures, uint8_t *fits);

/* Step 33 from its parts, which must fit. `hints` has them as bits. */
void dl_encode_parts(const dl_config *config, uint8_t *signature, const uint8_t *c_tilde,
                     const int32_t *z, const uint8_t *hints);

/* Verifies signature n against its mu of mu_bytes, under the public key keys[places[n]]. */
dl_status dl_verify_each(const dl_config *config, size_t count, uint8_t *valid,
                         const dl_key *const *keys, const int32_t *places,
                         const uint8_t *signatures, const uint8_t *mu);

/* out = 2 gamma2 w1 + low, in [0, q), for one polynomial. w1 is packed. */
void dl_recompose(const dl_config *config, int32_t *out, const uint8_t *w1, const int32_t *low);

#endif
