"""Reading a text log. Each number ends up in a value, or is reported by `Dump.leave_out`."""

import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dilithium_lab.debugging import labels
from dilithium_lab.debugging.dump_values import words_in
from dilithium_lab.debugging.entries import UNKNOWN, Dump, Entry, shape_of
from dilithium_lab.debugging.log_syntax import WINDOW, cuts

_MOST_POLYNOMIALS = 12  # in a vector
_NOTATION = re.compile(r"\x1b\[[\d;]*m|\.(?:vec|coeffs)(?=\[)|\bu?int(?:8|16|32|64)_t\b")
_NIST_HINTS = re.compile(r"Provided: (\d+), expected: <=(\d+)")
_SIZES = re.compile(r"(_t \w+)(?:\[\w{1,20}\])+(?= ?= ?\{)|shape=\([\d, ]*\)|\(\d+ bytes\)")
_HEADING = re.compile(
    r"(?i)(?<![\w ])(?!(?<=[a-z]:) ) *+(attempt[ #=_]*\d+|[a-z]{3,12}(?:[ _-][a-z]{3,12})?)"
    r"\W*+(?:(?:ML-DSA|Dilithium)\S*+\W*+)?$"
)


@dataclass
class _Value:
    """What is being read. `after` has other text that is in it or follows it, with its lines."""

    section: str | None = None
    label: str = "#"
    first: int = 0
    last: int = 0
    is_known: bool = False
    is_optional: bool = False  # a word alone in its line is a label only if numbers follow
    text: io.StringIO = field(default_factory=io.StringIO)
    sizes: tuple[int, ...] = ()
    after: dict[str, list[int]] = field(default_factory=dict)

    @property
    def is_polynomial(self) -> bool:
        return any(name in labels.POLYNOMIALS for name, _ in labels.meanings(self.label))

    def gaps(self) -> Iterator[tuple[str, int]]:
        """Text where a number should be. It is one word over and over; or the value stops short,
        and the text is beside it or fits its layout."""
        text = self.text.getvalue().strip()
        opened, closed = (sum(map(text.count, kind)) for kind in ("[{", "]}"))
        is_short = self.is_polynomial and not text.endswith(("...", "…"))
        is_short &= opened > closed if opened else len(words_in(text[: 2**20])) % 256 > 0
        leads_on = opened > closed or text.endswith(",") or self.last > self.first
        leads_on = leads_on if text else not self.is_optional
        for other, (line, *again) in self.after.items():
            words = re.findall(r"[^\s,\[\]]+", other)
            is_sentence = 2 * len(set(words)) > max(len(words), 2)
            repeats = not is_sentence and (again or words[1:]) and not re.match("[-=*]{2}", other)
            fits = line == self.last or (leads_on and not (is_sentence and line < self.last))
            if (repeats and self.is_polynomial) or (fits and (is_short or not text)):
                yield other, line


class _Reader:
    def __init__(self, dump: Dump) -> None:
        self._dump, self._value, self._prefix, self._line = dump, _Value(), "", 0
        self._section: str | None = None
        self._above: str | None = None  # a word that is a label if numbers follow
        self.finished: list[Entry] = []

    def open(self, label: str = "#", *, is_optional: bool = False) -> None:
        """End the value that is being read, and start another."""
        value, text = self._value, self._value.text.getvalue()
        gaps = list(value.gaps()) if value.is_known and value.after else []
        for other, line in gaps:
            reason = f"it stands where a number of {value.label} should"
            self._dump.leave_out(shape_of(other), reason, (line, line), other)
        if value.is_known and (text or not (gaps or value.is_optional)):
            lines = value.first, value.last
            self.finished.append(Entry(value.section, value.label, text, lines, value.sizes))
        section, label = labels.split_label(self._section, label.strip())
        is_known = bool(labels.meanings(label)) and not self._dump.ignores(label)
        is_optional &= "[" not in label and value.label != label
        self._value = _Value(section, label, self._line, self._line, is_known, is_optional)
        self._above = None

    def _numbers(self, numerals: str, label: str) -> None:
        if not label and self._value.is_known and numerals:
            self._value.text.write(numerals + "\n")
            self._value.last = self._line
        elif re.search(r"\w", numerals):
            label = label or self._value.label
            reason = "numbers under no label" if label == "#" else UNKNOWN
            shape = label if self._dump.ignores(label) else shape_of(label)
            self._dump.leave_out(shape, reason, (self._line, self._line), label.split()[-1])

    def _text(self, text: str, *, ends_line: bool) -> None:
        """What lies between labels and their numbers: a heading, or no part of any value."""
        found = _HEADING.search(text) if len(text) < WINDOW else None
        section = labels.section_named(found[1]) if found else None
        if found and section and (ends_line or section.startswith("attempt")):
            self.open()
            self._section, text = section, f"{text[: found.start(1)]} {text[found.end(1) :]}"
            if number := re.sub(r"\D", "", section):
                self.finished.append(Entry(section, "attempt", number))
        words, is_beside = self._dump.note(text, self._line), self._value.last == self._line
        is_remark = is_beside and text.lstrip().startswith(("#", "//"))
        if words and (is_beside or ends_line) and self._value.is_known and not is_remark:
            self._value.after.setdefault(words[:WINDOW], [])[1:] = [self._line]
        if ends_line and not is_beside and re.fullmatch(r"\S*\w\S*|.*\w ?[=:]", words[:WINDOW]):
            self._above = words.strip("[] =:.")

    def read(self, line: str) -> None:
        self._line += 1
        sizes = " ".join(found[0] for found in _SIZES.finditer(line))
        line = _NOTATION.sub("", _SIZES.sub(r"\1", line) if sizes else line).strip()
        line, at = _NIST_HINTS.sub(r"hint_weight=\1 omega=\2", line), 0
        for where, numbers in cuts(line, self._prefix):
            before, label, numerals = line[at : where.start], line[where], line[numbers]
            at = numbers.stop or len(line)
            if before:
                self._text(before, ends_line=False)
            # One number, such as a count of cycles, may be printed amid a polynomial's lines.
            is_aside = label and (self._dump.ignores(label) or labels.start_of_label(label) != 0)
            if is_aside and self._value.is_polynomial and re.fullmatch(r"\w{1,12}[ ,]*", numerals):
                self._numbers(numerals, label)
                continue
            if label:
                self._prefix = line[: where.start][:WINDOW]
                self.open(label, is_optional=numbers.stop is None)
            elif self._above and re.search(r"\w", numerals):
                self.open(self._above)
            self._numbers(numerals, "")
        if line[at:]:
            self._text(line[at:], ends_line=True)
        value = self._value
        if sizes and value.is_known and value.last == self._line:
            value.is_optional = False
            value.sizes += tuple(map(int, re.findall(r"\b\d{1,9}", sizes)))
        elif sizes:
            self._dump.note(sizes, self._line)


def _entries(lines: Iterable[str], dump: Dump) -> Iterator[Entry]:
    reader = _Reader(dump)
    for line in lines:
        reader.read(line)
        yield from reader.finished
        reader.finished.clear()
    reader.open()
    yield from reader.finished


def _run_of(numbered: tuple[int, Entry]) -> object:
    """The same for `y[2][0] = 5`, `y[2][1] = -7` and so on, when they follow each other."""
    place, entry = numbered
    found = re.fullmatch(r"(.+)\[(\d{1,9})\]", entry.label)
    is_one = re.fullmatch(r"[-\w']{1,40}[,;\s]*", entry.content)
    return (entry.section, found[1], place - int(found[2])) if found and is_one else place


def read_log(lines: Iterable[str], dump: Dump) -> None:
    """Add a log's values to the dump."""
    for _, group in itertools.groupby(enumerate(_entries(lines, dump)), _run_of):
        run = [entry for _, entry in group]
        # A few lines of `y[i]` may just as well be the polynomials.
        if len(run) > _MOST_POLYNOMIALS and run[0].label.endswith("[0]"):
            numbers = " ".join(entry.content.strip(",; \n") for entry in run)
            run = [run[0]._replace(label=run[0].label[:-3], content=numbers)]
        for entry in run:
            dump.add(entry)
