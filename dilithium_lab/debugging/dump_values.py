"""A value in someone else's dump, as coefficients or as bytes, however it was printed."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.formats import files

Numbers = NDArray[np.int64]

_GAP = "..."
_ELLIPSIS = r"\.{3,}|…"
_WRAPPING = (
    r"\b(?:np\.|numpy\.)?(?:array|u?int\d\d?|bytes|bytearray|bytes\.fromhex)\("
    r"|\bdtype=[\w.]+|\bshape=\([\d, ]{0,40}\)"
)
_VERILOG = r"(\d{1,7})?'s?([hdb])([0-9a-f_]+)"
_SEPARATORS = ",;:\"'()[]{}"
_NUMERAL = rf"[-+]?(?:{_VERILOG}|0x[0-9a-f]+u?l*|\d+(?:\.0*(?!\.)|u?l*)|[0-9a-f]+)"
_ENDS = (
    r"(?![\w'+-](?<!')|\.(?!\.\.)|\s*[=*∘·]|\()"  # or it is part of a word, a label or a formula
)
_NUMERALS = re.compile(
    rf"(?:{_NUMERAL}{_ENDS}|[\s{re.escape(_SEPARATORS)}]|{_ELLIPSIS}|{_WRAPPING})*+", re.IGNORECASE
)
_PLAIN = re.compile(r"[-0-9 ,\[\]\t\n]*")
_SPACES = str.maketrans(dict.fromkeys(_SEPARATORS, " "))
_NUMBER_IN_TEXT = re.compile(
    r"(?<![\w.+-])[-+]?(?:0x|\d*'s?[hdb])?(?=[a-f]*\d)[0-9a-f]+(?![\w-]|\.\w)", re.IGNORECASE
)
# What a simulator prints for a signal that has no value, and numpy for a number that is none.
_UNDEFINED = re.compile(
    r"(?:\d*'[hdb])?(?:[0-9a-f]*(?:xx|zz)[0-9a-fxz]*|x|nan)\s*(?:[,;\]]|$)", re.IGNORECASE
)
_LONG_HEX = re.compile(r"[0-9a-fA-F]{16}")


class Written(NamedTuple):
    """A value as text. `cut` is the place and the line where it goes on after other text.

    `tail` is the line of a sentence after it, whose last number may be one of its own.
    """

    text: str
    base: int = 10
    cut: tuple[int, int] | None = None
    tail: int | None = None


def is_plain(text: str) -> bool:
    """Whether it is decimal numbers in at most square brackets, which is quick to see."""
    return bool(text and _PLAIN.fullmatch(text))


def leading_numerals(text: str) -> int:
    """The length of the numbers, brackets and separators that the text starts with.

    >>> leading_numerals("[np.int32(1), 8'hff, ...] or so")
    26
    """
    found = _PLAIN.fullmatch(text) or _NUMERALS.match(text)
    return found.end() if found else 0


def has_number(text: str) -> bool:
    """Whether any word of it is a number. "ML-DSA-44", "s1" and "face" are not."""
    return bool(_NUMBER_IN_TEXT.search(text) or _LONG_HEX.search(text) or _UNDEFINED.match(text))


def is_line_of_numbers(text: str) -> bool:
    """Whether it is data, and not a sentence with a number or two in it.

    >>> is_line_of_numbers("took 12 ms"), is_line_of_numbers("got 12 -5"), is_line_of_numbers("7 x")
    (False, True, True)
    """
    count = len(_NUMBER_IN_TEXT.findall(text, 0, 10_000))
    if count and (count > 2 or 2 * count > len(text.split()) or _NUMBER_IN_TEXT.match(text)):
        return True
    return len(text) > 10_000 or bool(_LONG_HEX.search(text) or _UNDEFINED.match(text))


def holds_numbers(content: Any) -> bool:
    """Whether a mapping's value is more than a remark."""
    if isinstance(content, Written):
        return True
    if isinstance(content, str):
        return is_line_of_numbers(content)
    return (
        any(map(holds_numbers, content))
        if isinstance(content, list)
        else not isinstance(content, bool)
    )


def _from_verilog(found: re.Match[str]) -> str:
    """A width says how many digits a byte string has."""
    bits, radix, digits = int(found[1] or 0), found[2].lower(), found[3].replace("_", "")
    if radix == "d":
        return digits
    return "0x" + (digits if radix == "h" else f"{int(digits, 2):x}").zfill(2 * -(-bits // 8))


def _bare(text: str) -> str:
    """The text with nothing left but numbers, separators and _GAP."""
    if _PLAIN.fullmatch(text):
        return text
    text = re.sub(_WRAPPING, " ", text)
    text = (
        re.sub(_VERILOG + r"(?![\w'])", _from_verilog, text, flags=re.IGNORECASE)
        if "'" in text
        else text
    )
    return re.sub(_ELLIPSIS, f" {_GAP} ", text)


def words_in(text: str) -> list[str]:
    """What stands between the brackets and separators.

    >>> words_in("array([1, -2,…], dtype=int32)"), words_in("24'hffaf66")
    (['1', '-2', '...'], ['0xffaf66'])
    """
    return _bare(text).translate(_SPACES).split()


def _written(content: Any) -> Any:
    return Written(content) if isinstance(content, str) else content


def is_abridged(content: Any) -> bool:
    """Whether an ellipsis stands for some of the value."""
    content = _written(content)
    return isinstance(content, Written) and ("..." in content.text or "…" in content.text)


def _number(word: str, base: int) -> int:
    try:
        return int(re.sub(r"(\.0*|u?l*)$", "", word.lower()), 16 if "x" in word.lower() else base)
    except ValueError:
        advice = "; hexadecimal needs 0x, or a .hex file" if leading_numerals(word) else ""
        raise ValueError(f"{word[:20]!r} is not a whole number{advice}") from None


def _numbers(words: list[str], base: int) -> Numbers:
    try:
        values = [int(word, base) for word in words]
    except ValueError:
        values = [_number(word, base) for word in words]
    try:
        return np.array(values, np.int64)
    except OverflowError:
        raise ValueError("expected whole numbers of at most 64 bits") from None


def as_numbers(content: Any) -> Numbers:
    """An entry's content as coefficients, in a row."""
    if isinstance(content := _written(content), Written):
        return _numbers([word for word in words_in(content.text) if word != _GAP], content.base)
    try:
        array = np.ravel(content)
    except ValueError:
        raise ValueError("its lists have different lengths") from None
    if array.dtype.kind == "U":
        return _numbers(array.tolist(), 10)
    if array.dtype.kind == "f" and np.all((np.abs(array) < 2**53) & (array == np.round(array))):
        return array.astype(np.int64)
    if array.dtype.kind not in "iub":
        raise ValueError("expected whole numbers of at most 64 bits")
    return array.astype(np.int64)


def _nested(tokens: Iterator[str], depth: int = 0) -> list[Any]:
    if depth > 8:
        raise ValueError("its brackets are nested too deeply")
    items: list[Any] = []
    for token in tokens:
        if token == "]" and depth:
            break
        if token != "]":
            items.append(_nested(tokens, depth + 1) if token == "[" else token)
    return items


def _placed(items: list[Any], grid: Numbers) -> Iterator[int]:
    """`grid` has the place of each coefficient that the items stand for."""
    lists = [item for item in items if isinstance(item, list)]
    if len(items) == len(lists) == 1:
        yield from _placed(lists[0], grid)
        return
    if lists and grid.ndim > 1 and all(isinstance(item, list) or item == _GAP for item in items):
        rows = (
            grid if any(isinstance(i, list) for i in lists[0]) else grid.reshape(-1, grid.shape[-1])
        )
    elif lists:
        raise ValueError("with an ellipsis, its brackets must follow the polynomials")
    else:
        rows = grid.ravel()
    head = items.index(_GAP) if _GAP in items else len(items)
    tail = items[head + 1 :]
    if _GAP in tail or head + len(tail) > len(rows):
        raise ValueError(
            "the places of its numbers are unknown: it has too many, or two ellipses in a list"
        )
    for item, row in zip(
        [*items[:head], *tail], [*rows[:head], *rows[len(rows) - len(tail) :]], strict=True
    ):
        yield from _placed(item, row) if lists else [int(row)]


def places_of(content: Any, shape: tuple[int, ...]) -> Numbers:
    """Where each number of an abridged value stands. What follows an ellipsis ends its list."""
    text = _bare(_written(content).text).translate(str.maketrans("{}", "[]"))
    tokens = re.findall(r"[\[\]]|[^\s,;:\"'()\[\]]+", text)
    grid = np.arange(np.prod(shape, dtype=np.int64)).reshape(shape)
    return np.array(list(_placed(_nested(iter(tokens)), grid)), np.int64)


def _is_decimal(content: Written, words: list[str]) -> bool:
    """A list such as [12, 34] is decimal. 12 34 and 12:34 are hexadecimal, but 12 134 cannot be."""
    if content.base != 10 or not all(re.fullmatch(r"0|-?[1-9]\d{0,2}", word) for word in words):
        return False
    is_list = bool(re.search(r"[,\[{]|'s?d", content.text))
    return is_list or (len(words) > 1 and any(len(word) != 2 or word < "0" for word in words))


def _from_numbers(numbers: Numbers) -> bytes:
    if np.any((numbers < -128) | (numbers > 255)):  # Java's bytes have a sign
        raise ValueError("expected hexadecimal text, or numbers from 0 to 255")
    return numbers.astype(np.uint8).tobytes()


def _from_words(words: list[str], decimal: bool) -> bytes:
    if decimal:
        return _from_numbers(_numbers(words, 10))
    digits = [
        word[2:].rstrip("uUlL").zfill(2) if word[:2] in ("0x", "0X") else word for word in words
    ]
    if len(digits) > 1 and any(len(word) % 2 for word in digits):
        raise ValueError("bytes must be hexadecimal, two digits for each")
    return files.from_hex("".join(digits), "bytes")


def _literal(text: str) -> bytes | None:
    """The bytes of Python's b'...'."""
    found = re.fullmatch(r"""(?:bytearray\()?(b'.*'|b".*")\)?""", text.strip())
    try:
        value = ast.literal_eval(found[1]) if found else None
    except (SyntaxError, ValueError):
        return None
    return value if isinstance(value, bytes) else None


def byte_pieces(content: Any) -> tuple[bytes, bytes | None]:
    """An entry's content as bytes, and those that follow an ellipsis if it has one."""
    if isinstance(content, bytes | bytearray):
        return bytes(content), None
    if not isinstance(content := _written(content), Written):
        return _from_numbers(as_numbers(content)), None
    if (literal := _literal(content.text)) is not None:
        return literal, None
    words = words_in(content.text)
    decimal = _is_decimal(content, [word for word in words if word != _GAP])
    if _GAP not in words:
        return _from_words(words, decimal), None
    at = words.index(_GAP)
    return _from_words(words[:at], decimal), _from_words(words[at + 1 :], decimal)


def as_byte_string(content: Any, *, may_be_text: bool = False) -> bytes:
    """A whole byte string: hexadecimal, or a list of numbers; failing that, text if it may be."""
    try:
        head, tail = byte_pieces(content)
    except ValueError:
        if not may_be_text or not isinstance(content := _written(content), Written):
            raise
        quoted = re.fullmatch(r"""(["'])(.*)\1""", content.text.strip())
        return (quoted[2] if quoted else content.text.strip()).encode()
    if tail is not None:
        raise ValueError("it is abridged, so it cannot serve as an input")
    return head
