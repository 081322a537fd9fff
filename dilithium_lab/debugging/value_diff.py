"""One value of a trace against the same value in a dump."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab.core.limits import Q
from dilithium_lab.debugging import conventions, dump_values
from dilithium_lab.formats import byte_order


@dataclass(frozen=True)
class ValueDiff:
    """`index` is that of the first coefficient or byte that differs, and `ours` and `theirs` are
    what stands there. `convention` is set if the whole is the same value in another form."""

    name: str
    equal: bool
    compared: int = 1
    differing: int = 0
    index: tuple[int, ...] = ()
    ours: int | str | None = None
    theirs: int | str | None = None
    convention: str | None = None
    note: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return dataclasses.asdict(self) | {"index": list(self.index)}

    def __str__(self) -> str:
        text = self.name + "".join(f"[{place}]" for place in self.index)
        if self.equal:
            text += " is equal"
        elif self.ours is not None:
            text += f" is {self.theirs}, and should be {self.ours}"
        if self.differing and self.compared > 1:
            text += f" ({self.differing} of {self.compared} differ)"
        remarks = [self.convention and f"the same value with {self.convention}", self.note]
        return ": ".join(filter(None, [text, "; ".join(filter(None, remarks))]))


def _of_bytes(name: str, ours: bytes, theirs: bytes, abridged: bool) -> ValueDiff:
    """Bytes that stop short without saying so differ: round 3's tr is the start of ML-DSA's."""
    if ours == theirs:
        return ValueDiff(name, True, len(ours))
    if abridged and 0 < len(theirs) < len(ours):
        note = f"only the first {len(theirs)} of {len(ours)} are given"
        return dataclasses.replace(_of_bytes(name, ours[: len(theirs)], theirs, False), note=note)
    places = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    shared = min(len(ours), len(theirs))
    length = None if len(ours) == len(theirs) else f"it has {len(theirs)} bytes, not {len(ours)}"
    if not places:
        return ValueDiff(name, False, shared, note=f"{length}, and starts right")
    first = (places[0],), f"0x{ours[places[0]]:02x}", f"0x{theirs[places[0]]:02x}"
    convention = str(order) if (order := byte_order.recognise(ours, theirs)) else None
    return ValueDiff(name, False, shared, len(places), *first, convention, length)


def _of_polynomials(
    name: str, part: tuple[int, ...], ours: dump_values.Numbers, theirs: dump_values.Numbers
) -> ValueDiff:
    count = len(theirs)
    if not 0 < count <= ours.size:
        note = f"it has {count} coefficients, not {ours.size}"
        return ValueDiff(name, False, 0, index=part, note=note)
    notes = [f"only the first {count} of {ours.size} are given"] if count < ours.size else []
    expected = ours.ravel()[:count]
    reading = min(conventions.readings(theirs), key=lambda r: np.count_nonzero((r - expected) % Q))
    if not len(places := np.flatnonzero((reading - expected) % Q)):
        if not (np.array_equal(reading, expected) or np.array_equal(reading, expected % Q)):
            notes.append("equal modulo q, but not fully reduced")
        return ValueDiff(name, True, count, index=part, note="; ".join(notes) or None)
    at = places[0]
    index = (*part, *map(int, np.unravel_index(at, ours.shape)))
    right = expected[at] if reading.min() < 0 else expected[at] % Q  # in their form
    first = index, int(right), int(reading[at])
    convention = conventions.recognise(ours, theirs)
    return ValueDiff(name, False, count, len(places), *first, convention, "; ".join(notes) or None)


def _of_outcomes(name: str, ours: str, content: Any) -> ValueDiff:
    """Which failure is named depends on the order of the checks, so only acceptance counts."""
    theirs = " ".join(content.words) if isinstance(content, dump_values.Words) else str(content)
    if theirs.lower().startswith("accept") == (ours == "accept"):
        return ValueDiff(name, True)
    return ValueDiff(name, False, 1, 1, (), ours, theirs[:40])


def diff_value(name: str, part: tuple[int, ...], ours: Any, content: Any) -> ValueDiff:
    """`ours[part]` against an entry's content. Raises ValueError if that is of another type."""
    if isinstance(ours, bytes):
        return _of_bytes(
            name, ours, dump_values.as_byte_string(content), dump_values.is_abridged(content)
        )
    if isinstance(ours, str):
        return _of_outcomes(name, ours, content)
    theirs = dump_values.as_numbers(content)
    if isinstance(ours, np.ndarray):
        return _of_polynomials(name, part, ours[part].astype(np.int64), theirs)
    if len(theirs) != 1:
        raise ValueError(f"expected one number, got {len(theirs)}")
    if theirs[0] == ours:
        return ValueDiff(name, True)
    return ValueDiff(name, False, 1, 1, (), ours, int(theirs[0]))
