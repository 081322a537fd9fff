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
from dilithium_lab.bias.statistic import Statistic, code_of, tally_of
from dilithium_lab.core.binding.arrays import centred, within
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.choices.strategies import FASTEST
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.operations.signing import Signer
from dilithium_lab.core.probes.bias_sums import BiasSums, Rows, decoded
from dilithium_lab.formats.signature_lists import signatures_in
from dilithium_lab.simulation.tallies import Tally, merge
from dilithium_lab.simulation.workload import MAX_SIGNATURES

_BATCH = 64
_REMEMBERED = 2**17  # signatures that are kept as hashes, to find repeats of them and of masks


def _decoded(signer: Signer, signatures: Iterable[Any]) -> Iterator[Rows]:
    size = signer._config.scheme.signature_bytes
    each = (as_bytes(data, f"signature {n}", size) for n, data in enumerate(signatures, start=1))
    while batch := list(islice(each, _BATCH)):
        yield decoded(signer, batch)


def _sliced(scheme: Scheme, arrays: Mapping[str, ArrayLike]) -> Iterator[Rows]:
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
        yield within(some_c, "c", -1, 1), some_z, within(h[rows], "h", 0, 1).astype(np.uint8)


def _unrepeated(batches: Iterable[Rows]) -> Iterator[Rows]:
    """A repeat is no new evidence, and the tests would take it for some."""
    first_seen, read = dict[int, int](), 0
    for rows in batches:
        for number, z in enumerate(rows[1], start=read + 1):
            if first := first_seen.get(mark := hash(z.tobytes())):
                raise ValueError(
                    f"signature {number:,} repeats signature {first:,}; the tests need "
                    "independent ones, so sign a different message each time"
                )
            if number <= _REMEMBERED:
                first_seen[mark] = number
        read += len(rows[1])
        yield rows


def leakage_of(
    key: PrivateKey,
    signatures: Iterable[Any] | Mapping[str, ArrayLike] | str | os.PathLike[str],
    *,
    statistic: Statistic | None = None,
    progress: bool = True,
) -> Leakage:
    """The tests of `dl.leakage`, with any `statistic`, on signatures made under your test key.

    `signatures` is one of these:
    - an iterable of bytes, such as a generator or the rows of a uint8 array;
    - the name of a file, or "-" for standard input, that has them end to end, as a .npy array, or
      one on each line in hexadecimal or base64;
    - a dict of the arrays c, z and h, with a signature along each first axis.

    No message is needed, so nothing is verified. But a signature whose hints do not fit the key is
    left out and counted, and the rest are then not cleared. It is an error if most are, and so is
    a repeat of one of the first 2^17.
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
    scheme, code, total = key.scheme, code_of(statistic), None
    signer = key.signer(FASTEST, experimental=True)  # it signs nothing
    if isinstance(signatures, str | os.PathLike):
        batches = _decoded(signer, signatures_in(signatures, scheme.signature_bytes))
    elif isinstance(signatures, Mapping):
        batches = _sliced(scheme, signatures)
    else:
        batches = _decoded(signer, signatures)
        total = len(signatures) if isinstance(signatures, Sized) else None
    sums, own, read = BiasSums(scheme, 0, MAX_SIGNATURES, _REMEMBERED), Tally(), 0

    def result() -> Leakage:
        origin = Foreign(theory.loop(scheme, "reference", key), read - sums.signatures)
        return Leakage(origin, sums.tally() | own)

    with (
        keeping(lambda _: result() if sums.signatures else None),
        _progress.progress(total, "Testing", show=progress) as advance,
    ):
        for rows in _unrepeated(batches):
            first, read = read, read + len(rows[0])
            own = merge(own, tally_of(code, sums.add_foreign(signer, first, rows, bool(code))))
            if 2 * sums.signatures < read:
                raise ValueError(
                    f"{read - sums.signatures:,} of the first {read:,} signatures are not "
                    f"signatures of {scheme.name} under this key; `dl.diagnose`, or the verify "
                    "command, may say why"
                )
            advance(len(rows[0]))
    if not read:
        raise ValueError("there are no signatures")
    return result()
