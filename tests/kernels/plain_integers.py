"""The kernels' meanings, from their definitions, in integers too wide to overflow."""

import numpy as np

Q = 8380417
N = 256
ZETA = 1753

_POWERS = np.array([pow(ZETA, n, Q) for n in range(512)])
_ROOTS = np.array([2 * int(f"{j:08b}"[::-1], 2) + 1 for j in range(N)])
_EVALUATE = _POWERS[np.outer(np.arange(N), _ROOTS) % 512]
_INTERPOLATE = _POWERS[-np.outer(_ROOTS, np.arange(N)) % 512] * pow(N, -1, Q) % Q


def wide(a):
    return np.asarray(a, np.int64)


def centred(a, modulus=Q):
    """The standard's mod±, in (-modulus/2, modulus/2]."""
    r = wide(a) % modulus
    return np.where(r > modulus // 2, r - modulus, r)


def ntt(a):
    """The values of a at the 256 roots of X^256 + 1."""
    return wide(a) % Q @ _EVALUATE % Q


def inverse_ntt(a_hat):
    return wide(a_hat) % Q @ _INTERPOLATE % Q


def negacyclic(c, a):
    product = np.append(np.convolve(wide(c), wide(a)), 0)
    return product[:N] - product[N:]


def power2round(r, d):
    r0 = centred(wide(r) % Q, 2**d)
    return (wide(r) % Q - r0) >> d, r0


def decompose(r, gamma2):
    r = wide(r) % Q
    r0 = centred(r, 2 * gamma2)
    corner = r - r0 == Q - 1
    return np.where(corner, 0, (r - r0) // (2 * gamma2)), r0 - corner


def use_hint(h, r, gamma2):
    r1, r0 = decompose(r, gamma2)
    return (r1 + wide(h) * np.where(r0 > 0, 1, -1)) % ((Q - 1) // (2 * gamma2))


def make_hint(z, r, gamma2):
    return decompose(r, gamma2)[0] != decompose(wide(r) + z, gamma2)[0]


def pack(fields, bits):
    number = sum(int(field) << bits * j for j, field in enumerate(fields))
    return number.to_bytes(len(fields) * bits // 8, "little")


def unpack(data, bits):
    number = int.from_bytes(data, "little")
    return [number >> bits * j & (2**bits - 1) for j in range(8 * len(data) // bits)]


def sample_eta(scheme, data):
    eta = scheme.eta
    if scheme.generation == "round2" and eta == 3:
        return [eta - b for byte in data for b in (byte & 7, byte >> 5) if b < 7]
    limit = 15 if eta == 2 else 2 * eta + 1
    return [eta - b % (2 * eta + 1) for b in unpack(data, 4) if b < limit]


def _rotate(word, count):
    return (word << count % 64 | word >> 64 - count % 64) % 2**64


def keccak(state):
    """FIPS 202, section 3.2, with the offsets and round constants generated as it says."""
    a = {(x, y): int(state[5 * y + x]) for x in range(5) for y in range(5)}
    register = 1
    for _ in range(24):
        parity = [a[x, 0] ^ a[x, 1] ^ a[x, 2] ^ a[x, 3] ^ a[x, 4] for x in range(5)]
        a = {(x, y): a[x, y] ^ parity[x - 1] ^ _rotate(parity[(x + 1) % 5], 1) for x, y in a}
        b, x, y = {(0, 0): a[0, 0]}, 1, 0
        for t in range(24):
            b[y, (2 * x + 3 * y) % 5] = _rotate(a[x, y], (t + 1) * (t + 2) // 2)
            x, y = y, (2 * x + 3 * y) % 5
        a = {(x, y): b[x, y] ^ ~b[(x + 1) % 5, y] & b[(x + 2) % 5, y] for x, y in b}
        for j in range(7):
            a[0, 0] ^= (register & 1) << 2**j - 1
            register = (register << 1 ^ (0x71 if register & 0x80 else 0)) % 256
    return [a[x, y] for y in range(5) for x in range(5)]
