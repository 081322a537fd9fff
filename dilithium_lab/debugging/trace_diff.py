"""`dl.diff_trace`: where another implementation first parts from a trace."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab.core.limits import N, Q
from dilithium_lab.core.trace import Trace
from dilithium_lab.debugging import dumps
from dilithium_lab.debugging.dump_values import as_numbers
from dilithium_lab.debugging.labels import Labels
from dilithium_lab.debugging.value_diff import ValueDiff, diff_value
from dilithium_lab.formats import files
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure

_ABOUT_THE_FILE = ("format", "version", "scheme", "strategy", "backend", "form", "nonces")
_MOST_ENTRIES = 20_000
_RHO_PRIME = Labels(["rho_prime"])


@dataclass(frozen=True, repr=False)
class TraceDiff(Result):
    """Each value of the dump in the order of the algorithms, and the labels that name none."""

    comparisons: tuple[ValueDiff, ...]
    ignored: tuple[str, ...]

    @property
    def differences(self) -> list[ValueDiff]:
        """The values that differ, if only by a convention."""
        return [comparison for comparison in self.comparisons if not comparison.equal]

    @property
    def equal(self) -> bool:
        """Whether all that was compared is equal."""
        return not self.differences

    @property
    def first(self) -> ValueDiff | None:
        """The first value that differs."""
        return next(iter(self.differences), None)

    @property
    def first_unexplained(self) -> ValueDiff | None:
        """The first difference that is no mere convention: where to look for the fault."""
        return next((found for found in self.differences if not found.convention), None)

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for JSON."""
        return {
            "equal": self.equal,
            "first": self.first and self.first.to_dict(),
            "first_unexplained": self.first_unexplained and self.first_unexplained.to_dict(),
            "comparisons": [comparison.to_dict() for comparison in self.comparisons],
            "ignored": list(self.ignored),
        }

    def to_frame(self) -> DataFrame:
        """A row for each value that was compared."""
        return frame(map(vars, self.comparisons))

    def _draw(self, main: Axes | None) -> Figure:
        shown = self.differences[:40] or self.comparisons[:40]
        shares = {c.name: 100 * c.differing / c.compared if c.compared else 100 for c in shown}
        return style.bar_chart(
            shares, "coefficients or bytes that differ (%)", self._caption(), main
        )

    def _caption(self) -> str:
        count = len(self.comparisons)
        return f"Values compared: {count}. Equal: {count - len(self.differences)}."

    def __repr__(self) -> str:
        return "\n".join([self._caption(), *self._remarks()])

    def _remarks(self) -> list[str]:
        fault, lines = self.first_unexplained, []
        if self.first:
            lines.append(f"First difference: {self.first}")
        if fault and fault is not self.first:
            lines.append(f"First that no convention explains: {fault}")
        elif self.first and not fault:
            lines.append("Every difference is one of convention.")
        remarks = (c for c in self.comparisons if c.convention or (c.equal and c.note))
        distinct = {(c.name.partition(".")[2], c.convention, c.note): c for c in [*remarks][::-1]}
        lines += [f"Also: {c}" for c in [*distinct.values()][::-1] if c is not self.first]
        if self.ignored:
            lines.append(f"Not compared: {', '.join(self.ignored[:20])}")
        return lines


class _Place(NamedTuple):
    section: str
    name: str
    part: tuple[int, ...]

    @property
    def full_name(self) -> str:
        return f"{self.section}.{self.name}"


def _agreement(found: ValueDiff) -> tuple[bool, bool, float]:
    """Below a half, agreement is taken for chance."""
    share = 1 - found.differing / found.compared if found.compared else -1
    return found.equal, bool(found.convention), share if abs(share) > 0.5 else 0


class _Matcher:
    """Finds each entry's place in a trace. Of several, it is the one that it agrees with best.

    In a dump without sections, a label that comes again begins the next attempt.
    """

    def __init__(self, trace: Trace) -> None:
        self._values, self._attempts = trace.values(), len(trace)
        self.order = {name: place for place, name in enumerate(self._values)}
        self._labels = Labels(name.partition(".")[2] for name in self._values)
        self._taken: set[_Place] = set()
        self._attempt = 0

    def _sections(self, given: str | None, name: str, part: tuple[int, ...]) -> list[str]:
        again = _Place(f"attempt{self._attempt}", name, part) in self._taken
        attempts = [f"attempt{self._attempt + again}"]
        if self._attempt == 0 and not again:  # many dumps show only the accepted attempt
            attempts.append(f"attempt{self._attempts - 1}")
        signing = ["setup", *attempts, "output"]
        if given is None:
            return ["keygen", *signing, "verification"]
        if given == "signing":
            return [*signing, "keygen"]
        return [given, "output", "setup", "keygen"]

    def _shape(self, place: _Place) -> tuple[int, ...] | None:
        """That of our value, as if every attempt existed; None if there is no such value."""
        name = f"attempt0.{place.name}" if place.section.startswith("attempt") else place.full_name
        return np.shape(self._values[name]) if name in self._values else None

    def _places(self, entry: dumps.Entry) -> Iterator[_Place]:
        for name, part in self._labels.meanings(entry.label):
            for section in self._sections(entry.section, name, part):
                shape = self._shape(place := _Place(section, name, part))
                if shape is None or (part and len(part) >= len(shape)):
                    continue
                if all(index < length for index, length in zip(part, shape, strict=False)):
                    yield place

    def _compare(self, place: _Place, content: Any) -> ValueDiff:
        if place.full_name not in self._values:
            note = f"the signature is done after attempt {self._attempts - 1}, counted from 0"
            return ValueDiff(place.full_name, False, 1, 1, note=note)
        return diff_value(place.full_name, place.part, self._values[place.full_name], content)

    def _needs_the_seed(self, entry: dumps.Entry) -> bool:
        """Key generation's rho' has the name that older code gives to the mask seed."""
        may_be_it = entry.section in (None, "keygen") and any(_RHO_PRIME.meanings(entry.label))
        return may_be_it and "keygen.rho_prime" not in self._values

    def match(self, entry: dumps.Entry) -> ValueDiff | None:
        """None for a label that names nothing."""
        places = sorted(dict.fromkeys(self._places(entry)), key=self._taken.__contains__)
        results, errors = {}, []
        for place in places:
            try:
                results[place] = self._compare(place, entry.content)
            except ValueError as error:
                errors.append(error)
                continue
            if results[place].equal:
                break
        if not results:
            with files.blaming(".".join(filter(None, [entry.section, entry.label]))):
                if errors:
                    raise errors[0]
            return None
        place = max(results, key=lambda p: _agreement(results[p]))
        if not results[place].equal and self._needs_the_seed(entry):
            return None
        self._taken.add(place)
        if place.section == f"attempt{self._attempt + 1}" and entry.section in (None, "signing"):
            self._attempt += 1
        return self._explained(results[place], place, entry.content)

    def _explained(self, found: ValueDiff, place: _Place, content: Any) -> ValueDiff:
        """Adds where else the first wrong polynomial stands, as it does after a wrong nonce."""
        ours = self._values.get(found.name)
        if (
            found.equal
            or found.convention
            or not isinstance(ours, np.ndarray)
            or not found.differing
        ):
            return found
        if place.name == "r0":
            u = self._compare(place._replace(name="u"), content)
            if u.equal:
                return dataclasses.replace(found, convention="w0 - c s2 in place of the low bits")
        within = np.ravel_multi_index(found.index[len(place.part) :], np.shape(ours[place.part]))
        theirs = as_numbers(content)[within // N * N :][:N]
        for name, other in self._values.items():
            if len(theirs) == N and theirs.any() and isinstance(other, np.ndarray):
                for index in np.argwhere(~((other - theirs) % Q).any(axis=-1)):
                    twin = name + "".join(f"[{i}]" for i in index)
                    note = "; ".join(filter(None, [f"that polynomial is our {twin}", found.note]))
                    return dataclasses.replace(found, note=note)
        return found


def diff_entries(trace: Trace, entries: list[dumps.Entry]) -> TraceDiff:
    """As `diff_trace`, for a dump that has been read."""
    if len(entries) > _MOST_ENTRIES:
        raise ValueError(f"the dump has {len(entries):,} values; the limit is {_MOST_ENTRIES:,}")
    matcher, comparisons, ignored = _Matcher(trace), [], []
    for entry in entries:
        if found := matcher.match(entry):
            comparisons.append(found)
        elif entry.label not in _ABOUT_THE_FILE:
            ignored.append(entry.label[:40])
    if not comparisons:
        seen = f" It has: {', '.join(ignored[:10])}." if ignored else ""
        raise ValueError(
            "the dump has no value that a trace has; name them as in rho = 0a1b..., "
            f"s1[0] = 1, -2, ... or attempt0.y.hex.{seen}"
        )
    past_the_loop = matcher.order["output.signature"] - 0.5
    comparisons.sort(key=lambda c: (matcher.order.get(c.name, past_the_loop), c.index))
    return TraceDiff(tuple(comparisons), tuple(dict.fromkeys(ignored)))


def diff_trace(trace: Trace, dump: dumps.Source) -> TraceDiff:
    """Compare another implementation's values with a trace of the same key and message.

    `dump` is a mapping, or the path of a JSON file, a text log, a .npz file or a folder of .hex
    files. It may have any of the values, and any of their polynomials.

    >>> import dilithium_lab as dl
    >>> trace = dl.scheme("ML-DSA-44").keygen(bytes(32)).trace(b"hello")
    >>> diff_trace(trace, {"s1_hat": -trace.keygen["s1_hat"]}).first.convention
    'the opposite sign'
    """
    if not isinstance(trace, Trace):
        raise TypeError(f"trace must come from key.trace, not be a {type(trace).__name__}")
    return diff_entries(trace, dumps.read_dump(dump))
