"""A user's own experiment, as a job.

Tallies must add up exactly in any order, and floats do not. So each value is cut, without
rounding, into digits of base 2^22, and each place of the digits is summed as whole numbers.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dilithium_lab.core.operations.keys import Signer
from dilithium_lab.core.probes.tally import GROUPS, group_of
from dilithium_lab.results import statistics
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.simulation.tallies import Counts, Tally
from dilithium_lab.simulation.user_code import UserCode
from dilithium_lab.simulation.workload import Workload

Measure = Callable[[Signer, list[bytes]], Mapping[str, ArrayLike]]

MOST_ENTRIES = 4096  # of a vector
_BATCH = 1024  # messages in one call, which bounds the memory that their signatures take
_DIGIT_BITS = 22  # so that the digits of 10^12 signatures cannot wrap
_LARGEST = 1e100  # of a float, whose square must not overflow


def code_of(measure: Measure) -> UserCode:
    """The function as it is now, before a call can change what it reads."""
    if not callable(measure):
        raise TypeError(f"measure must be a function, not {type(measure).__name__}")
    return UserCode(getattr(measure, "__name__", type(measure).__name__), measure).fix()


def _checked(name: Any, values: ArrayLike, messages: int) -> NDArray[Any]:
    if not isinstance(name, str):
        raise TypeError(f"measure must name its quantities with text, got {name!r}")
    if not re.fullmatch(r"[^\0\r]+", name):
        raise ValueError(f"measure gives {name!r}, a name that a CSV file cannot hold; rename it")
    array = np.asarray(values)
    if array.shape[:1] != (messages,) or array.ndim > 2 or not 0 < array[0].size <= MOST_ENTRIES:
        raise ValueError(
            f"measure must give one value of {name!r} for each of the {messages} messages, "
            f"or one vector of up to {MOST_ENTRIES}; got shape {array.shape}"
        )
    limit = _LARGEST if array.dtype.kind == "f" else 2**53
    if array.dtype.kind not in "biuf" or not np.abs(array.astype(float)).max() < limit:
        raise ValueError(
            f"measure must give {name!r} as booleans, integers below 2^53 or floats below "
            f"{_LARGEST:g} in size, with no NaN"
        )
    return array


def _digits(values: NDArray[Any]) -> Iterator[tuple[int, Counts]]:
    """Each place at which some value has a digit, and those digits, with the values' signs."""
    rest = values.astype(float)
    while largest := float(np.abs(rest).max()):
        place = (math.frexp(largest)[1] - 1) // _DIGIT_BITS
        digits = np.trunc(np.ldexp(rest, -_DIGIT_BITS * place))
        rest -= np.ldexp(digits, _DIGIT_BITS * place)
        yield place, digits.astype(np.int64)


@dataclass(frozen=True)
class MeasureJob:
    """For each quantity and each group of signatures, "PLACE NAME" has the sums of its digits.

    "(SHAPE) NAME" has the number of its values of that shape, and how many of them were booleans.
    """

    workload: Workload
    measure: UserCode

    @property
    def identity(self) -> dict[str, Any]:
        return {"job": "measure", "measure": self.measure, **self.workload.identity}

    def tally(self, start: int, stop: int) -> Tally:
        tally: Tally = {}

        def add(entry: str, groups: Counts, rows: Counts) -> None:
            if entry not in tally:
                tally[entry] = np.zeros((GROUPS, rows.shape[1]), np.int64)
            np.add.at(tally[entry], groups, rows)

        for number, series in self.workload.by_key(start, stop):
            signer = self.workload.signer(number)
            for first in range(0, len(series), _BATCH):
                indices = series[first : first + _BATCH]
                groups = group_of(np.array(indices), self.workload.keys)
                for name, values in self._values(signer, indices).items():
                    seen = np.tile([1, int(values.dtype == bool)], (len(indices), 1))
                    add(f"{values.shape[1:]} {name}", groups, seen)
                    for place, digits in _digits(values.reshape(len(indices), -1)):
                        add(f"{place} {name}", groups, digits)
        return tally

    def _values(self, signer: Signer, indices: range) -> dict[str, NDArray[Any]]:
        found = self.measure.value(signer, [self.workload.message(index) for index in indices])
        if not isinstance(found, Mapping) or not found:
            raise TypeError("measure must return a dict: {name: one value for each message}")
        return {name: _checked(name, values, len(indices)) for name, values in found.items()}


def _totals(tally: Tally, name: str, width: int) -> NDArray[np.float64]:
    """The sums by group, from the lowest place up."""
    entries = (entry.partition(" ") for entry in tally if not entry.startswith("("))
    totals = np.zeros((GROUPS, width))
    for place in sorted(int(place) for place, _, of in entries if of == name):
        totals += np.ldexp(tally[f"{place} {name}"].astype(float), _DIGIT_BITS * place)
    return totals


def means(tally: Tally, signatures: int) -> dict[str, Estimate]:
    """The mean of each quantity over the signatures. Entry j of a vector is named NAME[j]."""
    shapes = (re.fullmatch(r"\((\d*),?\) (.*)", entry, re.DOTALL) for entry in tally)
    found: dict[str, Estimate] = {}
    for shape in sorted(filter(None, shapes), key=lambda shape: shape[2]):
        length, name = shape.groups()
        counts, booleans = tally[shape[0]].T
        if counts.sum() != signatures:  # The mean would depend on how the chunks were cut.
            raise ValueError(
                f"measure gave {name!r} in only some calls, or in several shapes; "
                "give it alike in every one"
            )
        is_share, used = np.array_equal(counts, booleans), counts > 0
        mean = statistics.proportion if is_share else statistics.ratio_of_sums
        for j, totals in enumerate(_totals(tally, name, int(length or 1)).T):
            if (entry := f"{name}[{j}]" if length else name) in found:
                raise ValueError(f"measure gives {entry!r} twice; rename one")
            found[entry] = mean(totals[used], counts[used])
    return found
