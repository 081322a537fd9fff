#include "host/bias.h"

#include <stdlib.h>

#include "scheme/encoding.h"
#include "sign/attempt.h"

void dl_bias_add(int64_t *table, unsigned depths, const dl_attempt *attempt)
{
    if (attempt->outcome != DL_ACCEPT)
        return;
    const dl_params *p = attempt->signer->p;
    const dl_kernels *kernels = attempt->signer->kernels;
    const uint8_t *signature = attempt->signing->request->signature;
    const int32_t bound = p->gamma1 - p->beta, inner = bound - (int32_t)depths;
    const size_t plane = (size_t)p->l * depths;

    for (unsigned i = 0; i < p->l; i++) {
        _Alignas(DL_ALIGNMENT) dl_poly z;
        kernels->unpack(&z, signature + dl_z_at(p, i), p->z_bits, p->mask_top);
        if (!kernels->exceeds(&z, inner))
            continue;
        for (unsigned j = 0; j < DL_N; j++) {
            if (abs(z.c[j]) < inner)
                continue;
            const int64_t cs1 = z.c[j] - attempt->y[i].c[j];
            int64_t *cell = table + i * depths + (bound - 1 - abs(z.c[j]));
            cell[0] += 1;
            cell[plane] += z.c[j] < 0 ? -cs1 : cs1;
            cell[2 * plane] += cs1 * cs1;
        }
    }
}
