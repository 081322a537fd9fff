"""A user's own experiment, as a job."""

import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import CodeType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dilithium_lab.core.keys import Signer
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import Strategy
from dilithium_lab.core.tally import GROUPS
from dilithium_lab.results import statistics
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.simulation.tallies import Counts, Tally
from dilithium_lab.simulation.workload import Workload

Measure = Callable[[Signer, list[bytes]], Mapping[str, ArrayLike]]

_BATCH = 1024  # messages in one call, which bounds the memory that their signatures take
_VALUE_BITS = 40  # so that no chunk's sum can wrap
_SCALARS = (int, float, str, bytes, type(None), range, Fraction, np.generic, Scheme, Strategy)
_DEPTH = 8  # of containers, which may hold themselves


def _plain(value: Any, depth: int = _DEPTH) -> Any:
    """Data in a form whose repr is whole, and the same in every process. Else Ellipsis."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, np.ndarray | bytearray):
        return _plain(np.asarray(value).tolist(), depth)
    if not depth or not isinstance(value, tuple | list | set | frozenset | dict):
        return ...
    items = [_plain(v, depth - 1) for v in (value.items() if isinstance(value, dict) else value)]
    return tuple(sorted(items, key=repr) if isinstance(value, set | frozenset) else items)


def _contents(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    yield code.co_code, code.co_names
    yield [_plain(scope[name]) for name in code.co_names if name in scope]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _contents(constant, scope)
        else:
            yield _plain(constant) if isinstance(constant, frozenset) else constant


def fingerprint(measure: Measure) -> str:
    """The function's name, and a digest of its code and of the plain data that it reads.

    Bytecode rather than source: a function from a notebook or a prompt may have no source.
    """
    if not inspect.isfunction(measure):
        raise TypeError(f"measure must be a plain function, not {type(measure).__name__}")
    bound = [
        *(cell.cell_contents for cell in measure.__closure__ or ()),
        *(measure.__defaults__ or ()),
        *(measure.__kwdefaults__ or {}).values(),
    ]
    contents = [*_contents(measure.__code__, measure.__globals__), *map(_plain, bound)]
    return f"{measure.__name__} {hashlib.sha256(repr(contents).encode()).hexdigest()[:16]}"


def _checked(name: Any, values: ArrayLike, messages: int) -> NDArray[Any]:
    if not isinstance(name, str):
        raise TypeError(f"measure must name its quantities with text, got {name!r}")
    array = np.asarray(values)
    if array.shape != (messages,):
        raise ValueError(
            f"measure must give one value of {name!r} for each of the {messages} messages, "
            f"got shape {array.shape}"
        )
    if array.dtype.kind not in "biu" or np.abs(array.astype(float)).max() >= 2**_VALUE_BITS:
        raise ValueError(
            f"measure must give {name!r} as booleans or integers below 2^{_VALUE_BITS}, which add "
            "up exactly; scale and round other numbers"
        )
    return array


@dataclass(frozen=True)
class MeasureJob:
    """For each quantity and each group of signatures: the sum of its values, their number, and
    how many of them were booleans."""

    workload: Workload
    measure: Measure
    fingerprint: str

    @property
    def identity(self) -> dict[str, Any]:
        return {"job": "measure", "measure": self.fingerprint, **self.workload.identity}

    def tally(self, start: int, stop: int) -> Tally:
        tally: Tally = {}
        keys = self.workload.keys
        for signer, series in self.workload.series(start, stop):
            for first in range(0, len(series), _BATCH):
                indices = series[first : first + _BATCH]
                groups = (np.array(indices) if keys == 1 else np.array(indices) % keys) % GROUPS
                for name, values in self._values(signer, indices).items():
                    sums = tally.setdefault(name, np.zeros((3, GROUPS), np.int64))
                    np.add.at(sums[0], groups, values.astype(np.int64))
                    np.add.at(sums[1], groups, 1)
                    np.add.at(sums[2], groups, int(values.dtype == bool))
        return tally

    def _values(self, signer: Signer, indices: range) -> dict[str, NDArray[Any]]:
        found = self.measure(signer, [self.workload.message(index) for index in indices])
        if not isinstance(found, Mapping) or not found:
            raise TypeError("measure must return a dict: {name: one value for each message}")
        return {name: _checked(name, values, len(indices)) for name, values in found.items()}


def _mean(sums: Counts) -> Estimate:
    totals, counts, booleans = sums[:, sums[1] > 0]
    is_share = np.array_equal(counts, booleans)
    return (statistics.proportion if is_share else statistics.ratio_of_sums)(totals, counts)


def means(tally: Tally, signatures: int) -> dict[str, Estimate]:
    """The mean of each quantity over the signatures."""
    for name, sums in tally.items():
        if sums[1].sum() != signatures:  # The mean would depend on how the chunks were cut.
            raise ValueError(f"measure gave {name!r} in only some calls; give it in every one")
    return {name: _mean(sums) for name, sums in sorted(tally.items())}
