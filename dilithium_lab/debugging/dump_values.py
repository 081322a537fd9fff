"""A value in someone else's dump, as coefficients or as bytes, however it was printed."""

import re
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.formats import files

Numbers = NDArray[np.int64]

_ELLIPSIS = "..."
_NUMPY_WRAPPING = re.compile(r"\barray\(|\bdtype=\w+|\bshape=\([\d, ]{0,40}\)")
_VERILOG_HEX = re.compile(r"\b\d{1,2}'[sS]?[hH]")
_PUNCTUATION = re.compile(r"[\s,;:\"'()\[\]{}]+")
_NUMBER = re.compile(r"[-+]?(0[xX])?[0-9a-fA-F]+")


class Words(NamedTuple):
    """Numbers as they were written. Whether "10" is a byte or a decimal depends on the value."""

    words: list[str]
    base: int = 10


def words_in(text: str) -> list[str]:
    """What stands between the brackets and separators.

    >>> words_in("array([1, -2,…], dtype=int32)"), words_in("24'hffaf66")
    (['1', '-2', '...'], ['0xffaf66'])
    """
    text = _VERILOG_HEX.sub("0x", _NUMPY_WRAPPING.sub(" ", text))
    text = re.sub(r"\.{3,}|…", f" {_ELLIPSIS} ", text)
    return [word for word in _PUNCTUATION.split(text) if word]


def is_numeral(word: str) -> bool:
    """Whether the word can be part of a value."""
    return word == _ELLIPSIS or bool(_NUMBER.fullmatch(word))


def _written(content: Any) -> Any:
    return Words(words_in(content)) if isinstance(content, str) else content


def is_abridged(content: Any) -> bool:
    """Whether an ellipsis stands for some of the value."""
    content = _written(content)
    return isinstance(content, Words) and _ELLIPSIS in content.words


def _leading(content: Words) -> list[str]:
    """Past an ellipsis, the places of the words are unknown."""
    return list(takewhile(_ELLIPSIS.__ne__, content.words))


def _number(word: str, base: int) -> int:
    try:
        return int(word, 16 if "x" in word.lower() else base)
    except ValueError:
        advice = "; hexadecimal needs 0x, or a .hex file" if is_numeral(word) else ""
        raise ValueError(f"{word[:20]!r} is not a whole number{advice}") from None


def as_numbers(content: Any) -> Numbers:
    """An entry's content as coefficients, in a row."""
    if isinstance(content := _written(content), Words):
        content = [_number(word, content.base) for word in _leading(content)]
    try:
        array = np.ravel(content)
    except ValueError:
        raise ValueError("its lists have different lengths") from None
    if array.dtype.kind == "U":
        return as_numbers(Words(array.tolist()))
    if array.dtype.kind == "f" and np.all((np.abs(array) < 2**53) & (array == np.round(array))):
        return array.astype(np.int64)
    if array.dtype.kind not in "iub":
        raise ValueError("expected whole numbers of at most 64 bits")
    return array.astype(np.int64)


def as_byte_string(content: Any) -> bytes:
    """An entry's content as bytes: hexadecimal text, or a list of numbers below 256."""
    if isinstance(content, bytes | bytearray):
        return bytes(content)
    if isinstance(content := _written(content), Words):
        words = [word.lower() for word in _leading(content)]
        digits = [word[2:].zfill(2) if word.startswith("0x") else word for word in words]
        if len(digits) > 1 and any(len(word) % 2 for word in digits):
            raise ValueError("bytes must be hexadecimal, two digits for each")
        return files.from_hex("".join(digits), "bytes")
    numbers = as_numbers(content)
    if np.any((numbers < 0) | (numbers > 255)):
        raise ValueError("expected hexadecimal text, or numbers from 0 to 255")
    return numbers.astype(np.uint8).tobytes()
