"""The pieces of a line in a text log. Whatever matches none of them is reported, never guessed."""

import re

from dilithium_lab.debugging.dump_values import has_number, leading_numerals

REMARKS = ("#", "//")

_CLOCK = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+){0,2}Z?"
_DURATION = r"\d+(?:\.\d+)?\ ?[munpf]?s"
_BEFORE_LABEL = r"(?=\s+(?![munpf]?s\b)[a-z][^=:]{0,40}[=:]\s)"
_PREFIX = re.compile(
    rf"""(?: \s+
    # A bare number is a time only before a label. Elsewhere it may belong to a value.
    | (?: \#\s*\d+ | \d+: | \[\s*\d+\] ) {_BEFORE_LABEL}
    | \#+ | // | >+ | -(?=\ [a-z]) | \x1b\[[\d;]*m
    # A tag, as in [DEBUG] or [thread 2], but neither a list nor [kappa 4].
    | \[ (?!attempt|[0-9a-f\sx]*\]) \ ?[a-z] (?: (?!:?\ -?\d) [^][,=()'] ){{0,60}} \]:?
    | \[ (?: thread | task | core | cpu | pid ) \ \d+ \]:? | <[a-z]+>
    | \[ \s* (?: {_CLOCK} | {_DURATION} | \d+\.\d+ | t(?:ime)?=\d+\w* ) \s* \]:?
    | (?: {_CLOCK} | {_DURATION}:? | @\ ?\d+:? | \w+\.\w+:\d+:? ) (?=\s+\S)
    # A level, with the logger's name as Python writes it: INFO:root:
    | (?:debug|info|trace|note|warn(?:ing)?)\b (?: :[\w.]+:(?<!:\w:)(?=\S) | : | \ -(?=\ ) )?
    )*+""",
    re.VERBOSE | re.IGNORECASE,
)

# "--- attempt 3 ---", or "Key Generation -- ML-DSA-44"; and "attempt 3: kappa = 12".
HEADING = re.compile(
    r"\W*([a-z]{3,12}(?:[ _-][a-z]{3,12})?|attempt\W*\d{1,6})\W*(?:(?:ML-DSA|Dilithium)\S*\W*)?",
    re.IGNORECASE,
)
ATTEMPT_FIRST = re.compile(r"\[?(attempt[ #=]*\d{1,6})[\]:,]?\s+(?=[^\W\d])", re.IGNORECASE)

# A label before = or :, before its numbers with no sign, alone in its line, and as in "--- y ---".
LABEL = re.compile(r"""(?!shape=|dtype=)((?:[^\W\d]|[|‖"'])[^=:]{0,100}+)(?::=|=|:)\s*""")
BARE_LABEL = re.compile(r"([^\s,]{1,40})(?:(?:\s+(?:is|->))?\s+|,\s*)(?=[-\d\[{])")
LONE_LABEL = re.compile(r"(?!\d)(?:\S{1,40}|\w+ [A-Za-z]+|(?=.*[(*]).{1,40})")
DECORATED_LABEL = re.compile(r"[\s#]*+[-=*\[]++ ?([^\W\d]\w{0,20}) ?[-=*\]]++\s*")

# A number in a sentence that follows = or :, or a word that may be a label.
CLAIM = re.compile(r"[=:]\s*[-+\[]?\d|([^\W\d]\S{0,40}) (?:is |was )?-?\d")
# A number at the end of a sentence, as when a message is printed into a value's last line.
LAST_NUMBER = re.compile(r"(?:(?<![\w.\[-])-?\d[\d.]*|\d{4})[\s,;\])}]*$")
HEX_WITH_COLONS = re.compile(r"(?:[0-9a-fA-F]{2}:)++(?:[0-9a-fA-F]{2})?")
# What follows the label in `y[2][0] = 5`.
ONE_NUMBER = re.compile(
    r"\s*[=:]\s*(-?\d+(?:x[0-9a-fA-F]+|'s?[hd][0-9a-fA-F]+)?|[0-9a-fA-F]{2})[,;]?"
)

_C_DECLARATION = re.compile(r"^(?:static |const ){0,2}\w{1,20}_t (\w{1,40})(?:\[\w{0,20}\]){0,3}")
_C_MEMBER = re.compile(r"\.(vec|coeffs)\b")
_LAST_WORD = re.compile(r"(.*[\s.])([^\s.]+)\s*")
_DERIVED = re.compile(r"ntt|norm|inv|max|min|len|size|bits|[(*,]|\b[kldq]\s*$", re.IGNORECASE)


def without_prefix(line: str) -> str:
    """The line less what a logger or a simulator put before it.

    >>> without_prefix("# 1250 ns: [DEBUG] y = 1"), without_prefix("[12, 34]")
    ('y = 1', '[12, 34]')
    """
    found = _PREFIX.match(line)
    return line[found.end() if found else 0 :].rstrip()


def without_c(label: str) -> str:
    """The label in `const int32_t y[4][256]` or `y.vec[0].coeffs[5]`."""
    if "_t " in label or "." in label:
        label = _C_MEMBER.sub("", _C_DECLARATION.sub(r"\1", label))
    return label.strip()


def last_word(label: str) -> str | None:
    """What `tb.dut.y` and `value of y` may stand for, but not `NTT of y`."""
    found = _LAST_WORD.fullmatch(label)
    return found[2] if found and not has_number(found[1]) and not _DERIVED.search(label) else None


def starts_value(text: str) -> bool:
    """Whether it starts with numbers. In `w = A * y: 1 2`, A is none."""
    return leading_numerals(text[:200]) > 1 or text[:1].isdigit()
