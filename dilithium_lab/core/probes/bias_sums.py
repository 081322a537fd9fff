"""Sums over signatures whose key is known, added up in C. csrc/host/bias.h describes each table."""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dilithium_lab.core.binding import parts
from dilithium_lab.core.binding.arrays import Polys, call, table
from dilithium_lab.core.binding.errors import succeed
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, holding, lib
from dilithium_lab.core.loop.batch import LiveBatch
from dilithium_lab.core.operations.signing import Signer
from dilithium_lab.core.sets.parameters import Parameters, c_params

Rows = tuple[Polys, Polys, NDArray[np.uint8]]  # c, z and h, with a signature in each row
# The names of each edge's two tables, and of the signatures in each kind of table. Stored work may
# lack the later kinds, and adds up with work that has them.
EDGE_TABLES = {"z": ("edges", "edges_beyond"), "r0": ("r0_edges", "r0_edges_beyond")}
WITH_R0, WITH_SLOPES, WITH_DECOYS, WITH_LAGS = (
    f"{kind}_signatures" for kind in ("r0", "slope", "decoy", "lag")
)
_MOST_BINS = 2**16


class Edge(NamedTuple):
    """Where one check cuts off."""

    name: str  # "z" or "r0"
    secret: str
    bound: int
    first: int  # the number of its first polynomial, where those of z come before those of r0
    polynomials: int

    @property
    def mask(self) -> str:
        """What the secret was added to."""
        return "y" if self.name == "z" else "w0"

    @property
    def rate(self) -> float:
        """The mean number of coefficients at one depth, at both ends, in a uniform polynomial."""
        return 2 * N / (2 * self.bound - 1)


def edges_of(scheme: Parameters) -> tuple[Edge, Edge]:
    """That of z, and that of r0."""
    return (
        Edge("z", "s1", scheme.gamma1 - scheme.beta, 0, scheme.l),
        Edge("r0", "s2", scheme.gamma2 - scheme.beta, scheme.l, scheme.k),
    )


def edge_window(scheme: Parameters) -> int:
    """How many values at each end are tested: one standard deviation of c*s1 or c*s2."""
    return max(1, round(math.sqrt(scheme.tau * scheme.eta * (scheme.eta + 1) / 3)))


def edge_depths(scheme: Parameters) -> int:
    """How many values at each end are tallied: enough to show the dent and the level beyond."""
    return 5 * edge_window(scheme)


def bin_bits(scheme: Parameters, edge: Edge, against: str) -> int:
    """A bin of masks is about as wide as c*s is large. A value has no finer detail than 8 bins."""
    fitting = (2 * edge.bound // _MOST_BINS).bit_length()
    return max(edge_window(scheme).bit_length() - 1, fitting) + 3 * (against == "uniform")


class _Sums:
    _c: Any

    def __init__(self, scheme: Parameters) -> None:
        self._scheme, self._tables = scheme, dict[str, NDArray[np.int64]]()

    def _allot(self, prefix: str = "", **shapes: tuple[int, ...]) -> dict[str, Any]:
        """New tables, as the fields of a struct."""
        self._tables |= {prefix + name: np.zeros(shape, np.int64) for name, shape in shapes.items()}
        return {name: ffi.from_buffer("int64_t[]", self._tables[prefix + name]) for name in shapes}

    def sign(self, signers: Mapping[int, Signer], prefix: bytes, messages: list[bytes]) -> None:
        """Signs each message, and adds it under the number of its signer."""
        pointers = _pointers(signers.values())
        data, lengths, count = parts.end_to_end(messages)
        texts = prefix, len(prefix), data, lengths
        succeed(lib.dl_bias_sign(self._c, count, pointers, list(signers), *texts))

    def _added(self, function: Any, count: int, show: bool, *arguments: Any) -> Polys:
        masks, before = np.empty((count * show, 2, self._scheme.l, N), np.int32), self.signatures
        call(function, self._c, count, masks if show else ffi.NULL, *arguments)
        return masks[: self.signatures - before]

    @property
    def signatures(self) -> int:
        """How many have been added."""
        return int(self._c.signatures)

    def add(self, signers: Mapping[int, Signer], attempts: LiveBatch, show: bool) -> Polys:
        """Adds those that were accepted. Gives each y beside its decoy, if it is to `show` them."""
        self._c.attempts += len(attempts)
        signed = attempts.accepted()
        numbers = signed["signature"].tolist()
        pointers = _pointers(signers[number] for number in numbers)
        values = (np.ascontiguousarray(signed[name]) for name in "czu")
        return self._added(lib.dl_bias_add, len(numbers), show, pointers, numbers, *values)


def _pointers(signers: Iterable[Signer]) -> list[Any]:
    """The dl_signer of each."""

    @functools.cache
    def pointer(signer: Signer) -> Any:
        key = signer._key()
        return holding(lib.dl_key_signer(key), key)

    return list(map(pointer, signers))


class BiasSums(_Sums):
    """Signatures below the number `decoyed` get the decoy tests, and below `remembered` a mark."""

    def __init__(self, scheme: Parameters, seed: int, decoyed: int, remembered: int) -> None:
        super().__init__(scheme)
        fields = {"seed": seed, "decoyed": decoyed, "remembered": remembered}
        fields |= {"depths": edge_depths(scheme)}
        sides = [self._side(edge, decoyed, remembered) for edge in edges_of(scheme)]
        tables = self._allot(challenges=(2, N, 2), ct0=(2,))
        self._c = ffi.new("dl_bias *", fields | tables | {"sides": sides})

    def _side(self, edge: Edge, decoyed: int, remembered: int) -> dict[str, Any]:
        s, n, name = self._scheme, edge.polynomials, f"{edge.name} "
        side = self._allot(name, edges=(3, n, 1 + s.beta + edge_depths(s)), slopes=(n + 1, 2))
        if not decoyed:
            return side
        side["planes"] = planes = (edge.bound + s.beta - 1).bit_length() + 1
        side["marked"] = n if edge.name == "z" else 1  # w0 repeats as a whole, or not at all
        side |= self._allot(name, marks=(remembered, side["marked"]), twins=(N * n, 2))
        side |= self._allot(name, residues=(lib.DL_BIAS_MODULUS, 2), norms=(3, n + 1, 2))
        side |= self._allot(name, shifts=(lib.DL_BIAS_SHAPES, N * n, 2))
        side["pending_residues"] = ffi.new("uint8_t[]", 2 * lib.DL_BIAS_MODULUS)
        side["pending_shifts"] = ffi.new("int32_t[]", 2 * lib.DL_BIAS_SHAPES * N * n)
        for against in ("decoy", "uniform"):
            bits = bin_bits(s, edge, against)
            bins = 2 * (edge.bound + 2 * s.beta >> bits) + 4
            side[against] = self._allot(
                f"{name}{against} ",
                values=(bins, 2),
                bits=(lib.DL_BIAS_FEATURES + planes, N * n, 2),
                lags=(planes, N * n // 2, 2),
                sums=(2, 2 ** min(n, lib.DL_BIAS_SUMMED), 2),
            ) | {"bins": bins, "bin_bits": bits}
            side[against]["pending_values"] = ffi.new("uint8_t[]", 2 * bins)
            side[against]["pending_bits"] = ffi.new("uint32_t[]", 16 * N * n)
        return side

    def add_foreign(self, signer: Signer, first: int, rows: Rows, show: bool) -> Polys:
        """As `add`, for those that fit the signer, which must be of `fastest`."""
        arguments = *_pointers([signer]), first, *rows
        return self._added(lib.dl_bias_add_foreign, len(rows[0]), show, *arguments)

    def tally(self) -> dict[str, NDArray[np.int64]]:
        """The tables. Those of the edges are cut in two, at the bound."""
        c, tally = self._c, dict(self._tables)
        lib.dl_bias_settle(c, c_params(self._scheme))
        for name, (inner, outer) in EDGE_TABLES.items():
            beyond, tally[inner] = np.split(tally.pop(f"{name} edges"), [1 + self._scheme.beta], 2)
            reach = np.flatnonzero(beyond[0, :, ::-1].any(axis=0)).max(initial=-1) + 1
            tally[outer] = beyond[..., ::-1][..., :reach]
        counts = {"attempts": c.attempts, WITH_R0: c.signatures, WITH_SLOPES: c.signatures}
        counts |= {WITH_DECOYS: c.with_decoys, WITH_LAGS: c.with_lags}
        return tally | {name: np.array([count], np.int64) for name, count in counts.items()}


class Equations(_Sums):
    """The sums of least squares.

    A height counts from two standard deviations of the push below the end of the range. That end
    is the bound, or gamma for a signer that goes beyond the bound, so both sums are kept.
    """

    def __init__(self, scheme: Parameters) -> None:
        super().__init__(scheme)
        m = scheme.l + scheme.k
        sums = self._allot(gram=(m, N, N), moments=(m, 2, N), heights=(m, 2), beyond=(m,))
        sums |= self._allot(whole_gram=(N,), whole_moments=(m, N), whole_squares=(m, 2))
        equations = ffi.new("dl_equations *", sums | {"reach": 2 * edge_window(scheme)})
        self._c = ffi.new("dl_bias *", {"equations": equations})

    def tally(self) -> dict[str, NDArray[np.int64]]:
        """The tables."""
        return self._tables


def decoded(signer: Signer, signatures: list[bytes]) -> Rows:
    """c, z and h of signatures of the right length. A malformed one gets c = 0."""
    s, count = signer._config.scheme, len(signatures)
    c, z = np.empty((count, N), np.int32), np.empty((count, s.l, N), np.int32)
    h = np.empty((count, s.k, N), np.uint8)
    call(lib.dl_bias_decode, *_pointers([signer]), count, b"".join(signatures), c, z, h)
    return c, z, h


def products(c: Polys, a: Polys) -> Polys:
    """Each challenge times each polynomial of a vector whose coefficients are below 2^25."""
    out = np.empty((len(c), *a.shape), np.int32)
    call(lib.dl_bias_products, table(None), len(c), np.ascontiguousarray(c), len(a), a, out)
    return out


def rotations(a: NDArray[Any]) -> NDArray[Any]:
    """For each polynomial a, a view of the matrix M with M @ b = a * b modulo X^256 + 1.

    >>> x = np.eye(256, dtype=int)
    >>> (rotations(x[1]) @ x[255])[:2].tolist()  # X * X^255 = -1
    [-1, 0]
    """
    return sliding_window_view(np.concatenate([-a[..., 1:], a], axis=-1), N, axis=-1)[..., ::-1]
