/* Keccak-f[1600], in portable C. */
#include "kernels/ref/ref.h"

typedef uint64_t keccak_word;
#define KECCAK_ROTATE(x, n) ((x) << (n) | (x) >> (-(n) & 63))
#include "kernels/keccak_round.h"

void dl_ref_keccak(uint64_t state[25])
{
    keccak_permute(state);
}
