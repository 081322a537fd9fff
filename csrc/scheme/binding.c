#include "scheme/binding.h"

unsigned dl_describe(uint8_t out[DL_DESCRIPTION_BYTES], const dl_params *p,
                     const dl_departures *departures)
{
    const dl_departures d = departures ? *departures : (dl_departures){0};
    if (!p->custom && !d.policy && !d.order && !d.mask)
        return 0;
    const uint32_t small[12] = {p->generation,    p->aes,   p->k,    p->l,
                                p->eta,           p->tau,   p->d,    p->omega,
                                p->c_tilde_bytes, d.policy, d.order, d.mask};
    const int32_t large[3] = {p->beta, p->gamma1, p->gamma2};
    memcpy(out, "dl-bind1", 8);
    for (unsigned n = 0; n < 12; n++) {
        out[8 + n] = (uint8_t)small[n];
        out[20 + n] = (uint8_t)(large[n / 4] >> 8 * (n % 4));
    }
    return DL_DESCRIPTION_BYTES;
}
