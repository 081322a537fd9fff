/* Bit packing, in portable C. */
#include "kernels/ref/bits.h"
#include "kernels/ref/ref.h"

/* The coefficients whose groups have their slack within the array. */
DL_INLINE unsigned with_slack(unsigned bits)
{
    return DL_N - 8 * ((DL_GROUP_SLACK + bits - 1) / bits);
}

DL_INLINE void pack_width(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
    for (unsigned start = 0; start < DL_N; start += 8, out += bits) {
        int32_t field[8];
        for (unsigned j = 0; j < 8; j++)
            field[j] = dl_from_top(a->c[start + j], top);
        if (DL_64_BIT && start < with_slack(bits))
            dl_write_words(out, field, bits);
        else
            dl_write_group(out, field, bits);
    }
}

DL_INLINE void unpack_width(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    unsigned start = 0;
    for (; DL_64_BIT && start < with_slack(bits); start += 8, in += bits)
        dl_read_words(a->c + start, in, bits);
    for (; start < DL_N; start += 8, in += bits)
        dl_read_group(a->c + start, in, bits);
    if (top)
        for (unsigned j = 0; j < DL_N; j++)
            a->c[j] = top + (top < 0 ? a->c[j] : -a->c[j]);
}

void DL_REF(pack)(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
#define PACK(width) pack_width(out, a, width, top)
    DL_WITH_WIDTH(bits, PACK);
}

void DL_REF(unpack)(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
#define UNPACK(width) unpack_width(a, in, width, top)
    DL_WITH_WIDTH(bits, UNPACK);
}
