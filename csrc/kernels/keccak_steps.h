/* Where rho and pi (FIPS 202, section 3.2) take each word. Word x + 5 y is the lane (x, y). */
#ifndef DL_KECCAK_STEPS_H
#define DL_KECCAK_STEPS_H

#include "kernels/tables.h"

/* The rotations of rho, by word. */
#define KECCAK_RHO(word)                                                                           \
    ((const uint8_t[25]){0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,                       \
                         25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14}[word])

/* After theta, rho and pi, word (x, y) comes from word (x + 3 y, x). */
#define KECCAK_SOURCE(x, y) (((x) + 3 * (y)) % 5 + 5 * (x))

#endif
