/* Bit packing. */
#include "kernels/vector/bits.h"

DL_INLINE void store_before(uint8_t *out, const uint8_t *end, vec packed, unsigned bytes)
{
    if (end - out >= (ptrdiff_t)sizeof packed)
        vec_store(out, packed);
    else
        vec_store_bytes(out, packed, bytes);
}

/* Narrow fields go four at a time, as one field of four times the width. */
DL_INLINE void pack_narrow(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
    const writing_plan plan = plan_writing(4 * bits);
    const unsigned bytes = VEC * bits / 2;
    const uint8_t *end = out + 32 * bits;
    DL_UNROLL(8)
    for (unsigned j = 0; j < DL_N; j += 4 * VEC, out += bytes) {
#define FIELDS(n) from_top(vec_load(a->c + j + (n) * VEC), top)
        const vec merged = vec_merge_fields(FIELDS(0), FIELDS(1), FIELDS(2), FIELDS(3), bits);
        store_before(out, end, write_fields(merged, &plan), bytes);
    }
}

DL_INLINE void pack_wide(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
    const writing_plan plan = plan_writing(bits);
    const unsigned bytes = (VEC * bits + (VEC % 8 ? 7 : 0)) / 8;
    const uint8_t *end = out + 32 * bits;
    FOR_EACH_VECTOR (j) {
        const vec packed = write_fields_at(from_top(vec_load(a->c + j), top), &plan, j, out);
        store_before(out, end, packed, bytes);
        out += VEC % 8 ? BYTES_TO_NEXT(j, bits) : bytes;
    }
}

DL_INLINE void pack_width(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
    if (bits <= 6)
        pack_narrow(out, a, bits, top);
    else
        pack_wide(out, a, bits, top);
}

/* The fields of ML-DSA get plans made at compile time: those that hold a value, and those that
 * hold its distance from a top. */
#define PLANNED(CASE)                                                                              \
    CASE(3, top <= 0)                                                                              \
    CASE(4, top <= 0)                                                                              \
    CASE(6, !top)                                                                                  \
    CASE(10, !top)                                                                                 \
    CASE(3, top > 0) CASE(4, top > 0) CASE(13, top > 0) CASE(18, top > 0) CASE(20, top > 0)

void DL_KERNEL(pack)(uint8_t *out, const dl_poly *a, unsigned bits, int32_t top)
{
#define PACK(width, condition)                                                                     \
    if (bits == width && condition) {                                                              \
        pack_width(out, a, width, top);                                                            \
        return;                                                                                    \
    }
    PLANNED(PACK)
    pack_width(out, a, bits, top);
}

/* From the end, so that it can work in place. */
DL_INLINE void unpack_width(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
    const reading_plan plan = plan_reading(bits, UINT32_MAX);
    DL_UNROLL(64)
    for (unsigned done = 1; done <= VECS; done++) {
        const unsigned n = VECS - done, at = BYTE_OF_FIELD(n * VEC, bits), left = 32 * bits - at;
        const vec fields = left >= sizeof(vec)
                               ? load_fields(in + at, &plan, n * VEC)
                               : read_fields_at(vec_load_last(in + at, left), &plan, n * VEC);
        vec_store(a->c + n * VEC, top > 0 ? top - fields : top + fields);
    }
}

void DL_KERNEL(unpack)(dl_poly *a, const uint8_t *in, unsigned bits, int32_t top)
{
#define UNPACK(width, condition)                                                                   \
    if (bits == width && condition) {                                                              \
        unpack_width(a, in, width, top);                                                           \
        return;                                                                                    \
    }
    PLANNED(UNPACK)
    unpack_width(a, in, bits, top);
}
