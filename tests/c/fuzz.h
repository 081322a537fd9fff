/* Reading a fuzzer's input. Past its end it gives zeros. */
#ifndef DL_TEST_FUZZ_H
#define DL_TEST_FUZZ_H

#include "harness.h"

typedef struct {
    const uint8_t *data;
    size_t left;
} fuzz_input;

static inline uint32_t take(fuzz_input *in, unsigned bytes)
{
    uint32_t value = 0;
    for (unsigned n = 0; n < bytes && in->left; n++, in->left--)
        value |= (uint32_t)*in->data++ << 8 * n;
    return value;
}

/* One that this CPU has. */
static inline unsigned take_backend(fuzz_input *in)
{
    unsigned backend = take(in, 1) % BACKENDS;
    while (!dl_backend_kernels(backend))
        backend--;
    return backend;
}

/* A standard one that the scheme can have. */
static inline void take_strategy(fuzz_input *in, test_case *t)
{
    const unsigned choice = take(in, 1), product = choice % PRODUCTS;
    seed_random(take(in, 1));
    choose_strategy(t, product);
    choose_streaming(t, product, choice / PRODUCTS % 3);
}

/* Overwrites a run of the target with one byte, or with that byte counting up. Places count from
 * the end, where the hints are. A few such edits of a valid encoding reach further into a decoder
 * than random bytes do, and enough of them make any bytes at all. */
static inline void take_edit(fuzz_input *in, uint8_t *target, size_t bytes)
{
    size_t at = bytes - 1 - take(in, 2) % bytes;
    const uint32_t shape = take(in, 1), first = take(in, 1);
    const uint32_t length = (1 + (shape & 15)) << 3 * (shape >> 4 & 3), step = shape >> 7;
    for (uint32_t n = 0; n < length && at < bytes; n++)
        target[at++] = (uint8_t)(first + n * step);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

#endif
