"""What a dump holds: labelled values, and whatever else has a number and so cannot be equal."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dilithium_lab.debugging import labels
from dilithium_lab.debugging.dump_values import UNDEFINED

MOST_ENTRIES = 20_000
UNKNOWN = "no value has this label"
_MOST_LABELS, _MOST_RANGES = 200, 1000  # beyond these, lines are only counted
_NUMBER = re.compile(r"(?i)\b(?:\d\w*|[0-9a-f]{8,}\b)")
_WORD = re.compile(rf"(?i)(?<!\w)(?:{UNDEFINED}(?!\w)|[^\W\d]*+\d\w*)")
Lines = tuple[int, int]  # the first and the last


class Entry(NamedTuple):
    """A value under its label. `section` is None if the dump does not say. `sizes` are those
    that the dump states beside it, as in `y[4][256]` of a declaration."""

    section: str | None
    label: str
    content: Any
    lines: Lines | None = None
    sizes: tuple[int, ...] = ()


@dataclass
class NotCompared:
    """What was left out for one reason. To pass over it, give its `label` as `ignore`. `count` is
    of lines, or of a mapping's values."""

    label: str
    reason: str
    count: int = 0
    lines: list[Lines] = field(default_factory=list)

    def __str__(self) -> str:
        ranges = [str(a) if a == b else f"{a}-{b}" for a, b in self.lines[:5]]
        more = f", ... ({self.count:,} in all)" if len(self.lines) > 5 else ""
        where = f", line{'s' * (self.count > 1)} {', '.join(ranges)}{more}" if ranges else ""
        return f"{self.label}{where}: {self.reason}"


@functools.lru_cache(maxsize=1024)
def shape_of(text: str) -> str:
    """The text with # for each number or list of them, which is how it is reported and ignored.

    >>> shape_of("core2  took 12.5 ms: 3, -4, 0x1f")
    'core2 took #.# ms: #'
    """
    visible = _NUMBER.sub("#", text[:200])
    if not visible.isprintable():
        visible = "".join(c if c.isprintable() else " " for c in visible)
    return " ".join(re.sub(r"#([ ,]+-?#){2,},?( ?-)?", "#", visible).split())


class Dump:
    """Entries in the dump's own order, and what was left out while it was read or matched."""

    def __init__(self, scheme: str, ignore: str | Iterable[str] = ()) -> None:
        patterns = [ignore] if isinstance(ignore, str) else list(ignore)
        if not all(isinstance(pattern, str) for pattern in patterns):
            raise TypeError("ignore must be labels, as text")
        literals = ([p.replace("\\*", "*") for p in re.split(r"(?<!\\)\*", q)] for q in patterns)
        either = "|".join(".*".join(map(re.escape, pieces)) for pieces in literals)
        self._ignored = re.compile(rf"(?s)(?:{either})(?!\w)") if either else None
        family = "[-_ ]?".join(re.findall(r"[A-Za-z]+|\d+", re.split(r"(?<=\d)\D", scheme)[0]))
        self.scheme = re.compile(rf"(?i){re.escape(scheme)}|{family}(?!\d)")
        self.entries: list[Entry] = []
        self.left_out: dict[tuple[str, str], NotCompared] = {}
        self.waived = 0

    def ignores(self, label: str) -> bool:
        """Whether the user passes over it, with or without its indices."""
        if self._ignored is None:
            return False
        return any(map(self._ignored.fullmatch, (label, label.partition("[")[0] or label)))

    def has_number(self, text: str) -> bool:
        """Whether it has a digit that is not in the name of the scheme or of a value, or an x."""
        words = _WORD.finditer(self.scheme.sub(" ", text))
        return any(w[0][0].isdigit() or not labels.stands_for(w[0], *labels.NAMES) for w in words)

    def add(self, entry: Entry) -> None:
        """Keep an entry, up to the limit."""
        if self.ignores(entry.label):
            self.waived += 1
        elif len(self.entries) == MOST_ENTRIES:
            raise ValueError(f"the dump has more than the limit of {MOST_ENTRIES:,} values")
        else:
            self.entries.append(entry)

    def leave_out(self, label: str, reason: str, lines: Lines | None, text: str = "") -> None:
        """Record what is not compared, unless the user ignores its label or how `text` starts."""
        if self._ignored and (self.ignores(label) or (text and self._ignored.match(text[:200]))):
            self.waived += 1
            return
        key = label[:50].replace("*", "\\*") + "*" * (len(label) > 50), reason
        if not (record := self.left_out.get(key)):
            key = key if len(self.left_out) < _MOST_LABELS else ("", "yet more")
            record = self.left_out.setdefault(key, NotCompared(*key))
        record.count += lines[1] - lines[0] + 1 if lines else 1
        if lines and record.lines and 0 <= lines[0] - record.lines[-1][1] <= 1:
            record.lines[-1] = record.lines[-1][0], lines[1]
        elif lines and len(record.lines) < _MOST_RANGES:
            record.lines.append(lines)
