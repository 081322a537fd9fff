"""Where the labels, their numbers and any heading are in a line of a log.

The rest of the line is checked for numbers, too. So these patterns decide only how much can be
compared, and never what may be passed over.
"""

import functools
import re

from dilithium_lab.debugging import labels
from dilithium_lab.debugging.dump_values import LITERAL, end_of_numerals

WINDOW = 200  # characters before a value's numbers
_MOST_IN_A_LINE = 1024
# What loggers put before a line: a time stamp, an offset, a tag or a comment's sign.
PREFIX = re.compile(
    r"""\A(?> \[?\d++[-:/]\d[-\d:.,/TZ+]*+(?:\ \d+:\d[\d:.,]*+)?\]?(?=\s) | \[\s*\d+\.\d+\]
    | \d[0-9a-fx]*:(?=\s) | \[[a-zA-Z]+\]:?(?=\s) | [\s\#/>] )*+""",
    re.VERBOSE,
)
_AFTER_LABEL = re.compile(
    r"""(?<![\s*+]) (?: \s*
      (?P<sign> := | (?<![=<>!])=(?!=) | -> | (?<=\s)\|(?!\|) | (?<!\.[ch]): | :(?!\d) ) \s*
    | (?: \s*[,;] | (?<!\|)\| | \sis\s | \s | (?<=\|\|) ) \s*+  # no sign, but numbers follow
      (?!\[\d+\]\s*[=:\[]) (?=[-\[{"]*\d|[0-9a-f]{16}) )""",
    re.VERBOSE | re.IGNORECASE,
)
_FORMULA = re.compile(r"[^\d=:,][^=:,]{0,60}[)\w]: *[-\[{]*\d")  # as in w = A * y: 1 2
_PHRASE = re.compile(r"(?<!\w)(?>\(?[^\W\d][^\s\[\]:,]*+ ?)++(?>\[\w+\])*+$")
_HEADING = re.compile(
    r"(?i)(?<![\w ])(?!(?<=[a-z]:) ) *+(attempt[ #=_]*\d+|[a-z]{3,12}(?:[ _-][a-z]{3,12})?)"
    r"\W*+(?:(?:ML-DSA|Dilithium)\S*+\W*+)?$"
)
_NOTATION = re.compile(r"\x1b\[[\d;]*m|\.(?:vec|coeffs)(?=\[)|\bu?int(?:8|16|32|64)_t\b")
_NIST_HINTS = re.compile(r"Provided: (\d+), expected: <=(\d+)")
_SIZES = re.compile(r"(_t \w+)(?:\[\w{1,20}\])+(?= ?= ?\{)|shape=\([\d, ]*\)|\(\d+ bytes\)")
_MAY_HAVE_THOSE = re.compile(r"\x1b|\.vec|\.coeffs|_t\b|Provided|shape=|bytes\)")
Cut = tuple[slice, slice]  # a label, which is empty if a value goes on, and its numbers


def without_notation(line: str) -> tuple[str, str]:
    """The line less its colours, types and stated sizes; and those sizes."""
    if not _MAY_HAVE_THOSE.search(line):
        return line, ""
    sizes = " ".join(found[0] for found in _SIZES.finditer(line))
    line = _NOTATION.sub("", _SIZES.sub(r"\1", line)).strip()
    return _NIST_HINTS.sub(r"hint_weight=\1 omega=\2", line), sizes


@functools.lru_cache(maxsize=1024)
def heading_in(text: str, ends_line: bool) -> slice | None:
    """Where the text names a section. Only an attempt's may have a value after it in its line."""
    found = _HEADING.search(text) if len(text) < WINDOW else None
    if found and (section := labels.section_named(found[1])):
        return slice(*found.span(1)) if ends_line or section.startswith("attempt") else None
    return None


def _end_of_value(label: str, line: str, start: int, end: int) -> int:
    """`end` is that of the numerals."""
    if labels.stands_for(label := labels.split_label(None, label)[1], *labels.TEXTS):
        return end if end > start and re.match(r"#|//|\w+ ?[=:]", line[end:]) else len(line)
    unusual = r"\W?\w+" if labels.stands_for(label, "outcome") else LITERAL
    if word := re.match(unusual, line[start:]):
        return start + word.end()
    is_in_a_tag = "]" in line[start:end].partition("[")[0]  # as in [cycle=5] 1, 2, 3
    return line.index("]", start) if is_in_a_tag else end


def _next_value(line: str, at: int) -> Cut | None:
    """A label that we do not know needs = or :, and numbers."""
    for after in _AFTER_LABEL.finditer(line, at, at + WINDOW):
        head, has_sign, start = line[at : after.start()], bool(after["sign"]), after.end()
        has_numbers = re.search(r"\w", line[start : (end := end_of_numerals(line, start))])
        first = labels.start_of_label(head, in_prose=has_sign)
        if first is None and has_sign and has_numbers and (phrase := _PHRASE.search(head)):
            # As in -y or w - cs2, what comes before a name may make it another value.
            first = 0 if labels.meanings(phrase[0]) else phrase.start()
        if first is None or head.lower().endswith("attempt"):
            continue
        if has_numbers or not _FORMULA.match(line, start):
            end = _end_of_value(head[first:], line, start, end)
            return slice(at + first, after.start()), slice(start, end)
    return None


@functools.lru_cache(maxsize=1024)
def cuts(line: str, prefix: str) -> list[Cut]:
    """`prefix` is what stood before the last label, as it may before each line of its numbers.
    A label that is alone in its line has numbers with no end.
    """
    made: list[Cut] = []
    at, like_prefix = 0, r"\s*\d+".join(map(re.escape, re.split(r"\s*\d+", prefix)))
    for found in filter(None, (re.match(like_prefix or "(?!)", line), PREFIX.match(line))):
        end = end_of_numerals(line, found.end())
        if not at and end > found.end() and line[end : end + 1] in ("", "#", "/"):
            made.append((slice(found.end(), found.end()), slice(found.end(), at := end)))
    for _ in range(_MOST_IN_A_LINE):
        if (cut := _next_value(line, at)) is None:
            break
        made.append(cut)
        at = cut[1].stop
    if not at and len(line) < WINDOW:  # a label alone, maybe as in --- y ---
        alone = line.rstrip("-=* ")
        first = labels.start_of_label(alone, in_prose=False)
        if first is not None and not alone.lower().endswith("attempt"):
            made.append((slice(first, len(alone)), slice(len(line), None)))
    return made
