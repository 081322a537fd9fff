/* Keccak-f[1600] on one state, with a row in each of five registers (Zheng et al.).
 *
 * theta and rho work on the rows. pi sends row x to column x, so after one shuffle the registers
 * hold columns, chi needs no other, and a transposition gives rows again. */
#include "kernels/avx512/avx512.h"
#include "kernels/avx512/logic.h"
#include "kernels/keccak_steps.h"

#define EACH(n) DL_UNROLL(5) for (unsigned n = 0; n < 5; n++)
#define FIVE(f, n) ((__m512i){f(0, n), f(1, n), f(2, n), f(3, n), f(4, n)})
#define SHIFTED(x, by) (((x) + (by)) % 5)
#define RHO(x, y) KECCAK_RHO((x) + 5 * (y))
#define PI(y, x) (KECCAK_SOURCE(x, y) % 5)

DL_INLINE void transpose(__m512i row[5], const __m512i column[5])
{
    const __m512i zip = {0, 8, 1, 9, 2, 10, 3, 11}, fifth = {4, 12, 4, 12, 4};
    const __m512i left = _mm512_permutex2var_epi64(column[0], zip, column[1]);
    const __m512i right = _mm512_permutex2var_epi64(column[2], zip, column[3]);
    EACH (y) {
        const long long at = 2 * y;
        const __m512i four =
            y < 4 ? _mm512_permutex2var_epi64(left, (__m512i){at, at + 1, at + 8, at + 9}, right)
                  : _mm512_mask_blend_epi64(0x0c,
                                            _mm512_permutex2var_epi64(column[0], fifth, column[1]),
                                            _mm512_permutex2var_epi64(column[2], fifth, column[3]));
        row[y] = _mm512_mask_blend_epi64(
            0x10, four,
            y < 4 ? _mm512_permutexvar_epi64(_mm512_set1_epi64(y), column[4]) : column[4]);
    }
}

void dl_avx512_keccak_rows(uint64_t state[25])
{
    __m512i row[5], moved[5], column[5];
    EACH (y)
        row[y] = _mm512_maskz_loadu_epi64(0x1f, state + 5 * y);
    for (unsigned round = 0; round < 24; round++) {
        const __m512i parity = XOR3(512, XOR3(512, row[0], row[1], row[4]), row[2], row[3]);
        const __m512i before = _mm512_permutexvar_epi64(FIVE(SHIFTED, 4), parity);
        const __m512i after =
            _mm512_rol_epi64(_mm512_permutexvar_epi64(FIVE(SHIFTED, 1), parity), 1);
        EACH (y) {
            const __m512i turned =
                _mm512_rolv_epi64(XOR3(512, row[y], before, after), FIVE(RHO, y));
            moved[y] = _mm512_permutexvar_epi64(FIVE(PI, y), turned);
        }
        EACH (x)
            column[x] = CHI(512, moved[x], moved[(x + 1) % 5], moved[(x + 2) % 5]);
        column[0] ^=
            _mm512_zextsi128_si512(_mm_loadl_epi64((const __m128i *)&dl_keccak_constants[round]));
        transpose(row, column);
    }
    EACH (y)
        _mm512_mask_storeu_epi64(state + 5 * y, 0x1f, row[y]);
}
