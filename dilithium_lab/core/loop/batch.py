"""`dl.Batch`: attempts as arrays, under the names that traces use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, KeysView
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab._names import choose
from dilithium_lab.core.binding.arrays import call, centred
from dilithium_lab.core.binding.errors import failure
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices import rules
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.primitives import encodings, kernels
from dilithium_lab.core.sets.parameters import Parameters

Array = NDArray[Any]
OUTCOMES = (*rules.OUTCOMES, "other")  # the last: a variant refused what the standard accepts
ALWAYS = ("signature", "attempt", "outcome")
_NAMED = np.array(OUTCOMES)
# The arrays of a dl_attempt_rows.
_ROWS = {"keys": "_keys", "mu": "_mu", "y": "y", "w0": "w0", "w1": "w1_encoded"}
_ROWS |= {"c_tilde": "_c_tilde", "challenge": "_challenge"}


class Batch:
    """Some attempts. `batch[name]` is an array whose first axis is the attempt, as is `len(batch)`.

    `signature` is the index of the signature, `attempt` the attempt's number within it, from 0, and
    `outcome` is "accept" or the first check that failed: "z", "r0", "ct0" or "hint". Where a
    variant's own `accept` refuses what the standard would pass, it is "other".

    Polynomials are int32 and centred: y, y_hat, z and cs1 have the shape (attempts, l, 256); w,
    w_hat, w1, w0, cs2, u, r0, ct0 and h have (attempts, k, 256); c and c_hat have (attempts, 256).
    u = w0 - cs2 is what the signer checks in place of r0. norm_z, norm_u, norm_r0, norm_ct0,
    hint_weight and kappa are one number each, as is failed_polynomial, which is -1 unless z or r0
    failed. nonces has one for each polynomial of y. c_tilde and w1_encoded are rows of bytes.
    Every value is whole, even past a check that failed.

    In a variant's functions any of them can be read, and is computed when it first is.
    """

    def __init__(self, scheme: Parameters, values: dict[str, Array]) -> None:
        self.scheme = scheme
        self._values = values

    def __len__(self) -> int:
        return len(self._values["signature"])

    def keys(self) -> KeysView[str]:
        """The names of the fields."""
        return self._values.keys()

    def __contains__(self, name: object) -> bool:
        return name in self.keys()

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> Array:
        if name not in self._values and (name := field(name)) not in self._values:
            raise KeyError(f"this batch has {', '.join(self)}; ask for {name!r} in fields=")
        return self._values[name]

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} attempts of {self.scheme.name}>"


class LiveBatch(Batch):
    """Attempts that still have their keys, so that any field can be computed. It is read-only.

    Names that begin with "_" are the driver's. `keys` holds what the addresses in "_keys" point to.
    A user's function gets `view()`, which has none of the unchecked ways into C.
    """

    def __init__(
        self,
        config: Configuration,
        keys: object,
        values: dict[str, Array],
        of: tuple[Batch, Array] | None = None,
    ) -> None:
        super().__init__(config.scheme, values)
        self._config, self._alive, self._of = config, keys, of

    def view(self) -> Batch:
        return _View(self)

    def keys(self) -> KeysView[str]:
        return dict.fromkeys(FIELDS).keys()

    def __getitem__(self, name: str) -> Array:
        if name not in self._values:
            if name not in FIELDS and not str(name).startswith("_"):
                return self[field(name)]
            if self._of and (name in self._of[0]._values or name not in _RECIPES):
                self._values[name] = self._of[0][name][self._of[1]]
            else:
                self._values.update(_RECIPES[name](self))
        view = self._values[name].view()
        view.flags.writeable = False
        return view

    def only(self, rows: NDArray[np.bool_]) -> LiveBatch:
        """Those of the attempts."""
        return LiveBatch(
            self._config, self._alive, {"signature": self["signature"][rows]}, (self, rows)
        )

    def accepted(self) -> LiveBatch:
        return self.only(self["_outcome"] == 0)

    def run(self, function: Any, reads: tuple[str, ...], *arguments: Any) -> Any:
        """One of csrc/host/stages.h's functions, which reads or fills those parts of the rows."""
        arrays = {part: self[_ROWS[part]] for part in reads}
        rows = ffi.new("dl_attempt_rows *", {"count": len(self)})
        for part, array in arrays.items():
            setattr(rows, part, ffi.cast("void *", ffi.from_buffer(array)))
        return call(function, rows, *arguments) if len(self) else lib.DL_OK

    def empty(self, *shape: int, dtype: Any = np.int32) -> Array:
        return np.empty((len(self), *shape), dtype)

    def encodable(self) -> NDArray[np.bool_]:
        """Whether z and the hints fit a signature. One that does not could not verify either."""
        s = self.scheme
        return (self["norm_z"] < s.gamma1) & (self["hint_weight"] <= s.omega)

    def signatures(self) -> NDArray[np.uint8]:
        """A row of bytes for each attempt. All must be `encodable`."""
        return encodings.signatures(self._config, self["c_tilde"], self["z"], self["_hints"])

    def verify(self, public_keys: Array) -> NDArray[np.bool_]:
        """Whether each attempt's signature verifies under the dl_key at that address."""
        valid = self.encodable()
        some = self if valid.all() else self.only(valid.copy())
        verdicts = some.empty(dtype=np.uint8)
        mu = some["_mu"][:, : self.scheme.mu_bytes].copy()
        arguments = verdicts, public_keys[valid], some.signatures(), mu
        if status := call(lib.dl_verify_each, self._config.c, len(some), *arguments):
            raise failure(status)
        valid[valid] = verdicts
        return valid


class _View(Batch):
    def __init__(self, live: LiveBatch) -> None:
        super().__init__(live.scheme, {"signature": live["signature"]})
        self._live = live

    def keys(self) -> KeysView[str]:
        return self._live.keys()

    def __getitem__(self, name: str) -> Array:
        return self._live[name if name in FIELDS else field(name)]


def _c(a: LiveBatch) -> dict[str, Array]:
    a.run(lib.dl_rows_c, ("challenge",), c := a.empty(N))
    return {"c": c}


def _z(a: LiveBatch) -> dict[str, Array]:
    z, norms = a.empty(a.scheme.l, N), a.empty()
    a.run(lib.dl_rows_z, ("keys", "challenge", "y"), z, norms)
    return {"z": z, "norm_z": norms}


def _u(a: LiveBatch) -> dict[str, Array]:
    u, norms = a.empty(a.scheme.k, N), a.empty(2)
    a.run(lib.dl_rows_u, ("keys", "challenge", "w0", "w1"), u, norms)
    return {"u": u, "norm_u": norms[:, 0], "norm_r0": norms[:, 1]}


def _hints(a: LiveBatch, ct0: Any = ffi.NULL) -> dict[str, Array]:
    hints, norms = a.empty(a.scheme.k, N // 8, dtype=np.uint8), a.empty(2)
    a.run(lib.dl_rows_hints, ("keys", "challenge", "w1"), a["u"], ct0, hints, norms)
    return {"_hints": hints, "norm_ct0": norms[:, 0], "hint_weight": norms[:, 1]}


def _ct0(a: LiveBatch) -> dict[str, Array]:
    return _hints(a, ct0 := a.empty(a.scheme.k, N)) | {"ct0": ct0}


def _w1(a: LiveBatch) -> Array:
    bits = a.scheme.w1_bits
    packed = a["w1_encoded"].reshape(len(a), a.scheme.k, 32 * bits)
    return kernels.unpack(packed, bits, backend=a._config.backend)


def _hat(a: LiveBatch, name: str) -> Array:
    return centred(kernels.ntt(a[name], backend=a._config.backend))


def _r0(a: LiveBatch) -> Array:
    return kernels.decompose(a.scheme, a["w"] - a["cs2"], backend=a._config.backend)[1]


def _failed_polynomial(a: LiveBatch) -> Array:
    return np.where(np.isin(a["outcome"], ("z", "r0")), a["_failed"], -1).astype(np.int32)


_SINGLE: dict[str, Callable[[LiveBatch], Array]] = {
    "outcome": lambda a: _NAMED[a["_outcome"]],
    "failed_polynomial": _failed_polynomial,
    "kappa": lambda a: a["nonces"][:, 0],
    "y_hat": lambda a: _hat(a, "y"),
    "w_hat": lambda a: _hat(a, "w"),
    "w": lambda a: centred(2 * a.scheme.gamma2 * a["w1"] + a["w0"]),
    "w1": _w1,
    "c_tilde": lambda a: a["_c_tilde"][:, : a.scheme.c_tilde_bytes].copy(),
    "c_hat": lambda a: _hat(a, "c"),
    "cs1": lambda a: a["z"] - a["y"],
    "cs2": lambda a: a["w0"] - a["u"],
    "r0": _r0,
    "h": lambda a: np.unpackbits(a["_hints"], axis=-1, bitorder="little").astype(np.int32),
}


def _alone(name: str) -> Callable[[LiveBatch], dict[str, Array]]:
    return lambda a: {name: _SINGLE[name](a)}


# Each gives its field, and any others that come with it for free.
_RECIPES: dict[str, Callable[[LiveBatch], dict[str, Array]]] = {
    **{name: _alone(name) for name in _SINGLE},
    "c": _c,
    "ct0": _ct0,
    **dict.fromkeys(("z", "norm_z"), _z),
    **dict.fromkeys(("u", "norm_u", "norm_r0"), _u),
    **dict.fromkeys(("_hints", "norm_ct0", "hint_weight"), _hints),
}
_GIVEN = ("signature", "attempt", "nonces", "y", "w0", "w1_encoded")
FIELDS = (*_GIVEN, *(name for name in _RECIPES if not name.startswith("_")))


def field(name: str) -> str:
    """The field that `name` spells, or a ValueError with the choices."""
    return choose(name, FIELDS, "field")
