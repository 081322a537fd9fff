"""Reading a text log, one line at a time. Every line of numbers ends up in a value or left out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from dilithium_lab.debugging import labels
from dilithium_lab.debugging import log_syntax as syntax
from dilithium_lab.debugging.dump_values import (
    Written,
    has_number,
    is_line_of_numbers,
    is_plain,
    leading_numerals,
)
from dilithium_lab.debugging.entries import Dump, Entry, section_named, split_label

UNKNOWN = "no value has this label"
UNLABELLED = "numbers under no label, or among other text"
LONGEST_VALUE = 2**23  # characters: enough for a message of 1 MiB as a list of 0x00
_MOST_POLYNOMIALS = 12  # in a vector
_MOST_VALUES_IN_A_LINE = 50
_MOST_SHAPES = 10_000
_MOST_LABELS = 4  # before one value
_SHAPE = str.maketrans("123456789", "0" * 9)
_DIGIT_IN_A_WORD = re.compile(r"[^\W\d]\d")
_DIGIT = re.compile(r"[0-9a-fA-F]")


@dataclass
class _Value:
    """The value that is being read. `pieces` is None if its numbers will not be compared."""

    section: str | None
    label: str
    first: int
    last: int
    pieces: list[str] | None
    needs_numbers: bool = False  # as a label with no = or : does
    size: int = 0
    cut: tuple[int, int] | None = None
    interrupted: bool = False
    tail: int | None = None


@dataclass
class _Run:
    """A number to a line: `y[2][0] = 5`, `y[2][1] = -7`, ... is `y[2]`."""

    section: str | None
    label: str
    stem: str  # as it is written, up to the last index
    numbers: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


class _Reader:
    def __init__(self, dump: Dump, is_waived: Callable[[str], bool]) -> None:
        self._dump, self._is_waived = dump, is_waived
        self._section: str | None = None
        self._value: _Value | None = None
        self._run: _Run | None = None
        # Most of a long log is a few lines over and over, with other numbers. Each is parsed once.
        self._by_shape: dict[str, Callable[[int], None]] = {}
        self._shape: str | None = None
        self._indent, self._indented = 0, False  # further than the line before

    def _name(self, written: str) -> tuple[str | None, str]:
        return split_label(self._section, syntax.without_c(written))

    def _is_known(self, written: str) -> bool:
        return bool(labels.meanings(self._name(written)[1]))

    def close(self) -> None:
        """End the value or the run that is being read."""
        if (run := self._run) is not None:
            self._run = None
            # A few lines of `y[i]` may just as well be the polynomials.
            if len(run.numbers) > (1 if run.label.endswith("]") else _MOST_POLYNOMIALS):
                lines = run.lines[0], run.lines[-1]
                self._dump.add(Entry(run.section, run.label, Written(" ".join(run.numbers)), lines))
            else:
                for index, (text, at) in enumerate(zip(run.numbers, run.lines, strict=True)):
                    self._dump.add(
                        Entry(run.section, f"{run.label}[{index}]", Written(text), (at, at))
                    )
        value, self._value = self._value, None
        if value is None or value.pieces is None or (value.needs_numbers and not value.size):
            return
        if value.size > LONGEST_VALUE:
            self._dump.leave_out(value.label, "longer than any value", (value.first, value.last))
        else:
            content = Written("".join(value.pieces), cut=value.cut, tail=value.tail)
            self._dump.add(Entry(value.section, value.label, content, (value.first, value.last)))

    def _open(self, written: str, number: int, *, needs_numbers: bool = False) -> _Value:
        self.close()
        section, label = self._name(written)
        pieces: list[str] | None = (
            [] if labels.meanings(label) and not self._is_waived(label) else None
        )
        self._value = _Value(section, label, number, number, pieces, needs_numbers)
        return self._value

    def _extend(self, text: str, number: int) -> None:
        if self._value is None and self._run is not None and len(self._run.numbers) == 1:
            run, self._run = self._run, None  # it was the start of a polynomial after all
            self._open(f"{run.stem}0]", run.lines[0])
            self._extend(run.numbers[0], run.lines[0])
        if (value := self._value) is None or value.pieces is None:
            label = value.label if value else ""
            if _DIGIT.search(text) and not (value and self._is_waived(label)):
                self._dump.leave_out(label, UNKNOWN if value else UNLABELLED, (number, number))
            return
        if value.interrupted and value.size and value.cut is None:
            value.cut = value.size, number
        value.size, value.last = value.size + len(text) + 1, number
        if value.size <= LONGEST_VALUE:
            value.pieces.append(text + "\n")

    def _other_text(self, numbers: bool, ends_line: bool, number: int) -> None:
        if (value := self._value) is not None:
            value.interrupted = not ends_line
            is_empty = value.pieces == [] and number == value.first + 1
            is_under = is_empty and (value.needs_numbers or self._indented)
            if is_under and labels.stands_for(value.label, *labels.TEXTS):
                self._dump.leave_out(value.label, "text must be beside its label", (number, number))
        if numbers:
            self._dump.leave_out("", UNLABELLED, (number, number))

    def _possible_tail(self, ends_line: bool, number: int) -> None:
        """A sentence ends in a number, which may belong to the value before it."""
        if (value := self._value) is not None and value.tail is None:
            value.tail = number
        self._other_text(False, ends_line, number)

    def _unknown(self, label: str, numbers: bool, number: int) -> None:
        self.close()
        self._value = _Value(None, label, number, number, None)
        if numbers:
            self._dump.leave_out(label, UNKNOWN, (number, number))

    def _noise(self, text: str, action: Callable[[int], None], number: int) -> str:
        """Acts on text that holds no value. Digits in a word, as in s1, may make it a label."""
        if self._shape and len(self._by_shape) < _MOST_SHAPES and not _DIGIT_IN_A_WORD.search(text):
            self._by_shape[self._shape] = action
        action(number)
        return ""

    def _continues_run(self, text: str, number: int) -> bool:
        run = self._run
        if run is None or not text.startswith(start := f"{run.stem}{len(run.numbers)}]"):
            return False
        if not (found := syntax.ONE_NUMBER.fullmatch(text, len(start))):
            return False
        run.numbers.append(found[1])
        run.lines[_MOST_POLYNOMIALS + 1 :] = []
        run.lines.append(number)
        return True

    def _labelled(self, text: str) -> tuple[str, str] | None:
        """The label and the rest. Of `signer: w = A * y: 1 2`, it is the first that is known."""
        written: list[str] = []
        rest = text
        while len(written) < _MOST_LABELS and (found := syntax.LABEL.match(rest)):
            written.append(found[1])
            rest = rest[found.end() :]
            is_text = labels.stands_for(self._name(found[1])[1], *labels.TEXTS)
            if is_text or syntax.starts_value(rest):
                break
        if not written or syntax.HEX_WITH_COLONS.fullmatch(text):
            return None
        if any(map(is_line_of_numbers, written[:-1])):
            return None
        known = next(filter(self._is_known, written), None)
        return known or self._shortened(written[-1], rest), rest

    def _shortened(self, written: str, rest: str) -> str:
        """An unknown label's last word, if that is known and numbers follow."""
        if self._is_waived(written.strip()) or not syntax.starts_value(rest):
            return written
        word = syntax.last_word(written)
        return word if word and self._is_known(word) else written

    def _claims_a_number(self, text: str) -> bool:
        """Whether a sentence gives one after =, : or a label, as in `so norm_z is 5 here`."""
        return any(not c[1] or self._is_known(c[1]) for c in syntax.CLAIM.finditer(text, 0, 10_000))

    def _assign(self, written: str, rest: str, number: int) -> str:
        """Starts a value. Returns what follows it in the line."""
        label, end = self._name(written)[1], leading_numerals(rest)
        more_follows = rest.startswith(syntax.REMARKS, end) or syntax.LABEL.match(rest, end)
        is_text = labels.stands_for(label, "outcome", *labels.TEXTS) and not (end and more_follows)
        if is_text or rest.startswith(("b'", 'b"', "bytearray(b")):
            end = len(rest)
        value = self._open(written, number)
        if end:
            self._extend(rest[:end], number)
        elif rest and not rest.startswith(syntax.REMARKS):
            if value.pieces is not None:
                self._dump.leave_out(label, "its value is not numbers", (number, number))
            value.pieces = None
            return ""
        return rest[end:]

    def _starts_run(self, written: str, text: str, number: int) -> bool:
        if not written.rstrip().endswith("[0]") or not text.startswith(written):
            return False
        section, label = self._name(written)
        if (
            not syntax.ONE_NUMBER.fullmatch(text, len(written))
            or not labels.meanings(label)
            or self._is_waived(label)
        ):
            return False
        self.close()
        self._run = _Run(section, label[:-3], written.rstrip()[:-2])
        return self._continues_run(text, number)

    def _step(self, text: str, number: int, strict: bool) -> str:
        """Reads the start of the text, and returns the rest. `strict` is past a line's start."""
        if labelled := self._labelled(text):
            written, rest = labelled
            if self._starts_run(written, text, number):
                return ""
            is_waived = self._is_waived(written.strip())
            if is_waived and rest.isalnum():  # such as a count of cycles, amid a value's lines
                return self._noise(text, partial(self._other_text, False, strict), number)
            if is_waived or self._is_known(written):
                return self._assign(written, rest, number)
            if leading_numerals(rest) == len(rest) and (rest or not has_number(written)):
                action = partial(self._unknown, written.strip(), bool(_DIGIT.search(rest)))
                return self._noise(written, action, number)
        elif not strict and syntax.LONE_LABEL.fullmatch(text) and self._is_known(text):
            self._open(text, number, needs_numbers=True)
            return ""
        elif (
            not strict and (end := leading_numerals(text)) and text[end : end + 1] in ("", "#", "/")
        ):
            self._extend(text[:end], number)
            return text[end:]
        elif (found := syntax.BARE_LABEL.match(text)) and self._is_known(found[1]):
            return self._assign(found[1], text[found.end() :], number)
        numbers = has_number(text) if strict else is_line_of_numbers(text)  # beside a value, any
        numbers = numbers or self._claims_a_number(text)
        if not numbers and syntax.LAST_NUMBER.search(text, max(0, len(text) - 100)):
            return self._noise(text, partial(self._possible_tail, strict), number)
        return self._noise(text, partial(self._other_text, numbers, strict), number)

    def read(self, line: str, number: int) -> None:
        if self._value is not None and is_plain(text := line.strip()):
            self._extend(text, number)
            return
        indent = len(line) - len(line.lstrip())
        self._indented, self._indent = indent > self._indent, indent
        shape = self._shape = line.translate(_SHAPE) if len(line) < 200 else None
        if action := self._by_shape.get(shape or ""):
            action(number)
            return
        text = syntax.without_prefix(line)
        if self._continues_run(text, number):
            return
        if (found := syntax.DECORATED_LABEL.fullmatch(line)) and self._is_known(found[1]):
            text = found[1]
        heading = syntax.HEADING.fullmatch(text or line.strip()) if len(line) < 100 else None
        if heading and (section := section_named(re.sub(r"\W", "", heading[1]))):
            self.close()
            self._section = section
            return
        if found := syntax.ATTEMPT_FIRST.match(text):
            self.close()
            self._shape = None
            self._section, text = section_named(re.sub(r"\W", "", found[1])), text[found.end() :]
        for count in range(_MOST_VALUES_IN_A_LINE):
            if not text:
                return
            rest, self._shape = self._step(text, number, strict=count > 0), None
            text = rest and syntax.without_prefix(rest)
        self._other_text(has_number(text), True, number)


def read_log(lines: Iterable[str], dump: Dump, is_waived: Callable[[str], bool]) -> None:
    """Add a log's values to the dump. Those whose label is waived are passed over."""
    reader = _Reader(dump, is_waived)
    for number, line in enumerate(lines, start=1):
        reader.read(line, number)
    reader.close()
