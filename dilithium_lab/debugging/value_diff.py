"""One value of a trace against the same value in a dump."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab.core.binding.limits import Q
from dilithium_lab.core.choices.rules import OUTCOMES
from dilithium_lab.debugging import conventions, dump_values, labels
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


def _of_bytes(name: str, ours: bytes, theirs: bytes, tail: bytes | None = None) -> ValueDiff:
    """Bytes that stop short without saying so differ: round 3's tr is the start of ML-DSA's."""
    if tail is not None and 0 < (count := len(theirs + tail)) <= len(ours):
        found = _of_bytes(name, ours, theirs + ours[len(theirs) : len(ours) - len(tail)] + tail)
        note = f"only {'' if tail else 'the first '}{count} of {len(ours)} are given"
        return dataclasses.replace(found, compared=count, note=note)
    if ours == (theirs := theirs + (tail or b"")):
        return ValueDiff(name, True, len(ours))
    places = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    shared = min(len(ours), len(theirs))
    length = None if len(ours) == len(theirs) else f"it has {len(theirs)} bytes, not {len(ours)}"
    if not places:
        return ValueDiff(name, False, shared, note=f"{length}{', and starts right' * (shared > 0)}")
    first = (places[0],), f"0x{ours[places[0]]:02x}", f"0x{theirs[places[0]]:02x}"
    convention = str(order) if (order := byte_order.recognise(ours, theirs)) else None
    return ValueDiff(name, False, shared, len(places), *first, convention, length)


def _of_polynomials(
    name: str, part: tuple[int, ...], whole: Any, content: Any, explain: bool
) -> ValueDiff:
    ours, abridged = np.asarray(whole[part], np.int64), dump_values.is_abridged(content)
    theirs, layout = conventions.coefficients(content, ours)
    if not (count := len(theirs)):
        raise ValueError("it has no numbers")
    if count > ours.size:
        note = f"it has {count} coefficients, not {ours.size}"
        return ValueDiff(name, False, 0, index=part, note=note)
    places = dump_values.places_of(content, ours.shape) if abridged else np.arange(count)
    leading, notes = bool(places[-1] == count - 1), [layout] if layout else []
    if count < ours.size:
        notes.append(f"only {'the first ' * leading}{count} of {ours.size} are given")
    expected = ours.ravel()[places]
    # Two's complement in fewer bits than the value needs would match by chance.
    wide_enough = int(theirs.max()) >= int(np.abs(whole).max())
    readings = conventions.readings(theirs) if wide_enough else [theirs]
    reading = min(readings, key=lambda r: np.count_nonzero((r - expected) % Q))
    if not len(wrong := np.flatnonzero((reading - expected) % Q)):
        if not (np.array_equal(reading, expected) or np.array_equal(reading, expected % Q)):
            notes.append("equal modulo q, but not fully reduced")
        return ValueDiff(name, True, count, index=part, note="; ".join(notes) or None)
    at = wrong[0]
    index = (*part, *map(int, np.unravel_index(places[at], ours.shape)))
    right = expected[at] if reading.min() < 0 else expected[at] % Q  # in their form
    first = index, int(right), int(reading[at])
    convention = conventions.recognise(ours, theirs) if leading and explain else None
    return ValueDiff(name, False, count, len(wrong), *first, convention, "; ".join(notes) or None)


def _of_outcomes(name: str, ours: str, content: Any) -> ValueDiff:
    """Which failure is named depends on the order of the checks, so only acceptance counts."""
    theirs = str(content).strip(" \n\"',")
    if not re.fullmatch(rf"(?i)({'|'.join(OUTCOMES)}|reject)(\D|{'|'.join(OUTCOMES)})*", theirs):
        raise ValueError(f"expected one of {', '.join(OUTCOMES)} or reject")
    if theirs.lower().startswith("accept") == (ours == "accept"):
        return ValueDiff(name, True)
    return ValueDiff(name, False, 1, 1, (), ours, theirs[:40])


def diff_value(
    name: str, part: tuple[int, ...], ours: Any, content: Any, *, explain: bool = True
) -> ValueDiff:
    """`ours[part]` against an entry's content. Raises ValueError if that is of another type."""
    if isinstance(ours, bytes):
        if name.partition(".")[2] in labels.TEXTS and not dump_values.is_abridged(content):
            return _of_bytes(name, ours, dump_values.as_byte_string(content, may_be_text=True))
        return _of_bytes(name, ours, *dump_values.byte_pieces(content))
    if isinstance(ours, str):
        return _of_outcomes(name, ours, content)
    if isinstance(ours, np.ndarray):
        return _of_polynomials(name, part, ours, content, explain)
    theirs = dump_values.as_numbers(dump_values.as_integers(content))
    if len(theirs) != 1:
        raise ValueError(f"expected one number, got {len(theirs)}")
    if theirs[0] == ours:
        return ValueDiff(name, True)
    return ValueDiff(name, False, 1, 1, (), ours, int(theirs[0]))
