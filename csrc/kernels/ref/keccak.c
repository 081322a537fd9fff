/* Keccak-f[1600], in portable C. */
#include "dilithium_lab_lowmem.h"
#include "kernels/ref/ref.h"

typedef uint64_t keccak_word;
#define KECCAK_ROTATE(x, n) ((x) << (n) | (x) >> (-(n) & 63))
#if defined(__x86_64__) && !defined(__BMI__)
#define KECCAK_COMPLEMENTED 1
#endif
#include "kernels/keccak_round.h"

void dl_ref_keccak(uint64_t state[25])
{
#ifdef DL_KECCAK_HOOK
    dl_keccak_hook(state);
#else
    keccak_permute(state);
#endif
}
