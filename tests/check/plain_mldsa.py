"""A small ML-DSA that shares no code with the toolkit, for planting faults in.

faults.py replaces pieces of this text, one at a time.
"""

from hashlib import shake_128, shake_256

import numpy as np

Q, D = 8380417, 13
SETS = {  # k, l, eta, tau, gamma1, gamma2, omega, bytes of c_tilde
    "ML-DSA-44": (4, 4, 2, 39, 2**17, (Q - 1) // 88, 80, 32),
    "ML-DSA-65": (6, 5, 4, 49, 2**19, (Q - 1) // 32, 55, 48),
    "ML-DSA-87": (8, 7, 2, 60, 2**19, (Q - 1) // 32, 75, 64),
}
ZETAS = np.array([pow(1753, int(f"{j:08b}"[::-1], 2), Q) for j in range(256)])


def ntt(a):
    a = a % Q
    for blocks in 2 ** np.arange(8):
        halves = a.reshape(-1, blocks, 2, 128 // blocks)
        low, t = halves[:, :, 0], halves[:, :, 1] * ZETAS[blocks : 2 * blocks, None]
        a = (np.stack([low + t, low - t], axis=2) % Q).reshape(a.shape)
    return a


def intt(a):
    a = a % Q
    for blocks in 2 ** np.arange(7, -1, -1):
        halves = a.reshape(-1, blocks, 2, 128 // blocks)
        low, high = halves[:, :, 0], halves[:, :, 1]
        difference = (high - low) * ZETAS[blocks : 2 * blocks][::-1, None]
        a = (np.stack([low + high, difference], axis=2) % Q).reshape(a.shape)
    return a * pow(256, -1, Q) % Q


def centred(a, modulus=Q):
    a = a % modulus
    return np.where(a > modulus // 2, a - modulus, a)


def pack(a, bits):
    return np.packbits((a[..., None] >> np.arange(bits)) & 1, bitorder="little").tobytes()


def unpack(data, bits):
    fields = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").reshape(-1, bits)
    return fields @ (1 << np.arange(bits))


def times(a_hat, v):
    return (a_hat * ntt(v)).sum(axis=1) % Q


class MLDSA:
    def __init__(self, name):
        self.k, self.l, self.eta, self.tau, self.gamma1, self.gamma2, *rest = SETS[name]
        self.omega, self.c_bytes = rest
        self.beta, self.m = self.tau * self.eta, (Q - 1) // (2 * self.gamma2)
        self.eta_bits, self.z_bits = (2 * self.eta).bit_length(), self.gamma1.bit_length()

    def expand_a(self, rho):
        def polynomial(r, s):
            triples = np.frombuffer(shake_128(rho + bytes([s, r])).digest(840), np.uint8)
            candidates = triples.reshape(-1, 3) @ np.array([1, 2**8, 2**16]) % 2**23
            return np.resize(candidates[candidates < Q], 256)

        return np.array([[polynomial(r, s) for s in range(self.l)] for r in range(self.k)])

    def expand_s(self, rho_prime):
        def polynomial(nonce):
            stream = shake_256(rho_prime + bytes([nonce, 0])).digest(408)
            b = unpack(stream, 4)
            return (2 - b[b < 15] % 5 if self.eta == 2 else 4 - b[b < 9])[:256]

        return np.split(np.array([polynomial(n) for n in range(self.l + self.k)]), [self.l])

    def expand_mask(self, seed, kappa):
        nonces = [(kappa + r).to_bytes(2, "little") for r in range(self.l)]
        streams = b"".join(shake_256(seed + nonce).digest(32 * self.z_bits) for nonce in nonces)
        return self.gamma1 - unpack(streams, self.z_bits).reshape(-1, 256)

    def ball(self, c_tilde):
        stream, c = shake_256(c_tilde).digest(272), np.zeros(256, np.int64)
        signs, rest = int.from_bytes(stream[:8], "little"), iter(stream[8:])
        for n, i in enumerate(range(256 - self.tau, 256)):
            j = next(j for j in rest if j <= i)
            c[i], c[j] = c[j], 1 - 2 * (signs >> n & 1)
        return c

    def decompose(self, r):
        r0 = centred(r % Q, 2 * self.gamma2)
        top = r % Q - r0 == Q - 1
        return np.where(top, 0, (r % Q - r0) // (2 * self.gamma2)), r0 - top

    def challenge(self, mu, w1):
        return shake_256(mu + pack(w1, (self.m - 1).bit_length())).digest(self.c_bytes)

    def mu(self, tr, message, context):
        return shake_256(tr + bytes([0, len(context)]) + context + message).digest(64)

    def keygen(self, seed):
        seeds = shake_256(seed + bytes([self.k, self.l])).digest(128)
        rho, (s1, s2) = seeds[:32], self.expand_s(seeds[32:96])
        t = (intt(times(self.expand_a(rho), s1)) + s2) % Q
        t0 = centred(t, 2**D)
        public = rho + pack((t - t0) >> D, 10)
        secrets = pack(self.eta - np.vstack([s1, s2]), self.eta_bits) + pack(2 ** (D - 1) - t0, D)
        return public, rho + seeds[96:] + shake_256(public).digest(64) + secrets

    def sign(self, private, message, context, rnd):
        split = 128 + 32 * self.eta_bits * (self.l + self.k)
        secrets = self.eta - unpack(private[128:split], self.eta_bits).reshape(-1, 256)
        t0 = 2 ** (D - 1) - unpack(private[split:], D).reshape(-1, 256)
        a_hat, factors = self.expand_a(private[:32]), ntt(np.vstack([secrets, t0]))
        mu = self.mu(private[64:128], message, context)
        seed, positions = shake_256(private[32:64] + rnd + mu).digest(64), bytearray(self.omega)
        for attempt in range(821):
            y = self.expand_mask(seed, attempt * self.l)
            w1, w0 = self.decompose(intt(times(a_hat, y)))
            c_tilde = self.challenge(mu, w1)
            products = centred(intt(ntt(self.ball(c_tilde)) * factors))
            cs1, cs2, ct0 = np.split(products, [self.l, self.l + self.k])
            z, r0 = y + cs1, w0 - cs2
            if abs(z).max() >= self.gamma1 - self.beta:
                continue
            if abs(r0).max() >= self.gamma2 - self.beta:
                continue
            if abs(ct0).max() >= self.gamma2:
                continue
            e = r0 + ct0
            h = (e > self.gamma2) | (e < -self.gamma2) | ((e == -self.gamma2) & (w1 != 0))
            ones = bytes(h.nonzero()[1].tolist())[: self.omega]
            positions[:] = ones.ljust(self.omega, b"\0")
            if h.sum() > self.omega:
                continue
            counts = bytes(h.sum(axis=1).cumsum().tolist())
            return c_tilde + pack(self.gamma1 - z, self.z_bits) + positions + counts
        raise RuntimeError("no attempt was accepted")

    def decode_hints(self, data):
        h, index = np.zeros((self.k, 256), bool), 0
        for row in range(self.k):
            count, first = data[self.omega + row], index
            if count < index:
                return None
            if count > self.omega:
                return None
            while index < count:
                if index > first and data[index - 1] >= data[index]:
                    return None
                h[row, data[index]] = True
                index += 1
        return None if any(data[index : self.omega]) else h

    def verify(self, public, message, signature, context):
        end = self.c_bytes + 32 * self.l * self.z_bits
        if len(signature) != end + self.omega + self.k:
            return False
        if len(context) > 255:
            return False
        c_tilde, h = signature[: self.c_bytes], self.decode_hints(signature[end:])
        z = self.gamma1 - unpack(signature[self.c_bytes : end], self.z_bits).reshape(-1, 256)
        if h is None or not abs(z).max() < self.gamma1 - self.beta:
            return False
        t1 = unpack(public[32:], 10).reshape(-1, 256)
        w = intt(times(self.expand_a(public[:32]), z) - ntt(self.ball(c_tilde)) * ntt(t1 << D))
        r1, r0 = self.decompose(w)
        w1 = (r1 + h * np.where(r0 > 0, 1, -1)) % self.m
        mu = self.mu(shake_256(public).digest(64), message, context)
        return self.challenge(mu, w1) == c_tilde
