/* The NTT in 16 bits. None of the primes has a 512th root of unity, so there are seven layers,
 * and the base products are of degree 1. The bounds given are for the largest prime. */
#include "product/short.h"

struct dl_small_field {
    int16_t q;
    uint16_t q_inverse; /* modulo 2^16 */
    int16_t one;        /* 2^16 mod q */
    int16_t scale;      /* 2^32 / 128 mod q */
    /* 2^16 zeta^brv(m) mod q, centred, where brv reverses seven bits; zeta is 3, 7 or 17. */
    int16_t zetas[DL_N / 2];
};

/* The paper's two primes, and a third for Dilithium1 of round 2 and for custom sets. */
static const dl_small_field fields[] = {
    {257, 65281, 1, -2, {1,   -16, 64,  4,    -8,   128,  2,    -32,  -121, -120, -34,  30,   -60,
                         -68, 15,  17,  81,   -11,  44,   67,   123,  88,   -95,  -22,  -35,  46,
                         73,  117, 23,  -111, -70,  92,   9,    113,  62,   36,   -72,  124,  18,
                         -31, -61, -52, -49,  13,   -26,  -98,  -122, -104, -42,  -99,  -118, 89,
                         79,  21,  -84, 59,   -58,  -100, -114, 25,   -50,  29,   -116, 57,   3,
                         -48, -65, 12,  -24,  127,  6,    -96,  -106, -103, -102, 90,   77,   53,
                         45,  51,  -14, -33,  -125, -56,  112,  7,    -28,  -66,  -105, -119, -38,
                         94,  69,  -76, 47,   19,   27,   82,   -71,  108,  41,   115,  54,   -93,
                         74,  101, 110, 39,   -78,  -37,  -109, -55,  -126, -40,  -97,  10,   -20,
                         63,  5,   -80, 83,   -43,  -85,  75,   107,  87,   -91,  -86}},
    {769, 64769, 171, -114, {171,  -164, -81,  361,  -186, 3,    250,  120,  -129, -308, 223,  -16,
                             -143, 362,  -337, -131, -75,  -36,  76,   98,   203,  282,  -339, -255,
                             178,  270,  199,  34,   -369, 192,  -149, -10,  -80,  -346, -124, 2,
                             114,  147,  -54,  -272, -169, 288,  161,  -15,  -86,  51,   -364, -267,
                             170,  -226, -121, 188,  -50,  -24,  307,  -191, 263,  157,  -246, 128,
                             375,  180,  -380, 279,  -341, -379, 202,  220,  236,  21,   212,  71,
                             -134, 151,  23,   -112, -232, 227,  -52,  -148, 244,  -252, -237, -83,
                             -117, -333, -66,  -247, -292, 352,  -145, 238,  -276, -194, -274, -70,
                             209,  -115, -99,  14,   29,   260,  -378, -366, 355,  -291, 358,  -105,
                             167,  357,  -241, -331, -348, -44,  -78,  -222, -350, -168, -158, 201,
                             303,  330,  -184, 127,  318,  -278, -353, -354}},
    {3329,
     62209,
     -1044,
     1441,
     {-1044, -758,  -359,  -1517, 1493,  1422,  287,   202,   -171,  622,   1577,  182,   962,
      -1202, -1474, 1468,  573,   -1325, 264,   383,   -829,  1458,  -1602, -130,  -681,  1017,
      732,   608,   -1542, 411,   -205,  -1571, 1223,  652,   -552,  1015,  -1293, 1491,  -282,
      -1544, 516,   -8,    -320,  -666,  -1618, -1162, 126,   1469,  -853,  -90,   -271,  830,
      107,   -1421, -247,  -951,  -398,  961,   -1508, -725,  448,   -1065, 677,   -1275, -1103,
      430,   555,   843,   -1251, 871,   1550,  105,   422,   587,   177,   -235,  -291,  -460,
      1574,  1653,  -246,  778,   1159,  -147,  -777,  1483,  -602,  1119,  -1590, 644,   -872,
      349,   418,   329,   -156,  -75,   817,   1097,  603,   610,   1322,  -1285, -1465, 384,
      -1215, -136,  1218,  -1335, -874,  220,   -1187, -1659, -1185, -1530, -1278, 794,   -1510,
      -854,  -870,  478,   -108,  -308,  996,   991,   958,   -1460, 1522,  1628}},
};

const dl_small_field *dl_small_field_for(unsigned bound)
{
    const dl_small_field *field = fields;
    while ((unsigned)field->q <= 2 * bound)
        field++;
    return field;
}

/* A copy of the two constants, which stores through a dl_short cannot be feared to change. */
typedef struct {
    int32_t q;
    uint32_t inverse;
} modulus;

/* z / 2^16 mod q. Out: |.| <= |z| / 2^16 + q/2. */
DL_INLINE int32_t montgomery(int32_t z, modulus m)
{
    return (z - (int16_t)((uint32_t)z * m.inverse) * m.q) >> 16;
}

/* The same for a b. The low halves cancel, and a compiler can take the high ones in vectors. */
DL_INLINE int32_t times(int32_t a, int32_t b, modulus m)
{
    if (!DL_64_BIT)
        return montgomery(a * b, m);
    const int16_t multiple = (int16_t)((int16_t)a * (int16_t)((uint32_t)b * m.inverse));
    return (int16_t)(((int16_t)a * (int16_t)b >> 16) - (multiple * (int16_t)m.q >> 16));
}

static void scale(dl_short *a, int32_t factor, modulus m)
{
    for (unsigned j = 0; j < DL_N; j++)
        a[j] = (int16_t)times(a[j], factor, m);
}

/* A layer takes |a| to 1.026 |a| + q/2, so the seventh ends below 12600. */
void dl_small_ntt(dl_short a[DL_N], const dl_small_field *field)
{
    const modulus m = {field->q, field->q_inverse};
    const int16_t *next = field->zetas + 1;
    DL_UNROLL(7)
    for (unsigned layer = 0, length = DL_N / 2; layer < 7; layer++, length /= 2)
        for (dl_short *x = a; x < a + DL_N; x += length) {
            const int32_t zeta = *next++;
            const dl_short *end = x + length;
            do {
                const int32_t low = x[0], t = times(x[length], zeta, m);
                x[length] = (int16_t)(low - t);
                *x++ = (int16_t)(low + t);
            } while (x != end);
        }
}

/* Out: |.| < 1990. */
void dl_small_ntt_of_challenge(dl_short c[DL_N], const dl_small_field *field)
{
    dl_small_ntt(c, field);
    scale(c, field->scale, (modulus){field->q, field->q_inverse});
}

/* In: |a| < 2430. Sums double in each layer. They are reduced once, from 8 * 2430 to 1980, and
 * end below 16 * 1980 < 2^15. */
static void inverse(dl_short *a, const dl_small_field *field)
{
    const modulus m = {field->q, field->q_inverse};
    const int16_t *next = field->zetas + DL_N / 2;
    DL_UNROLL(7)
    for (unsigned layer = 0, length = 2; layer < 7; layer++, length *= 2) {
        if (length == 16)
            scale(a, field->one, m);
        for (dl_short *x = a; x < a + DL_N; x += length) {
            const int32_t zeta = *--next;
            const dl_short *end = x + length;
            do {
                const int32_t low = x[0], high = x[length];
                x[length] = (int16_t)times(high - low, zeta, m);
                *x++ = (int16_t)(low + high);
            } while (x != end);
        }
    }
}

void dl_small_ntt_multiply(dl_short out[DL_N], const dl_short a_hat[DL_N],
                           const dl_short c_hat[DL_N], const dl_small_field *field)
{
    const modulus m = {field->q, field->q_inverse};
    for (size_t n = 0; n < DL_N / 4; n++) {
        const int32_t root = field->zetas[DL_N / 4 + n];
        int16_t four[4];
        DL_ALWAYS_UNROLL(2)
        for (size_t j = 0; j < 4; j += 2) {
            const int16_t square = (int16_t)(j ? -root : root); /* of X, in this pair */
            const int32_t a0 = a_hat[4 * n + j], a1 = a_hat[4 * n + j + 1];
            const int32_t c0 = c_hat[4 * n + j], c1 = c_hat[4 * n + j + 1];
            four[j] = (int16_t)montgomery(a0 * c0 + times(a1, c1, m) * square, m);
            four[j + 1] = (int16_t)montgomery(a0 * c1 + a1 * c0, m);
        }
        DL_ALWAYS_UNROLL(4)
        for (size_t j = 0; j < 4; j++)
            out[4 * n + j] = four[j];
    }
    inverse(out, field);

    const int32_t one = field->one, half = m.q / 2;
    for (unsigned j = 0; j < DL_N; j++) {
        const int32_t r = times(out[j], one, m); /* |r| < q */
        out[j] = (int16_t)(r + (m.q & (half + r) >> 31) - (m.q & (half - r) >> 31));
    }
}
