"""`dl.Batch`: attempts as arrays, under the names that traces use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, KeysView
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab._names import choose
from dilithium_lab.core.binding.arrays import Array as Array
from dilithium_lab.core.binding.arrays import call
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices import rules
from dilithium_lab.core.loop.record import Record
from dilithium_lab.core.sets.parameters import Parameters

OUTCOMES = (*rules.OUTCOMES, "other")  # the last: a variant refused what the standard accepts
ALWAYS = ("signature", "attempt", "outcome")
_NAMED = np.array(OUTCOMES)


class Batch:
    """Some attempts. `batch[name]` is an array whose first axis is the attempt, as is `len(batch)`.

    `signature` is the index of the signature, `attempt` the attempt's number within it, from 0, and
    `outcome` is "accept" or the first check that failed: "z", "r0", "ct0" or "hint". Where a
    variant's own `accept` refuses what the standard would pass, it is "other".

    Polynomials are int32 and centred: y, y_hat, z and cs1 have the shape (attempts, l, 256); e, w,
    w_hat, w1, w0, cs2, u, r0, ct0 and h have (attempts, k, 256); c and c_hat have (attempts, 256).
    norm_z, norm_u, norm_r0, norm_ct0, hint_weight and kappa are one number each, as is
    failed_polynomial, which is -1 unless z or r0 failed. nonces has one for each polynomial of y.
    c_tilde and w1_encoded are rows of bytes. coins is a uniform float in [0, 1) for each attempt,
    which follows from the seed. Every value is whole, even past a check that failed.

    w = A y + e, where e is zero unless a variant's mask gives it. u = w0 - e - cs2 is what the
    signer checks in place of r0 = LowBits(w - e - cs2). h is 1 where the verifier's high bits,
    those of w - e - cs2 + ct0, are not w1. That is FIPS 204's MakeHint(-ct0, w - cs2 + ct0) if the
    r0 check passes. If not, MakeHint would lead to the high bits of w - cs2, while h aims at w1.

    In a variant's functions any of them can be read, and is computed when it first is.
    """

    def __init__(self, scheme: Parameters, values: Any) -> None:
        self.scheme = scheme
        self._values = values  # arrays by name: a dict, or a LiveBatch

    def __len__(self) -> int:
        return len(self._values["signature"])

    def keys(self) -> KeysView[str]:
        """The names of the fields."""
        return dict.fromkeys(self._values).keys()

    def __contains__(self, name: object) -> bool:
        return name in self.keys()

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> Array:
        if name not in self._values and (name := field(name)) not in self._values:
            raise KeyError(f"this batch has {', '.join(self)}; ask for {name!r} in fields=")
        return np.asarray(self._values[name])

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} attempts of {self.scheme.name}>"


class LiveBatch(Batch):
    """The rows `at` of a record, which still has its keys, so that any field can be computed.

    It is read-only. Names that begin with "_" are the fields of dl_facts. A user's function gets
    `view()`, which has none of the unchecked ways into C.
    """

    def __init__(self, record: Record, at: Array) -> None:
        super().__init__(record.request.config.scheme, {})
        self.record, self.at = record, at

    def __len__(self) -> int:
        return len(self.at)

    def view(self) -> Batch:
        return Batch(self.scheme, self)

    def keys(self) -> KeysView[str]:
        return _RECIPES.keys()

    def __getitem__(self, name: str) -> Array:
        if name not in self._values:
            self._values[name] = self.computed(name)
            self._values[name].flags.writeable = False
        return np.asarray(self._values[name])

    def computed(self, name: str) -> Array:
        """The field as a new array."""
        if name.startswith("_"):
            return np.asarray(self.record.facts[name[1:]][self.at])
        return _RECIPES[name](self)

    def only(self, rows: NDArray[np.bool_]) -> LiveBatch:
        """Those of the attempts."""
        return LiveBatch(self.record, self.at[rows])

    def accepted(self) -> LiveBatch:
        return self.only(self["_outcome"] == 0)

    def run(self, function: Any, *arguments: Any) -> Array:
        """One of csrc/host/values.h's functions. Returns its last argument."""
        call(function, self.record.c, self.at, len(self), *arguments)
        return np.asarray(arguments[-1])


def _polynomials(name: str, a: LiveBatch) -> Array:
    value = getattr(lib, f"DL_VALUE_{name.upper()}")
    rank = lib.dl_value_rank(a.record.c.config, value)
    shape = (N,) if name in ("c", "c_hat") else (rank, N)
    return a.run(lib.dl_record_value, value, np.empty((len(a), *shape), np.int32))


def _norm(name: str, a: LiveBatch) -> Array:
    if "_norms" not in a._values:
        call(lib.dl_record_norms, a.record.c, a.at, len(a))
    return a["_norms"][name.removeprefix("norm_")].copy()


def _coins(a: LiveBatch) -> Array:
    drawn = a.run(lib.dl_record_coins, np.empty(8 * len(a), np.uint8))
    return np.asarray((drawn.view("<u8") >> np.uint64(11)) / 2**53)


def _failed_polynomial(a: LiveBatch) -> Array:
    names_one = (a["_outcome"] == lib.DL_REJECT_Z) | (a["_outcome"] == lib.DL_REJECT_R0)
    return np.where(names_one, a["_failed_polynomial"], np.int32(-1))


_NORMS = ("norm_z", "norm_u", "norm_r0", "norm_ct0", "hint_weight")
_POLYNOMIALS = [n.removeprefix("DL_VALUE_").lower() for n in ffi.typeof("dl_value").relements]
_RECIPES: dict[str, Callable[[LiveBatch], Array]] = {
    "signature": lambda a: a.record.request.numbers[a["_place"]],
    "attempt": lambda a: a["_attempt"].astype(np.int64),
    "outcome": lambda a: _NAMED[a["_outcome"]],
    "failed_polynomial": _failed_polynomial,
    "coins": _coins,
    "nonces": lambda a: a["_nonces"][:, : a.scheme.l].copy(),
    "kappa": lambda a: a["_nonces"][:, 0].copy(),
    "w1_encoded": lambda a: a.record.w1[a.at],
    "c_tilde": lambda a: a["_c_tilde"][:, : a.scheme.c_tilde_bytes].copy(),
    **{name: partial(_polynomials, name) for name in sorted(_POLYNOMIALS)},
    **{name: partial(_norm, name) for name in _NORMS},
}
FIELDS = tuple(_RECIPES)


def field(name: str) -> str:
    """The field that `name` spells, or a ValueError with the choices."""
    return choose(name, FIELDS, "field")
