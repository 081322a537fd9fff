"""Reading a text log. Each number ends up in a value, or is reported by `Dump.leave_out`."""

import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator

from dilithium_lab.debugging import labels
from dilithium_lab.debugging.dump_values import words_in
from dilithium_lab.debugging.entries import UNKNOWN, Dump, Entry, shape_of
from dilithium_lab.debugging.log_syntax import PREFIX, WINDOW, cuts, heading_in, without_notation

_MOST_POLYNOMIALS = 12  # in a vector
_ROW = re.compile(r"[ \[]*+(?>-?[0-9]++(?:[ ,\]\[]++|$))++")
_ONE_NUMBER = re.compile(r"[-\w']{1,40}[,;\s]*")
_INDEXED = re.compile(r"(.+)\[(\d{1,9})\]")
_MAY_BE_LABEL = re.compile(r"\S*\w\S*|.*\w ?[=:]")
_COUNT = re.compile(r"\w{1,12}[ ,]*")
_WORD = re.compile(r"\w")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_TELLING = re.compile(rb"[A-Za-z_\x80-\xff]\d+|\.0*|\d\^")  # as in s1, 5.0 and 2^d


class _Value:
    """What is being read. `after` has other text that is in it or follows it, with its lines."""

    def __init__(self, section: str | None, label: str, line: int, like: str) -> None:
        self.section, self.label, self.first, self.last = section, label, line, line
        self.is_known = bool(meanings := labels.meanings(like))
        self.is_polynomial = any(name in labels.POLYNOMIALS for name, _ in meanings)
        self.is_optional = False  # a word alone in its line is a label only if numbers follow
        self.text = io.StringIO()
        self.sizes: tuple[int, ...] = ()
        self.after: dict[str, list[int]] = {}

    def stops_short(self) -> bool:
        text = self.text.getvalue().strip()
        if not text or not self.is_polynomial or text.endswith(("...", "…")):
            return not text
        opened, closed = (sum(map(text.count, kind)) for kind in ("[{", "]}"))
        return opened > closed if opened else len(words_in(text[: 2**20])) % 256 > 0

    def wants_number(self, line: int) -> bool:
        """Whether that line is next after an unfinished polynomial, and not after `y[0][5] = 7`."""
        is_element = re.search(r"(\]\[\d+|\d\d)\]$", self.label)
        if line != self.last + 1 or (is_element and _ONE_NUMBER.fullmatch(self.text.getvalue())):
            return False
        return self.is_known and self.is_polynomial and self.stops_short()

    def gaps(self) -> Iterator[tuple[str, int]]:
        """Text where a number should be. It is one word, over and over or in a number's place; or
        the value stops short, and the text is beside it or fits its layout."""
        text, is_short = self.text.getvalue().strip(), self.stops_short()
        is_open = sum(map(text.count, "[{")) > sum(map(text.count, "]}")) or text.endswith(",")
        leads_on = (is_open or self.last > self.first) if text else not self.is_optional
        for other, (line, *again) in self.after.items():
            words = re.findall(r"[^\s,\[\]]+", other)
            is_sentence = 2 * len(set(words)) > max(len(words), 2)
            is_word = not is_sentence and not re.match("[-=*]{2}", other)  # nor a ruler
            repeats = (again or words[1:]) and self.is_polynomial
            fits = line == self.last or (leads_on and not (is_sentence and line < self.last))
            is_next = "--" not in other and self.wants_number(line)
            if (is_word and (repeats or is_next)) or (fits and is_short):
                yield other, line


class _Reader:
    """Most of a long log is a few lines over and over, with other numbers. So each piece of a line
    comes with `like`, the same piece of the first such line, about which all is cached."""

    def __init__(self, dump: Dump) -> None:
        self._dump, self._value, self._line = dump, _Value(None, "#", 0, "#"), 0
        self._section: str | None = None
        self._above = ""  # a word that is a label if numbers follow
        self._prefix = ""  # like what stood before the last label
        self._finished: list[Entry] = []
        self._first_lines: dict[object, str] = {}
        self._strays = functools.lru_cache(maxsize=1024)(self._find_strays)

    def _open(self, label: str = "#", like: str = "#", *, is_alone: bool = False) -> None:
        """End the value that is being read, and start another."""
        value, text = self._value, self._value.text.getvalue()
        gaps = list(value.gaps()) if value.after else []
        for other, line in gaps:
            reason = f"it stands where a number of {value.label} should"
            self._dump.leave_out(shape_of(other), reason, (line, line), other)
        if value.is_known and (text or not (gaps or value.is_optional)):
            lines = value.first, value.last
            self._finished.append(Entry(value.section, value.label, text, lines, value.sizes))
        section, label = labels.split_label(self._section, label.strip())
        self._value = _Value(section, label, self._line, like.rstrip()[-len(label) :])
        self._value.is_known &= not self._dump.ignores(label)
        self._above = ""
        if is_alone and "[" not in label and label != value.label:
            is_wanted = self._value.is_polynomial and value.wants_number(self._line)  # such as z
            self._value.is_optional = not is_wanted

    def _unknown(self, label: str) -> None:
        reason = "numbers under no label" if label == "#" else UNKNOWN
        shape = label if self._dump.ignores(label) else shape_of(label)
        self._dump.leave_out(shape, reason, (self._line, self._line), label.split()[-1])

    def _numbers(self, numerals: str) -> None:
        if self._above and _WORD.search(numerals):
            self._open(self._above, self._above)
        if self._value.is_known and numerals:
            self._value.text.write(numerals + "\n")
            self._value.last = self._line
        elif _WORD.search(numerals):
            self._unknown(self._value.label)

    def _find_strays(self, text: str) -> tuple[list[tuple[slice, str]], str]:
        """Where the text has numbers, with their shapes; and its words, if they have none. A
        prefix recurs, so it is reported by itself."""
        rest = PREFIX.sub("", text)
        start, middle = len(text) - len(text.lstrip(" \t#/>")), len(text) - len(rest)
        pieces = slice(start, middle), slice(middle, None)
        strays = [(at, shape_of(text[at])) for at in pieces if self._dump.has_number(text[at])]
        return strays, "" if self._dump.has_number(rest) else rest.strip()[:WINDOW]

    def _text(self, text: str, like: str, *, ends_line: bool = False) -> None:
        """What lies between labels and their numbers: a heading, or no part of any value."""
        if heading := heading_in(like, ends_line):
            self._open()
            self._section = labels.section_named(text[heading])
            if number := re.sub(r"\D", "", self._section or ""):
                self._finished.append(Entry(self._section, "attempt", number))
            text = like = f"{text[: heading.start]} {text[heading.stop :]}"
        (strays, words), lines = self._strays(like), (self._line, self._line)
        for at, shape in strays:
            self._dump.leave_out(shape, "its number is part of no value", lines, text[at])
        is_beside = self._value.last == self._line
        is_remark = is_beside and text.lstrip().startswith(("#", "//"))
        if words and (is_beside or ends_line) and self._value.is_known and not is_remark:
            self._value.after.setdefault(words, [])[1:] = [self._line]
        if words and ends_line and not is_beside and _MAY_BE_LABEL.fullmatch(words):
            self._above = words.strip("[] =:.")

    def _first_like(self, line: str) -> str:
        """The first line that differed only in digits, and in none that change its meaning."""
        if len(self._first_lines) > 4096:
            self._first_lines.clear()
        raw = line.encode()
        key = raw.translate(_ZEROS), *_TELLING.findall(raw), *self._dump.scheme.findall(line)
        return self._first_lines.setdefault(key, line)

    def _read(self, line: str) -> None:
        line, sizes = without_notation(line)
        is_long, at = len(line) > WINDOW, 0  # a long line would only fill the caches
        like = line if is_long else self._first_like(line)
        for where, numbers in (cuts.__wrapped__ if is_long else cuts)(like, self._prefix):
            if where.start > at:
                self._text(line[at : where.start], like[at : where.start])
            label, numerals, at = line[where], line[numbers], numbers.stop or len(line)
            # One number, such as a count of cycles, may be printed amid a polynomial's lines.
            is_aside = label and self._value.is_polynomial and _COUNT.fullmatch(numerals)
            if is_aside and (labels.start_of_label(like[where]) != 0 or self._dump.ignores(label)):
                self._unknown(label)
                continue
            if label:
                self._prefix = self._first_like(like[: where.start][:WINDOW]) if where.start else ""
                self._open(label, like[where], is_alone=numbers.stop is None)
            self._numbers(numerals)
        if line[at:]:
            self._text(line[at:], like[at:], ends_line=True)
        if sizes and self._value.is_known and self._value.last == self._line:
            self._value.is_optional = False
            self._value.sizes += tuple(map(int, re.findall(r"\b\d{1,9}", sizes)))
        elif sizes:
            self._text(sizes, sizes)

    def entries(self, lines: Iterable[str]) -> Iterator[Entry]:
        for self._line, line in enumerate(map(str.strip, lines), start=1):
            head, row = line[: len(self._prefix)], line[len(self._prefix) :]
            # A row of numbers, as most lines are, needs no search for labels.
            if _ROW.fullmatch(row) and (not head or self._first_like(head) == self._prefix):
                if head:
                    self._text(head, self._prefix)
                self._numbers(row)
            else:
                self._read(line)
            while self._finished:
                yield self._finished.pop(0)
        self._open()
        yield from self._finished


def _run_of(numbered: tuple[int, Entry]) -> object:
    """The same for `y[2][0] = 5`, `y[2][1] = -7` and so on, when they follow each other."""
    place, entry = numbered
    found = _ONE_NUMBER.fullmatch(entry.content) and _INDEXED.fullmatch(entry.label)
    return (entry.section, found[1], place - int(found[2])) if found else place


def read_log(lines: Iterable[str], dump: Dump) -> None:
    """Add a log's values to the dump."""
    for _, group in itertools.groupby(enumerate(_Reader(dump).entries(lines)), _run_of):
        run = [entry for _, entry in group]
        # A few lines of `y[i]` may just as well be the polynomials.
        if len(run) > _MOST_POLYNOMIALS and run[0].label.endswith("[0]"):
            numbers = " ".join(entry.content.strip(",; \n") for entry in run)
            run = [run[0]._replace(label=run[0].label[:-3], content=numbers)]
        for entry in run:
            dump.add(entry)
