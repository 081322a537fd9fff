"""`dl.leakage_of`: the bias tests on signatures that another implementation made.

The holder of the key can undo a signature: y = z - c s1 is its mask, w = A y its commitment, and
w0 - c s2 what its second check saw. No message is needed for that.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab import _progress, theory
from dilithium_lab._checks import as_bytes
from dilithium_lab._partial import keeping
from dilithium_lab.bias.result import Foreign, Leakage
from dilithium_lab.bias.rotations import rotations
from dilithium_lab.bias.tallies import WITH_R0, counted, tally_of
from dilithium_lab.core.binding.arrays import Polys, centred, within
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import encodings, kernels
from dilithium_lab.core.probes import edge_samples
from dilithium_lab.formats.signature_lists import signatures_in
from dilithium_lab.simulation.tallies import Tally, merge

Batch = tuple[Polys, Polys, Polys]  # c, z and h, with a signature in each row
_BATCH = 64
_REMEMBERED = 2**17  # signatures that later ones are compared with, to find repeats


def _challenge(scheme: Scheme, c_tilde: bytes) -> Polys:
    if scheme.generation != "round2":
        return kernels.sample_in_ball(scheme, c_tilde)
    bits = np.unpackbits(np.frombuffer(c_tilde, np.uint8), bitorder="little").astype(np.int32)
    present, signs = bits[:N], bits[N:]
    return present * (1 - 2 * signs[(np.cumsum(present) - 1) % len(signs)])


def _decoded(scheme: Scheme, signatures: Iterable[Any]) -> Iterator[Batch]:
    def parts(number: int, signature: Any) -> Batch:
        data = as_bytes(signature, f"signature {number}", scheme.signature_bytes)
        c_tilde, z, hint_bytes = encodings.signature_parts(scheme, data)
        return _challenge(scheme, c_tilde), z, encodings.hints(scheme, hint_bytes)

    each = (parts(number, signature) for number, signature in enumerate(signatures, start=1))
    while batch := list(islice(each, _BATCH)):
        c, z, h = map(np.stack, zip(*batch, strict=True))
        yield c, z, h


def _sliced(scheme: Scheme, arrays: Mapping[str, ArrayLike]) -> Iterator[Batch]:
    if not {"c", "z", "h"} <= arrays.keys():
        raise ValueError(f"the arrays must be named c, z and h, not {', '.join(map(str, arrays))}")
    c, z, h = (np.asarray(arrays[name]) for name in "czh")
    count = c.shape[:1]
    wanted = [(*count, N), (*count, scheme.l, N), (*count, scheme.k, N)]
    if (shapes := [c.shape, z.shape, h.shape]) != wanted:
        raise ValueError(f"c, z and h must have the shapes {wanted}, not {shapes}")
    for start in range(0, len(c), _BATCH):
        rows = slice(start, start + _BATCH)
        reduced = (within(a[rows], name, -Q, Q) for a, name in ((c, "c"), (z, "z")))
        some_c, some_z = map(centred, reduced)
        yield within(some_c, "c", -1, 1), some_z, within(h[rows], "h", 0, 1)


class _Examiner:
    """Undoes signatures under one key, and adds up their edges."""

    def __init__(self, key: PrivateKey) -> None:
        self._scheme, self._honest = key.scheme, theory.loop(key.scheme, "reference", key)
        rho, _, _, *secrets = encodings.private_parts(key.scheme, key.expanded_bytes())
        self._a_hat = kernels.expand_a(key.scheme, rho)
        # No product reaches 2^24, so single precision is exact.
        self._times_secrets = rotations(np.concatenate(secrets)).reshape(-1, N).T.astype(np.float32)
        self._first_seen: dict[int, int] = {}
        self._read = self._mismatched = 0
        self._tally: Tally = {}

    def _refuse_repeats(self, z: Polys) -> None:
        """A repeat is no new evidence, and the tests would take it for some."""
        for number, response in enumerate(z, start=self._read + 1):
            if first := self._first_seen.get(mark := hash(response.tobytes())):
                raise ValueError(
                    f"signature {number:,} repeats signature {first:,}; the tests need "
                    "independent ones, so sign a different message each time"
                )
            if number <= _REMEMBERED:
                self._first_seen[mark] = number

    def add(self, c: Polys, z: Polys, h: Polys) -> None:
        s = self._scheme
        self._refuse_repeats(z)
        products = (c.astype(np.float32) @ self._times_secrets).astype(np.int32)
        cs1, cs2, ct0 = np.split(products.reshape(len(c), -1, N), [s.l, s.l + s.k], axis=1)
        w = kernels.inverse_ntt(kernels.dot(self._a_hat, kernels.ntt(z - cs1)[:, None]))
        u = kernels.decompose(s, w)[1] - cs2
        # The hints say where u + c t0 leaves its range. Under another key they would not.
        excess = np.abs(u + ct0) - s.gamma2
        fits = ((excess == 0) | ((excess > 0) == h)).all(axis=(1, 2))
        samples = edge_samples.from_arrays(s, *(a[fits] for a in (c, z, cs1, u, cs2)))
        self._tally = merge(self._tally, tally_of(s, samples) | counted(WITH_R0, fits.sum()))
        self._read, self._mismatched = self._read + len(c), self._mismatched + int((~fits).sum())
        if 2 * self._mismatched > self._read:
            raise ValueError(
                f"{self._mismatched:,} of the first {self._read:,} signatures are not signatures "
                f"of {s.name} under this key; `dl.diagnose`, or the verify command, may say why"
            )

    def result(self) -> Leakage | None:
        return Leakage(Foreign(self._honest, self._mismatched), self._tally) if self._read else None


def leakage_of(
    key: PrivateKey,
    signatures: Iterable[Any] | Mapping[str, ArrayLike] | str | os.PathLike[str],
    *,
    progress: bool = True,
) -> Leakage:
    """The tests of `dl.leakage`, on signatures that were made elsewhere under your test key.

    `signatures` is one of these:
    - an iterable of bytes, such as a generator or the rows of a uint8 array;
    - the name of a file, or "-" for standard input, that has them end to end, as a .npy array, or
      one on each line in hexadecimal or base64;
    - a dict of the arrays c, z and h, with a signature along each first axis.

    No message is needed, so nothing is verified. But a signature whose hints do not fit the key is
    left out and counted, and it is an error if most are. So is a repeat of one of the first 2^17.
    Ctrl-C raises a KeyboardInterrupt whose `partial` is the result so far, or None.

    >>> import dilithium_lab as dl
    >>> key = dl.scheme("ML-DSA-44").keygen(bytes(32))
    >>> leakage_of(key, (key.sign(b"hello") for _ in range(100))).verdict
    'too few signatures'
    """
    if not isinstance(key, PrivateKey):
        raise TypeError(f"key must be the private key of the test, not {type(key).__name__}")
    if isinstance(signatures, bytes | bytearray) or not isinstance(
        signatures, Iterable | os.PathLike
    ):
        raise TypeError(
            f"signatures must be many, or a file's name, not {type(signatures).__name__}"
        )
    scheme, total = key.scheme, None
    if isinstance(signatures, str | os.PathLike):
        batches = _decoded(scheme, signatures_in(signatures, scheme.signature_bytes))
    elif isinstance(signatures, Mapping):
        batches = _sliced(scheme, signatures)
    else:
        batches = _decoded(scheme, signatures)
        total = len(signatures) if isinstance(signatures, Sized) else None
    examiner = _Examiner(key)
    with (
        keeping(lambda _: examiner.result()),
        _progress.progress(total, "Testing", show=progress) as advance,
    ):
        for batch in batches:
            examiner.add(*batch)
            advance(len(batch[0]))
    if (result := examiner.result()) is None:
        raise ValueError("there are no signatures")
    return result
