"""Reading another implementation's intermediate values: JSON, a text log, .npz or .hex files."""

from __future__ import annotations

import fnmatch
import functools
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from dilithium_lab.debugging import logs
from dilithium_lab.debugging.dump_values import Written, is_line_of_numbers, words_in
from dilithium_lab.debugging.entries import Dump, Entry, section_named, split_label
from dilithium_lab.formats import files

MAX_BYTES = 64 * files.MIB
Source = files.PathLike | Mapping[str, Any]
_HEAD_BYTES = 2**16


def _from_mapping(mapping: Mapping[Any, Any], section: str | None = None) -> Iterator[Entry]:
    for label, content in mapping.items():
        if isinstance(content, Mapping):
            yield from _from_mapping(content, section_named(str(label)) or section)
        elif isinstance(content, list) and content and all(isinstance(c, Mapping) for c in content):
            yield from _from_attempts(content)
        elif content is not None:
            yield Entry(*split_label(section, str(label)), content)


def _from_attempts(attempts: Iterable[Mapping[Any, Any]]) -> Iterator[Entry]:
    for place, attempt in enumerate(attempts):
        if (section := section_named(f"attempt{attempt.get('attempt', place)}")) is None:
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


def _from_hex_file(path: Path, dump: Dump) -> Entry:
    """As `$readmemh` takes it, but for addresses that leave a gap."""
    words: list[str] = []
    with files.reading(path, logs.LONGEST_VALUE) as content:
        for number, line in enumerate(files.as_text(content).splitlines(), start=1):
            data, _, remark = line.partition("//")[0].partition("#")
            if is_line_of_numbers(remark.strip()):  # this format has no such comment
                dump.leave_out(path.name, "numbers after #", (number, number))
            for word in words_in(data):
                if not word.startswith("@"):
                    words.append(word)
                elif word[1:].lower().lstrip("0") != f"{len(words):x}".lstrip("0"):
                    raise ValueError(
                        f"the address {word[:20]} should be @{len(words):x}, with no gap"
                    )
    return Entry(*split_label(None, path.stem), Written(" ".join(words), 16))


def _from_folder(folder: Path, dump: Dump, is_waived: Callable[[str], bool]) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or not path.is_file() or is_waived(path.name):
            continue
        if path.suffix.lower() == ".hex":
            yield _from_hex_file(path, dump)
            continue
        with path.open(encoding="utf-8", errors="replace") as stream:
            if any(map(is_line_of_numbers, stream.read(_HEAD_BYTES).splitlines())):
                dump.leave_out(path.name, "in a folder, only .hex files are read", None)


def _from_npz(content: bytes) -> list[Entry]:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            if sum(member.file_size for member in arrays.zip.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES // files.MIB} MiB")
            return list(_from_mapping(arrays))
    except Exception as error:  # zipfile, zlib and numpy's parser raise a dozen kinds between them
        raise ValueError(f"not a .npz file that can be read: {error!s:.200}") from None


def _lines(head: bytes, stream: BinaryIO) -> Iterator[str]:
    """The text's lines, with no more than a piece of it in memory."""
    size, rest = 0, b""
    for piece in chain([head], iter(lambda: stream.read(files.MIB), b"")):
        if (size := size + len(piece)) > MAX_BYTES:
            raise ValueError(
                f"the content is larger than the limit of {MAX_BYTES // files.MIB} MiB"
            )
        # A CR at the very end may be half of a CR LF.
        end = max(piece.rfind(b"\n"), piece.rfind(b"\r", 0, -1)) + 1
        if end:
            yield from files.as_text(rest + piece[:end]).splitlines()
        rest = piece[end:] if end else rest + piece
        if len(rest) > logs.LONGEST_VALUE:
            raise ValueError(
                f"a line is longer than the limit of {logs.LONGEST_VALUE // files.MIB} MiB"
            )
    yield from files.as_text(rest).splitlines()


def _from_file(path: files.PathLike, dump: Dump, is_waived: Callable[[str], bool]) -> list[Entry]:
    """A log goes straight into the dump. Other files give their entries."""
    if not os.fspath(path):
        raise ValueError("the dump's name is empty")
    if (target := files.input_path(path)).is_dir() and not files.is_pipe(path):
        return list(_from_folder(target, dump, is_waived))
    if target.suffix.lower() == ".hex":
        return [_from_hex_file(target, dump)]
    with files.blaming(os.fspath(path)), files.open_input(path) as stream:
        if not (head := stream.read(_HEAD_BYTES)):
            raise ValueError("the file is empty")
        is_json = target.suffix.lower() == ".json" or re.match(
            rb"(\xef\xbb\xbf)?\s*(\[\s*)?\{", head
        )
        if not (is_json or head.startswith(b"PK\3\4")):
            logs.read_log(_lines(head, stream), dump, is_waived)
            return []
        content = head + files.read_limited(stream, MAX_BYTES)
        return _from_npz(content) if head.startswith(b"PK") else _from_json(files.as_text(content))


def read_dump(source: Source, ignore: str | Iterable[str] = ()) -> Dump:
    """A file, a folder of .hex files or a mapping, less the labels that `ignore` matches."""
    patterns = [ignore] if isinstance(ignore, str) else list(ignore)
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise TypeError("ignore must be labels, as text")

    @functools.lru_cache(maxsize=4096)
    def is_waived(label: str) -> bool:
        return any(label == p or fnmatch.fnmatchcase(label.partition("[")[0], p) for p in patterns)

    dump = Dump()
    if isinstance(source, Mapping):
        entries = list(_from_mapping(source))
    elif isinstance(source, str | os.PathLike):
        entries = _from_file(source, dump, is_waived)
    else:
        raise TypeError(f"dump must be a path or a mapping, not {type(source).__name__}")
    for entry in entries:
        if not is_waived(entry.label):
            dump.add(entry)
    return dump
