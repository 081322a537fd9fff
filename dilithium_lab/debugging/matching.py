"""Finding each entry's place among the values that it is compared with."""

import dataclasses
from collections.abc import Iterator
from math import prod
from operator import lt
from typing import NamedTuple

import numpy as np

from dilithium_lab.debugging import labels, remarks
from dilithium_lab.debugging.entries import UNKNOWN, Entry
from dilithium_lab.debugging.reference import Reference
from dilithium_lab.debugging.value_diff import ValueDiff, diff_value

_NO_SUCH_VALUE = "these inputs give no such value, or none with this index"
_MOST_EXPLAINED = 200  # faults; those after them only follow, and explaining is the slow part


class _Place(NamedTuple):
    section: str
    name: str
    part: tuple[int, ...]

    @property
    def full_name(self) -> str:
        return f"{self.section}.{self.name}"


def _agreement(found: ValueDiff) -> tuple[bool, float]:
    """Below a half, agreement is taken for chance."""
    share = 1 - found.differing / found.compared if found.compared else -1
    return bool(found.convention), share if abs(share) > 0.5 else 0


class Matcher:
    """Finds each entry's place in a trace. Of several, it is the one that it agrees with best.

    In a dump without sections, a label that comes again begins the next attempt.
    """

    def __init__(self, reference: Reference) -> None:
        self._reference, self._values = reference, reference.values
        self._attempts = len(reference.attempts)
        self._taken: set[_Place] = set()
        self._attempt = self._faults = 0

    def _sections(self, given: str | None, name: str, part: tuple[int, ...]) -> list[str]:
        again = _Place(f"attempt{self._attempt}", name, part) in self._taken
        attempts = [f"attempt{self._attempt + again}"]
        if self._attempt == 0 and not again:  # many dumps show only the accepted attempt
            attempts.append(f"attempt{self._attempts - 1}")
        if not self._attempts:  # a verifier's values, whatever the dump calls their section
            return ["verification", "setup", "output", "keygen", "scheme"]
        signing = ["setup", *attempts, "output"]
        if given is None:
            return ["keygen", *signing, "verification", "scheme"]
        if given == "signing":
            return [*signing, "keygen", "scheme"]
        return [given, "output", "setup", "keygen", "scheme"]

    def _places(self, entry: Entry) -> Iterator[_Place]:
        """Those that exist, or would if there were more attempts."""
        for name, part in labels.meanings(entry.label):
            for section in self._sections(entry.section, name, part):
                like = f"{'attempt0' if section.startswith('attempt') else section}.{name}"
                shape = np.shape(self._values.get(like, 0))
                if like in self._values and len(part) <= len(shape) and all(map(lt, part, shape)):
                    yield _Place(section, name, part)

    def _compare(self, place: _Place, entry: Entry) -> ValueDiff:
        if (name := place.full_name) not in self._values:
            note = f"the signature is done after attempt {self._attempts - 1}, counted from 0"
            return ValueDiff(name, False, 1, 1, note=note)
        ours, content = self._values[name], self._reference.as_signed(place.name, entry.content)
        found = diff_value(name, place.part, ours, content, explain=self._faults < _MOST_EXPLAINED)
        shape = (len(ours),) if isinstance(ours, bytes) else np.shape(ours)
        if found.equal and (wrong := {*entry.sizes} - {*shape, prod(shape), found.compared}):
            return ValueDiff(name, False, 0, note=f"its size is stated as {min(wrong)}")
        return found

    def _best(self, entry: Entry) -> tuple[_Place, ValueDiff]:
        results, errors = {}, []
        for place in sorted(dict.fromkeys(self._places(entry)), key=self._taken.__contains__):
            try:
                results[place] = self._compare(place, entry)
            except ValueError as error:
                errors.append(error)
                continue
            if results[place].equal:
                return place, results[place]
        if not results:
            nowhere = _NO_SUCH_VALUE if labels.meanings(entry.label) else UNKNOWN
            raise errors[0] if errors else ValueError(nowhere)
        # Key generation's rho', which needs the seed, has older code's name for the mask seed.
        lacks_it = entry.section in (None, "keygen") and "keygen.rho_prime" not in self._values
        if lacks_it and labels.stands_for(entry.label, "rho_prime"):
            raise ValueError(_NO_SUCH_VALUE)
        return max(results.items(), key=lambda pair: _agreement(pair[1]))

    def match(self, entry: Entry) -> ValueDiff:
        """Raises ValueError, with the reason, for an entry that cannot be compared."""
        place, found = self._best(entry)
        self._taken.add(place)
        if place.section == f"attempt{self._attempt + 1}" and entry.section in (None, "signing"):
            self._attempt += 1
        if found.equal or found.convention or self._faults >= _MOST_EXPLAINED:
            return found
        if place.name == "r0" and self._compare(place._replace(name="u"), entry).equal:
            return dataclasses.replace(found, convention="w0 - c s2 in place of the low bits")
        self._faults += 1
        notes = [*remarks.about(self._reference, found, place.part, entry.content), found.note]
        return dataclasses.replace(found, note="; ".join(filter(None, notes)) or None)
