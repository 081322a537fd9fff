"""What a dump holds: labelled values, and numbers that cannot be compared."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dilithium_lab._names import normalise

MOST_ENTRIES = 20_000
_MOST_LABELS, _MOST_RANGES = 200, 1000  # beyond these, lines are only counted
_SECTIONS = {
    **dict.fromkeys(("keygen", "keygeneration"), "keygen"),
    **dict.fromkeys(
        ("setup", "sign", "signing", "siggen", "signaturegeneration", "output"), "signing"
    ),
    **dict.fromkeys(("verify", "verification", "sigver", "signatureverification"), "verification"),
}
_ATTEMPT = re.compile(r"attempt(\d{1,6})")
Lines = tuple[int, int]  # the first and the last


class Entry(NamedTuple):
    """A value under its label. `section` is None if the dump does not say."""

    section: str | None
    label: str
    content: Any
    lines: Lines | None = None


def section_named(name: str) -> str | None:
    """The section that a heading or a key stands for, if any."""
    plain = normalise(name)
    if numbered := _ATTEMPT.fullmatch(plain):
        return f"attempt{int(numbered[1])}"
    return _SECTIONS.get(plain)


def split_label(section: str | None, label: str) -> tuple[str | None, str]:
    """A label may begin with its section, as in "attempt0.y"."""
    head, dot, rest = label.partition(".")
    return (named, rest) if dot and (named := section_named(head)) else (section, label)


@dataclass
class NotCompared:
    """Numbers that were left out for one reason. `count` is of lines, or of a mapping's values."""

    label: str
    reason: str
    count: int = 0
    lines: list[Lines] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return dataclasses.asdict(self) | {"lines": [list(pair) for pair in self.lines]}

    def __str__(self) -> str:
        ranges = [str(a) if a == b else f"{a}-{b}" for a, b in self.lines[:20]]
        more = f", ... ({self.count:,} in all)" if len(self.lines) > 20 else ""
        where = f"line{'s' * (self.count > 1)} {', '.join(ranges)}{more}" if ranges else ""
        return f"{', '.join(filter(None, [self.label, where]))}: {self.reason}"


class Dump:
    """Entries in the dump's own order, and what was left out while it was read or matched."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.left_out: dict[tuple[str, str], NotCompared] = {}

    def add(self, entry: Entry) -> None:
        """Keep an entry, up to the limit."""
        if len(self.entries) == MOST_ENTRIES:
            raise ValueError(f"the dump has more than the limit of {MOST_ENTRIES:,} values")
        self.entries.append(entry)

    def leave_out(self, label: str, reason: str, lines: Lines | None) -> None:
        """Record numbers that will not be compared."""
        label = label[:60].partition("[")[0]
        if (label, reason) not in self.left_out and len(self.left_out) >= _MOST_LABELS:
            label = ""
        if (record := self.left_out.get((label, reason))) is None:
            record = self.left_out[label, reason] = NotCompared(label, reason)
        record.count += lines[1] - lines[0] + 1 if lines else 1
        if lines and record.lines and 0 <= lines[0] - record.lines[-1][1] <= 1:
            record.lines[-1] = record.lines[-1][0], lines[1]
        elif lines and len(record.lines) < _MOST_RANGES:
            record.lines.append(lines)
