/* Keccak-f[1600] on one state: the portable code, with BMI's three-operand andn and rorx. */
#include "kernels/avx2/avx2.h"

typedef uint64_t keccak_word;
#define KECCAK_ROTATE(x, n) ((x) << (n) | (x) >> (-(n) & 63))
#include "kernels/keccak_round.h"

void dl_avx2_keccak(uint64_t state[25])
{
    keccak_permute(state);
}
