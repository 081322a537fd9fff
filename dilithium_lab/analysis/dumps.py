"""Reading another implementation's intermediate values: JSON, a text log, .npz or .hex files."""

from __future__ import annotations

import io
import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dilithium_lab._names import normalise
from dilithium_lab.formats import files

MAX_BYTES = 64 * files.MIB
Source = files.PathLike | Mapping[str, Any]
Numbers = NDArray[np.int64]

_SECTIONS = {
    **dict.fromkeys(("keygen", "keygeneration"), "keygen"),
    **dict.fromkeys(("setup", "sign", "signing", "siggen", "output"), "signing"),
    **dict.fromkeys(("verify", "verification", "sigver"), "verification"),
}
_ATTEMPT = re.compile(r"attempt(\d{1,6})")
_COMMENT = re.compile(r"(//|#)[^\r\n]*")
_ASSIGNMENT = re.compile(r"([A-Za-z][\w.' \[\]-]{0,80}?)\s*[=:]\s*(.*)")
_HEX_WITH_COLONS = re.compile(r"([0-9a-fA-F]{2}:)+([0-9a-fA-F]{2})?")
_PUNCTUATION = re.compile(r"[\s,;:\"'()\[\]{}]+")
_WORD = re.compile(r"[-+]?(0[xX])?[0-9a-fA-F]+")


class Words(NamedTuple):
    """Numbers as they were written. Whether "10" is a byte or a decimal depends on the value."""

    words: list[str]
    base: int = 10


class Entry(NamedTuple):
    """A value under its label. `section` is None if the dump does not say."""

    section: str | None
    label: str
    content: Any


def _words(text: str) -> list[str]:
    return [word for word in _PUNCTUATION.split(text) if word]


def _number(word: str, base: int) -> int:
    try:
        return int(word, 16 if "x" in word.lower() else base)
    except ValueError:
        advice = "; hexadecimal needs 0x, or a .hex file" if _WORD.fullmatch(word) else ""
        raise ValueError(f"{word[:20]!r} is not a whole number{advice}") from None


def as_numbers(content: Any) -> Numbers:
    """An entry's content as coefficients, in a row."""
    if isinstance(content, str):
        content = Words(_words(content))
    if isinstance(content, Words):
        content = [_number(word, content.base) for word in content.words]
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
    if isinstance(content, str):
        content = Words(_words(content))
    if isinstance(content, Words):
        digits = [word.lower().removeprefix("0x") for word in content.words]
        if len(digits) > 1 and any(len(word) % 2 for word in digits):
            raise ValueError("bytes must be hexadecimal, two digits for each")
        return files.from_hex("".join(digits), "bytes")
    numbers = as_numbers(content)
    if np.any((numbers < 0) | (numbers > 255)):
        raise ValueError("expected hexadecimal text, or numbers from 0 to 255")
    return numbers.astype(np.uint8).tobytes()


def _section(name: str) -> str | None:
    plain = normalise(name)
    if numbered := _ATTEMPT.fullmatch(plain):
        return f"attempt{int(numbered[1])}"
    return _SECTIONS.get(plain)


def _entry(section: str | None, label: str, content: Any) -> Entry:
    """A label may begin with its section, as in "attempt0.y"."""
    head, dot, rest = label.partition(".")
    if dot and (named := _section(head)):
        return Entry(named, rest, content)
    return Entry(section, label, content)


def _from_mapping(mapping: Mapping[Any, Any], section: str | None = None) -> Iterator[Entry]:
    for label, content in mapping.items():
        if isinstance(content, Mapping):
            yield from _from_mapping(content, _section(str(label)) or section)
        elif isinstance(content, list) and content and all(isinstance(c, Mapping) for c in content):
            yield from _from_attempts(content)
        elif content is not None:
            yield _entry(section, str(label), content)


def _from_attempts(attempts: Iterable[Mapping[Any, Any]]) -> Iterator[Entry]:
    for place, attempt in enumerate(attempts):
        if (section := _section(f"attempt{attempt.get('attempt', place)}")) is None:
            raise ValueError(f"attempt {place} of the list has a number that is not whole")
        yield from _from_mapping({n: v for n, v in attempt.items() if n != "attempt"}, section)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members:
            raise ValueError(f'{name[:40]!r} appears twice; put attempts in an "attempts" list')
        members[name] = value
    return members


def _from_json(text: str) -> list[Entry]:
    try:
        document = json.loads(text, object_pairs_hook=_unique)
        return list(_from_mapping(document if isinstance(document, dict) else {"list": document}))
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def _from_log(text: str) -> Iterator[Entry]:
    """`name = values`, on as many lines as they take. Other lines are headings or passed over."""
    section: str | None = None
    open_words: list[str] | None = None
    for number, whole_line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", whole_line).strip()
        words = _words(line)
        if len(line) < 100 and (heading := _section(re.sub(r"\W", "", whole_line))):
            section, open_words = heading, None
        elif (found := _ASSIGNMENT.fullmatch(line)) and not _HEX_WITH_COLONS.fullmatch(line):
            open_words = _words(found[2])
            yield _entry(section, found[1], Words(open_words))
        elif words and open_words is not None:
            if all(map(_WORD.fullmatch, words)):
                open_words += words
            elif sum(map(bool, map(_WORD.fullmatch, words))) > max(2, len(words) // 2):
                raise ValueError(f"line {number} mixes numbers with other text")
            else:
                open_words = None


def _from_hex_file(path: Path) -> Entry:
    with files.reading(path, MAX_BYTES) as content:
        text = files.as_text(content)
    return _entry(None, path.stem, Words(_words(_COMMENT.sub("", text)), 16))


def _from_npz(content: bytes) -> list[Entry]:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            if sum(member.file_size for member in arrays.zip.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES // files.MIB} MiB")
            return list(_from_mapping(arrays))
    except (zipfile.BadZipFile, EOFError) as error:
        raise ValueError(f"not a .npz file: {error}") from None


def _from_file(path: files.PathLike) -> list[Entry]:
    if Path(path).is_dir():
        found = sorted(p for p in Path(path).iterdir() if p.suffix.lower() == ".hex")
        return [_from_hex_file(p) for p in found if not p.name.startswith(".")]
    if Path(path).suffix.lower() == ".hex":
        return [_from_hex_file(Path(path))]
    with files.reading(path, MAX_BYTES) as content:
        if content.startswith(b"PK\3\4"):
            return _from_npz(content)
        text = files.as_text(content)
        if Path(path).suffix.lower() == ".json" or re.match(r"\s*(\[\s*)?\{", text):
            return _from_json(text)
        return list(_from_log(text))


def read_dump(source: Source) -> list[Entry]:
    """The entries of a file, a folder of .hex files or a mapping, in their own order."""
    if isinstance(source, Mapping):
        return list(_from_mapping(source))
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"dump must be a path or a mapping, not {type(source).__name__}")
    return _from_file(source)
