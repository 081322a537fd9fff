"""Keeping users' text as text in a terminal or a spreadsheet."""

import re
from typing import Any

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_FILE_NAME = re.compile(r"[\w /.,=+~()-]*\.\w{1,5}")
# What paths and settings are made of. Words after a space do not count: they may be a pass phrase.
_NAME_PARTS = re.compile(r"(?<![A-Za-z\d ])([A-Z]?[a-z]{3,20}|[A-Z]{3,8})(?![A-Za-z])|[-_/.,=()]")


def printable(text: str) -> str:
    r"""The text with control characters, other than line feeds, spelled out.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def may_be_secret(text: str) -> bool:
    """Whether it could be a seed or a key, which no error may repeat.

    However 32 random bytes are spelt, they have no suffix and few of their characters form words.

    >>> may_be_secret("00" * 32), may_be_secret("ML-DSA-44(gamma1=2^18,gamma2=261888)")
    (True, False)
    """
    is_long = len(text) >= 32 and len(_NAME_PARTS.sub("", text)) >= 24
    return is_long and not _FILE_NAME.fullmatch(text)


def csv_cell(value: Any) -> Any:
    """The value, behind an apostrophe if it is text that a spreadsheet would run as a formula.

    >>> csv_cell("=1+1"), csv_cell("-1.5"), csv_cell(-2)
    ("'=1+1", '-1.5', -2)
    """
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
