/* Bit packing, a word at a time. 256 fields are a whole number of words, so nothing is touched
 * beyond them. The branches follow the width alone. */
#include "kernels/armv7em/armv7em.h"

typedef uint32_t __attribute__((may_alias)) pair;

void dl_armv7em_pack(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
    const int32_t sign = top ? -1 : 1, *next = a->c;
    dl_loose_word *word = (dl_loose_word *)out, *const end = word + 8 * bits;
    uint32_t held = 0, field;
    unsigned count = 0;
    do {
        do {
            field = (uint32_t)(top + sign * *next++);
            held |= field << count;
        } while ((count += bits) < 32);
        *word++ = held;
        count -= 32;
        held = field >> (bits - count);
    } while (word != end);
}

/* For a constant width: `fields` at a time, which fill whole words. */
DL_INLINE void unpack_by(unsigned fields, dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    const dl_loose_word *word = (const dl_loose_word *)in;
    for (int32_t *next = a->c; next != a->c + DL_N; next += fields, word += fields * bits / 32) {
        uint32_t held = 0;
        DL_ALWAYS_UNROLL(32)
        for (unsigned n = 0; n < fields; n++) {
            const unsigned shift = n * bits % 32;
            uint32_t field = held >> shift;
            if (!shift || shift + bits > 32) {
                held = word[(n * bits + 31) / 32];
                field = shift ? field | held << (32 - shift) : held;
            }
            next[n] = top - (int32_t)(field & ((UINT32_C(1) << bits) - 1));
        }
    }
}

/* Into values of `size` bytes, 2 or 4. */
DL_INLINE void unpack_any(void *out, unsigned size, const uint8_t *in, unsigned bits, int32_t top)
{
    const uint32_t mask = (UINT32_C(1) << bits) - 1;
    const int32_t sign = top > 0 ? -1 : 1;
    const dl_loose_word *word = (const dl_loose_word *)in, *const end = word + 8 * bits;
    uint8_t *next = out;
    uint32_t held = 0;
    unsigned count = 0; /* of the bits held, which are less than a field */
    do {
        const uint32_t fresh = *word++;
        uint32_t field = held | fresh << count;
        held = fresh >> (bits - count);
        for (count += 32 - bits;; count -= bits, field = held, held >>= bits) {
            const int32_t value = top + sign * (int32_t)(field & mask);
            if (size == 2)
                *(dl_short *)next = (int16_t)value;
            else
                *(int32_t *)next = value;
            next += size;
            if (count < bits)
                break;
        }
    } while (word != end);
}

/* The masks and the secrets of the standard sets have code of their own. */
void dl_armv7em_unpack(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    if (top > 0 && bits == 20)
        unpack_by(8, a, in, 20, top);
    else if (top > 0 && bits == 18)
        unpack_by(16, a, in, 18, top);
    else if (top > 0 && bits == 4)
        unpack_by(8, a, in, 4, top);
    else if (top > 0 && bits == 3)
        unpack_by(32, a, in, 3, top);
    else
        unpack_any(a, 4, in, bits, top);
}

/* Eight fields fit in a word, and leave it as four pairs. */
static void unpack_secret(dl_short out[DL_N], const uint8_t *in, unsigned bits, int32_t top)
{
    const uint32_t masks = ((UINT32_C(1) << bits) - 1) * 0x10001, tops = (uint32_t)top * 0x10001;
    const uint8_t *const last = in + 32 * bits - 4;
    pair *next = (pair *)out;
    for (unsigned group = 0; group < DL_N / 8; group++, in += bits) {
        const uint8_t *from = DL_MIN(in, last);
        uint32_t held = *(const dl_loose_word *)from >> 8 * (in - from), fields;
        DL_ALWAYS_UNROLL(4)
        for (unsigned n = 0; n < 4; n++, held >>= 2 * bits) {
            __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(fields) : "r"(held), "r"(held >> bits));
            __asm__("usub16 %0, %1, %2" : "=r"(*next++) : "r"(tops), "r"(fields & masks) : "cc");
        }
    }
}

void dl_armv7em_unpack_short(dl_short out[DL_N], const uint8_t *in, unsigned bits, int32_t top)
{
    if (top && bits <= 4)
        unpack_secret(out, in, bits, top);
    else
        unpack_any(out, 2, in, bits, top);
}
