#include "host/primitives.h"

void dl_centre(int32_t *out, const int32_t *a)
{
    for (unsigned j = 0; j < DL_N; j++)
        out[j] = a[j] - (a[j] > DL_Q / 2 ? DL_Q : 0) + (a[j] < -DL_Q / 2 ? DL_Q : 0);
}

void dl_spread_bits(int32_t *out, const uint8_t *bits)
{
    for (unsigned j = 0; j < DL_N; j++)
        out[j] = bits[j / 8] >> j % 8 & 1;
}
