/* mu = H(tr || M'), from a message in any of its forms, whole or in pieces. */
#ifndef DL_LOWMEM_MESSAGE_H
#define DL_LOWMEM_MESSAGE_H

#include "lowmem/shake.h"

typedef enum { DL_FORM_PURE, DL_FORM_PREHASHED, DL_FORM_INTERNAL, DL_FORM_MU } dl_form;

typedef struct {
    dl_form form;
    dl_prehash prehash;
    const uint8_t *data; /* the message, its digest, M' or mu */
    size_t data_bytes;
    const uint8_t *context; /* in the internal form, a part of M' that comes before `data` */
    size_t context_bytes;
} dl_input;

DL_INLINE dl_input dl_input_of(const dl_message *m)
{
    const dl_form form = m->is_mu ? DL_FORM_MU : DL_FORM_INTERNAL;
    return (dl_input){form, 0, m->data, m->data_bytes, m->prefix, m->prefix_bytes};
}

/* With every field named, compilers build it once, and without memset. */
DL_INLINE dl_input dl_bare_input(dl_form form, const uint8_t *data, size_t data_bytes)
{
    return (dl_input){form, 0, data, data_bytes, NULL, 0};
}

/* As the checks of arguments.h. */
dl_status dl_check_input(const dl_lowmem_setup *setup, const dl_input *input);

/* `mu` may be `tr`, which is not read if the input is mu already. */
void dl_hash_input(uint8_t *mu, dl_shake *shake, const uint8_t *tr, const dl_input *input,
                   const dl_params *p);

/* What a dl_lowmem_hash holds. */
typedef struct __attribute__((may_alias)) {
    dl_shake shake;
    uint32_t mu_bytes; /* 0 unless it is open */
} dl_open_hash;

/* Every start begins with this. It leaves the hash closed, so that a failed start cannot be
 * finished. */
dl_status dl_check_start(const dl_lowmem_setup *setup, dl_lowmem_hash *hash, const dl_input *input);
/* Opens it, with tr and the input so far. */
void dl_start_hash(dl_lowmem_hash *hash, const uint8_t *tr, const dl_input *input,
                   const dl_params *p);

#endif
