"""Signatures with any z and any hints, under a public key whose t1 is zero.

The verifier computes A z - c t1 2^d. With t1 = 0 that does not depend on c, so the challenge can
be hashed last, and the signature is valid but for the rule that its z or its hints break. FIPS
204 takes every byte string of the right length as a public key.
"""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

import numpy as np

from dilithium_lab.conformance.cases import Case
from dilithium_lab.conformance.library import Library
from dilithium_lab.core.binding.arrays import Polys, centred
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.primitives import encodings, kernels

Rows = Sequence[Sequence[int]]  # the positions of the hints in each polynomial


def places(polynomials: int) -> Iterator[tuple[int, int, int]]:
    """A polynomial, a position and a sign: every position, and both ends of every polynomial.

    Each polynomial and each sign meets each lane of 16 and each block of 16.
    """
    for j in range(N):
        turn = (j % 16 + j // 16) % 16
        yield turn % polynomials, j, 1 if turn < 8 else -1
    yield from ((i, j, (-1) ** j) for i in range(polynomials) for j in (0, N - 1))


class Forger:
    """Makes cases for the verifier, with an empty context. Every byte of t1 is `fill`."""

    def __init__(self, library: Library, rho: bytes, fill: bytes = b"\0") -> None:
        self.library, self.scheme = library, library.scheme
        self._a_hat = kernels.expand_a(self.scheme, rho)
        self._public_key = rho.ljust(self.scheme.public_key_bytes, fill)
        self.tr = hashlib.shake_256(self._public_key).digest(64)
        half = self.scheme.gamma1 // 2  # well inside the bound
        self.z = kernels.expand_mask(self.scheme, self.tr) % (2 * half) - half
        self.rows: Rows = [[10 + row, 100 + row, 200 + row] for row in range(self.scheme.k)]
        self._usual_w = self._w(self.z)

    def _w(self, z: Polys) -> Polys:
        return kernels.inverse_ntt(kernels.dot(self._a_hat, kernels.ntt(z))) % Q

    def case(
        self,
        about: str,
        valid: bool,
        *,
        z: Polys | None = None,
        rows: Rows | None = None,
        edits: dict[int, int] | None = None,
        text: bytes = b"0",
        mu: bytes | None = None,
    ) -> Case:
        """The signature of `text`, or else of `mu`, with that z and those hints.

        `edits` then replace bytes of the hints' encoding, by their index.
        """
        scheme, rows, message = self.scheme, rows or self.rows, self.library.message(self.tr, text)
        z, w = (self.z, self._usual_w) if z is None else (z, self._w(z))
        h = np.zeros((scheme.k, N), np.int32)
        for row, positions in enumerate(rows):
            h[row, list(positions)] = 1
        w1 = encodings.encode_w1(scheme, kernels.use_hint(scheme, h, w))
        mu = mu or self.library.mu(self.tr, message)
        c_tilde = hashlib.shake_256(mu + w1).digest(scheme.c_tilde_bytes)
        # Algorithm 20, with the positions in the order given, and no more than there is room for.
        listed = bytes(chain.from_iterable(rows)).ljust(scheme.omega, b"\0")[: scheme.omega]
        hints = listed + bytes(accumulate(map(len, rows)))
        hints = bytes((edits or {}).get(index, byte) for index, byte in enumerate(hints))
        signature = c_tilde + kernels.pack(z, scheme.z_bits, scheme.gamma1).tobytes() + hints
        given = {"public_key": self._public_key, "message": message, "signature": signature}
        return Case(about, given | {"context": b""}, valid)

    def with_z(self, valid: bool, *changes: tuple[int, int, int]) -> Case:
        """z has those values, each after its polynomial and its position."""
        z = self.z.copy()
        for i, j, value in changes:
            z[i, j] = value
        about = " and ".join(f"z[{i}][{j}] is {value}" for i, j, value in changes)
        return self.case(about, valid, z=z)

    def with_w(self, value: int, hint: bool, turn: int) -> Case:
        """A valid one in which the verifier rounds `value`. `turn` picks a row and a lane."""
        # Adding to z[0][shift] adds a multiple of X^shift A[row][0] to w[row]. One place in 100 or
        # so can be brought to the value by a step that leaves z short.
        row = turn % self.scheme.k
        a, w = kernels.inverse_ntt(self._a_hat[row, 0]).tolist(), self._usual_w[row].tolist()
        for shift in range(N):
            for place in range(shift + (turn - shift) % 16, N, 16):
                step = (value - w[place]) * pow(a[place - shift], -1, Q) % Q
                if min(step, Q - step) < self.scheme.gamma1 // 3:
                    z, rows = self.z.copy(), list(self.rows)
                    z[0, shift] += centred(np.array(step))
                    rows[row] = [place] if hint else []
                    about = f"UseHint({hint:d}, {value}) is needed for w[{row}][{place}]"
                    return self.case(about, True, z=z, rows=rows)
        raise AssertionError("no step is short enough")
