"""Signatures with any z and any hints, under a public key whose t1 is zero.

The verifier computes A z - c t1 2^d. With t1 = 0 that does not depend on c, so the challenge can
be hashed last, and the signature is valid but for the rule that its z or its hints break. FIPS
204 takes every byte string of the right length as a public key.
"""

import hashlib
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from dilithium_lab.core.binding.arrays import Polys, centred
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings, kernels

MESSAGE = b"0"
Rows = Sequence[Sequence[int]]  # the positions of the hints in each polynomial


def encode_hints(scheme: Scheme, rows: Rows) -> bytes:
    """Algorithm 20, with the positions in the order given."""
    positions = bytes(chain.from_iterable(rows))
    return positions.ljust(scheme.omega, b"\0") + bytes(accumulate(map(len, rows)))


def encode_z(scheme: Scheme, z: Polys) -> bytes:
    """The middle of a signature."""
    return kernels.pack(z, scheme.z_bits, scheme.gamma1).tobytes()


class Forger:
    """Makes signatures of MESSAGE, with an empty context, under `public_key`."""

    def __init__(self, scheme: Scheme, rho: bytes) -> None:
        self.scheme, self._a_hat = scheme, kernels.expand_a(scheme, rho)
        self.public_key = rho.ljust(scheme.public_key_bytes, b"\0")
        tr = hashlib.shake_256(self.public_key).digest(64)
        self._mu = hashlib.shake_256(tr + bytes(2) + MESSAGE).digest(64)
        half = scheme.gamma1 // 2  # well inside the bound
        self.z = kernels.expand_mask(scheme, self._mu) % (2 * half) - half
        self.rows: Rows = [[10 + row, 100 + row, 200 + row] for row in range(scheme.k)]

    def _w(self, z: Polys) -> Polys:
        return kernels.inverse_ntt(kernels.dot(self._a_hat, kernels.ntt(z))) % Q

    def signature(
        self, *, z: Polys | None = None, rows: Rows | None = None, hint_bytes: bytes | None = None
    ) -> bytes:
        """The signature with that z and those hints. `hint_bytes` replace the hints' encoding."""
        scheme, z, rows = self.scheme, self.z if z is None else z, rows or self.rows
        h = np.zeros((scheme.k, N), np.int32)
        for row, positions in enumerate(rows):
            h[row, list(positions)] = 1
        w1 = encodings.encode_w1(scheme, kernels.use_hint(scheme, h, self._w(z)))
        c_tilde = hashlib.shake_256(self._mu + w1).digest(scheme.c_tilde_bytes)
        return c_tilde + encode_z(scheme, z) + (hint_bytes or encode_hints(scheme, rows))

    def with_z(self, row: int, column: int, value: int) -> bytes:
        """A signature in which that coefficient of z has that value."""
        z = self.z.copy()
        z[row, column] = value
        return self.signature(z=z)

    def with_w(self, value: int, *, hint: bool) -> bytes:
        """A valid signature in which the verifier rounds `value`, with a hint or without."""
        # Adding to z[0][0] adds a multiple of A[0][0] to w[0]. About one place in 64 can be
        # brought to the value by a step that leaves z short.
        a, w = kernels.inverse_ntt(self._a_hat[0, 0]).tolist(), self._w(self.z)[0].tolist()
        for shift in range(N):
            for place in range(shift, N):
                step = (value - w[place]) * pow(a[place - shift], -1, Q) % Q
                z = self.z.copy()
                z[0, shift] += centred(np.array(step))
                if abs(z[0, shift]) < self.scheme.gamma1 - self.scheme.beta - 1:
                    return self.signature(z=z, rows=[[place] if hint else [], *self.rows[1:]])
        raise AssertionError("no step is short enough")
