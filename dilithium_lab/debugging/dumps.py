"""Reading another implementation's intermediate values: JSON, a text log, .npz or .hex files."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dilithium_lab._names import normalise
from dilithium_lab.debugging.dump_values import Words, is_numeral, words_in
from dilithium_lab.formats import files

MAX_BYTES = 64 * files.MIB
Source = files.PathLike | Mapping[str, Any]

_SECTIONS = {
    **dict.fromkeys(("keygen", "keygeneration"), "keygen"),
    **dict.fromkeys(("setup", "sign", "signing", "siggen", "output"), "signing"),
    **dict.fromkeys(("verify", "verification", "sigver"), "verification"),
}
_ATTEMPT = re.compile(r"attempt(\d{1,6})")
_COMMENT = re.compile(r"(//|#)[^\r\n]*")
_ASSIGNMENT = re.compile(r"([^\W\d_][\w.'′″ \[\]-]{0,80}?)\s*[=:]\s*(.*)")
_HEX_WITH_COLONS = re.compile(r"([0-9a-fA-F]{2}:)+([0-9a-fA-F]{2})?")
_C_DECLARATION = re.compile(r"^(?:static |const ){0,2}\w{1,20}_t (\w{1,40})(?:\[\w{0,20}\]){0,3}")
_C_MEMBER = re.compile(r"\.(vec|coeffs)\b")
_ELEMENT = re.compile(r"(.+?)\[\s*(\d{1,6})\s*\]")
_MOST_POLYNOMIALS = 12  # in a vector


class Entry(NamedTuple):
    """A value under its label. `section` is None if the dump does not say."""

    section: str | None
    label: str
    content: Any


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
        line = _C_DECLARATION.sub(r"\1", _COMMENT.sub("", whole_line).strip())
        words = words_in(line)
        if len(line) < 100 and (heading := _section(re.sub(r"\W", "", whole_line))):
            section, open_words = heading, None
        elif (
            words
            and (found := _ASSIGNMENT.fullmatch(line))
            and not _HEX_WITH_COLONS.fullmatch(line)
        ):
            open_words = words_in(found[2])
            yield _entry(section, _C_MEMBER.sub("", found[1]), Words(open_words))
        elif words and open_words is not None:
            if all(map(is_numeral, words)):
                open_words += words
            elif sum(map(is_numeral, words)) > max(2, len(words) // 2):
                raise ValueError(f"line {number} mixes numbers with other text")
            else:
                open_words = None


def _gathered(entries: list[Entry]) -> Iterator[Entry]:
    """Joins what was printed a number to a line: `y[2][0] = 5`, `y[2][1] = -7`, ... is `y[2]`."""
    start = 0
    while start < len(entries):
        first = entries[start]
        words: list[str] = []
        name = first.label.rpartition("[")[0]
        for place in range(start, len(entries)):
            entry = entries[place]
            found = _ELEMENT.fullmatch(entry.label)
            element = found and (entry.section, found[1], int(found[2]), len(entry.content.words))
            if element != (first.section, name, len(words), 1):
                break
            words += entry.content.words
        # A few lines of `y[i]` may just as well be the polynomials.
        if len(words) > (1 if name.endswith("]") else _MOST_POLYNOMIALS):
            yield Entry(first.section, name, Words(words))
            start += len(words)
        else:
            yield first
            start += 1


def _from_hex_file(path: Path) -> Entry:
    """As `$readmemh` takes it, but for addresses that leave a gap."""
    words: list[str] = []
    with files.reading(path, MAX_BYTES) as content:
        for word in words_in(_COMMENT.sub("", files.as_text(content))):
            if not word.startswith("@"):
                words.append(word)
            elif word[1:].lower().lstrip("0") != f"{len(words):x}".lstrip("0"):
                raise ValueError(f"the address {word[:20]} should be @{len(words):x}, with no gap")
    return _entry(None, path.stem, Words(words, 16))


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
        return list(_gathered(list(_from_log(text))))


def read_dump(source: Source) -> list[Entry]:
    """The entries of a file, a folder of .hex files or a mapping, in their own order."""
    if isinstance(source, Mapping):
        return list(_from_mapping(source))
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"dump must be a path or a mapping, not {type(source).__name__}")
    return _from_file(source)
