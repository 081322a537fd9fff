"""A value in someone else's dump, as coefficients or as bytes, however it was printed.

Its content is text, bytes, a number, a list or an array. Whatever is not understood raises
ValueError.
"""

import ast
import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.formats import files

Numbers = NDArray[np.int64]

LONGEST = 2**23  # characters: enough for a message of 1 MiB as a list of 0x00
# What a simulator prints for a signal that has no value, and numpy for a number that is none.
UNDEFINED = r"(?:x+|z{2,}|u{2,}|nan|[a-f]{8,})"
LITERAL = r"""(?:bytearray\()?(b'.*'|b".*")\)?"""
_GAP = "..."
_ELLIPSIS = r"\.{3,}|…"
_TYPE = r"(?:np\.|numpy\.)?(?:array|object|(?:u?int|float)(?:8|16|32|64)|bytes(?:\.fromhex)?)"
_WRAPPING = rf"\b(?:bytearray|{_TYPE})\(|\bdtype={_TYPE}\b"
_VERILOG = re.compile(r"(?i)(?<!\w)(\d{1,4})?'s?([hdb])([0-9a-fxz_]+)(?![\w'])")
_SEPARATORS = ",;:|\"'()[]{}"
# Before Python 3.11.5, (?:...)*+ keeps what its failed last turn took. (?>...)*+ does not.
_NUMERALS = re.compile(
    rf"""(?> (?> -?\d++ [ ,\]\[]++ (?![ ]*[=*]) )++  # the usual, which is only quicker
    | [-+]? (?: \d*'s?[hdb][0-9a-fxz_]+ | \d+\.0*(?!\.)
              | (?:\d|[a-fxz](?=\w))[0-9a-fxz]*+u?l* | {UNDEFINED} )
      (?! [\w+(^-] | \.(?!\.\.) | \s*[=*∘·] | (?<=[a-z]):\s )  # or it is in a word or a label
    | [\s,;:"'()\[\]{{}}] | (?<!\|)\|(?!\|) | {_ELLIPSIS} | {_WRAPPING} )*+""",
    re.IGNORECASE | re.VERBOSE,
)


def end_of_numerals(text: str, start: int = 0) -> int:
    """Where the numbers, brackets and separators from `start` on end.

    >>> end_of_numerals("[np.int32(1), 8'hff, ...] or so")
    26
    """
    return found.end() if (found := _NUMERALS.match(text, start)) else start


def _from_verilog(found: re.Match[str]) -> str:
    """A width says how many digits a byte string has."""
    bits, radix, digits = int(found[1] or 0), found[2].lower(), found[3].replace("_", "")
    if radix == "b" and not digits.strip("01"):
        radix, digits = "h", f"{int(digits or '0', 2):x}"
    return {"d": digits, "h": f"0x{digits.zfill(2 * -(-bits // 8))}"}.get(radix, "x")


def words_in(text: str, separators: str = _SEPARATORS) -> list[str]:
    """What stands between the brackets and separators.

    >>> words_in("array([1, -2,…], dtype=int32)"), words_in("24'hffaf66")
    (['1', '-2', '...'], ['0xffaf66'])
    """
    if len(text) > LONGEST:
        raise ValueError("it is longer than any value")
    if re.search("[a-zA-Z.…]", text):
        text = _VERILOG.sub(_from_verilog, re.sub(_WRAPPING, " ", text))
        text = re.sub(_ELLIPSIS, f" {_GAP} ", text)
    return text.translate(str.maketrans(dict.fromkeys(separators, " "))).split()


def is_abridged(content: Any) -> bool:
    """Whether an ellipsis stands for some of the value."""
    return isinstance(content, str) and (_GAP in content or "…" in content)


def _integer(word: Any) -> int:
    if isinstance(word, str):
        try:
            return int(word, 0)
        except ValueError:
            with contextlib.suppress(ValueError):
                bare = re.sub(r"(\.0*|u?l*)$", "", word.lower())
                return int(bare, 16 if "0x" in bare else 10)
        is_hex = bool(re.fullmatch(r"(?i)[0-9a-f]+", word))
        advice = "; hexadecimal needs 0x, or a .hex file" * is_hex
        raise ValueError(f"{word[:20]!r} is not a whole number{advice}")
    if isinstance(word, int | np.integer) or (isinstance(word, float) and word.is_integer()):
        return int(word)
    raise ValueError("expected whole numbers, and no lists of different lengths")


def as_integers(content: Any) -> list[int]:
    """The content as numbers of any size, in a row."""
    if isinstance(content, str):
        return [_integer(word) for word in words_in(content) if word != _GAP]
    if getattr(content, "size", 0) > LONGEST // 4:
        raise ValueError("it is longer than any value")
    items = np.array(content, object).ravel().tolist()
    return [item if type(item) is int else _integer(item) for item in items]


def as_numbers(integers: list[int]) -> Numbers:
    """They must fit an array."""
    try:
        return np.array(integers, np.int64)
    except OverflowError:
        raise ValueError("expected whole numbers of at most 64 bits") from None


def _placed(items: list[Any], grid: Numbers) -> Iterator[int]:
    """`grid` has the place of each coefficient that the items stand for. None is an ellipsis."""
    lists = [item for item in items if isinstance(item, list)]
    if len(items) == len(lists) == 1:
        yield from _placed(lists[0], grid)
        return
    rows = grid.reshape(-1, grid.shape[-1]) if lists else grid.ravel()
    rows = grid if lists and any(isinstance(item, list) for item in lists[0]) else rows
    head = items.index(None) if None in items else len(items)
    tail = items[head + 1 :]
    if None in tail or head + len(tail) > len(rows) or (lists and (0 in items or grid.ndim < 2)):
        raise ValueError("with an ellipsis it needs brackets for each polynomial, and one in each")
    ends = [*rows[:head], *rows[len(rows) - len(tail) :]]
    for item, row in zip([*items[:head], *tail], ends, strict=True):
        yield from _placed(item, row) if lists else [int(row)]


def places_of(text: str, shape: tuple[int, ...]) -> Numbers:
    """Where each number of an abridged value stands. What follows an ellipsis ends its list."""
    words = words_in(re.sub(r"[\]}]", " ] ", re.sub(r"[\[{]", " [ ", text)), ",;:|\"'()")
    words += ["]"] * (words.count("[") - words.count("]"))
    outline = "".join({"[": "[", "]": "],", _GAP: "null,"}.get(word, "0,") for word in words)
    grid = np.arange(np.prod(shape, dtype=np.int64)).reshape(shape)
    try:
        return np.fromiter(_placed(json.loads(f"[{outline}]".replace(",]", "]")), grid), np.int64)
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("its brackets do not match") from None


def _from_numbers(content: Any) -> bytes:
    numbers = as_numbers(as_integers(content))
    if np.any((numbers < -128) | (numbers > 255)):  # Java's bytes have a sign
        raise ValueError("expected hexadecimal text, or numbers from 0 to 255")
    return numbers.astype(np.uint8).tobytes()


def _from_hex(words: list[str]) -> bytes:
    digits = [w[2:].rstrip("uUlL").zfill(2) if w[:2] in ("0x", "0X") else w for w in words]
    return files.from_hex("".join(d if len(d) % 2 == 0 else "?" for d in digits), "bytes")


def byte_pieces(content: Any) -> tuple[bytes, bytes | None]:
    """The content as bytes, and those that follow an ellipsis if it has one."""
    if not isinstance(content, str):
        return content if isinstance(content, bytes) else _from_numbers(content), None
    if literal := re.fullmatch(LITERAL, content.strip()):
        with contextlib.suppress(SyntaxError, TypeError):
            return b"" + ast.literal_eval(literal[1]), None
    words = words_in(content)
    numbers = [word for word in words if word != _GAP]
    # A list such as [12, 34] is decimal. 12 34 and 12:34 are hexadecimal, but 12 134 cannot be.
    is_decimal = all(re.fullmatch(r"0|-?[1-9]\d{0,2}", word) for word in numbers) and (
        re.search(r"[,\[{]|'s?d", content)
        or (len(numbers) > 1 and any(len(word) != 2 or word < "0" for word in numbers))
    )
    read = _from_numbers if is_decimal else _from_hex
    at = words.index(_GAP) if _GAP in words else len(words)
    return read(words[:at]), read(words[at + 1 :]) if _GAP in words else None


def as_byte_string(content: Any, *, may_be_text: bool = False) -> bytes:
    """A whole byte string: hexadecimal, or a list of numbers; failing that, text if it may be."""
    try:
        head, tail = byte_pieces(content)
    except ValueError:
        if not (may_be_text and isinstance(content, str)):
            raise
        return re.sub(r"""^(["'])(.*)\1$""", r"\2", content.strip()).encode()
    if tail is not None:
        raise ValueError("it is abridged, so it cannot serve as an input")
    return head
