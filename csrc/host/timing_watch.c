/* A kernel table that counts and times the calls of another. Kernels take no context, so the
 * wrappers find theirs in thread-local storage. */
#include "host/timing.h"
#include "kernels/kernels.h"

static _Thread_local struct {
    dl_kernels outer;
    const dl_kernels *inner;
    dl_kernel_use *use;
} watched;

#define RECORD(kind, call)                                                                         \
    const double start = dl_now();                                                                 \
    watched.inner->call;                                                                           \
    watched.use->times[kind] += dl_now() - start;                                                  \
    watched.use->calls[kind]++

static void keccak(uint64_t state[25])
{
    RECORD(DL_USE_KECCAK, keccak(state));
    watched.use->busy_lanes++;
}

static void keccak_lanes(uint64_t *state, unsigned busy)
{
    RECORD(DL_USE_KECCAK, keccak_lanes(state, busy));
    watched.use->busy_lanes += (unsigned)__builtin_popcount(busy);
}

static void ntt(dl_poly *out, const dl_poly *a, dl_first_layer first)
{
    RECORD(DL_USE_NTT, ntt(out, a, first));
}

static void inverse_ntt(dl_poly *a)
{
    RECORD(DL_USE_INVERSE_NTT, inverse_ntt(a));
}

static void dot(dl_poly *out, const dl_poly *a, const dl_poly *b, unsigned count)
{
    RECORD(DL_USE_DOT, dot(out, a, b, count));
}

const dl_kernels *dl_watch_kernels(const dl_kernels *kernels, dl_kernel_use *use)
{
    use->lanes = kernels->lanes;
    watched.inner = kernels;
    watched.use = use;
    watched.outer = *kernels;
    watched.outer.keccak = keccak;
    watched.outer.keccak_lanes = keccak_lanes;
    watched.outer.ntt = ntt;
    watched.outer.inverse_ntt = inverse_ntt;
    watched.outer.dot = dot;
    return &watched.outer;
}
