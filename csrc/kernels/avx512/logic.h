/* Keccak's two functions of three words, each one instruction on registers of `size` bits.
 * MemorySanitizer cannot follow a secret through that instruction, so it gets the operators. */
#ifndef DL_LOGIC_H
#define DL_LOGIC_H

#include "common.h"

#include <immintrin.h>

#ifdef DL_MEMORY_SANITIZER
#define XOR3(size, a, b, c) ((a) ^ (b) ^ (c))
#define CHI(size, a, b, c) ((a) ^ (~(b) & (c)))
#else
#define TERNARY_128 _mm_ternarylogic_epi64
#define TERNARY_256 _mm256_ternarylogic_epi64
#define TERNARY_512 _mm512_ternarylogic_epi64
#define TERNARY(size, a, b, c, table)                                                              \
    (__typeof__((b) ^ (c)))TERNARY_##size((__m##size##i)(a), (__m##size##i)(b), (__m##size##i)(c), \
                                          table)
#define XOR3(size, a, b, c) TERNARY(size, a, b, c, 0x96)
#define CHI(size, a, b, c) TERNARY(size, a, b, c, 0xd2)
#endif

#endif
