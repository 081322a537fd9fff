"""Reading another implementation's intermediate values: JSON, a text log, .npz or .hex files."""

import io
import math
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from dilithium_lab.debugging import labels, logs
from dilithium_lab.debugging.dump_values import LONGEST, words_in
from dilithium_lab.debugging.entries import UNKNOWN, Dump, Entry, shape_of
from dilithium_lab.formats import files

MAX_BYTES = 64 * files.MIB
Source = files.PathLike | Mapping[str, Any]
_HEAD_BYTES = 2**16
_ABOUT_OUR_FILE = ("format", "version", "strategy", "backend", "form", "caveats")
_OUR_HEX_HEADING = re.compile(r"\S+: (?:(\d+) bytes|((?:\[\d+\])+) 24-bit words, .*|a 24-bit word)")


def _read_mapping(mapping: Mapping[Any, Any], dump: Dump, section: str | None = None) -> None:
    section = labels.section_named(f"attempt{mapping.get('attempt')!s:.9}") or section
    is_ours = "format" in mapping and str(mapping["format"]) == "dilithium-lab trace"
    for key, content in mapping.items():
        within, label = labels.split_label(section, str(key))
        named = labels.section_named(label)
        is_list = isinstance(content, list) and {isinstance(c, Mapping) for c in content} == {True}
        if is_ours and label in _ABOUT_OUR_FILE and (label != "version" or content == 1):
            continue
        if not (is_list or isinstance(content, Mapping)):
            if labels.meanings(label):
                dump.add(Entry(within, label, content))
            elif isinstance(content, bytes) or dump.has_number(f"{label} {content}"):
                dump.leave_out(label, UNKNOWN, None)
            continue
        if not named and dump.has_number(label):
            dump.leave_out(label, UNKNOWN, None)
        for place, member in enumerate(content if is_list else [content]):
            _read_mapping(member, dump, f"attempt{place}" if is_list else named or section)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members:
            raise ValueError(f'{name[:40]!r} appears twice; put attempts in an "attempts" list')
        members[name] = value
    return members


def _from_json(content: bytes) -> dict[str, Any]:
    document = files.from_json(content, _unique)
    return document if isinstance(document, dict) else {"list": document}


def _from_npz(content: bytes) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_BYTES // files.MIB} MiB")
            streams = [(name, io.BytesIO(archive.read(name))) for name in archive.namelist()]
        arrays = [(n.removesuffix(".npy"), np.lib.format.read_array(s)) for n, s in streams]
        if any(stream.read(1) for _, stream in streams):
            raise ValueError("an array holds more than its header states")
        return _unique(arrays)
    except Exception as error:  # zipfile, zlib and numpy's parser raise a dozen kinds between them
        raise ValueError(f"not a .npz file that can be read: {error!s:.200}") from None


def _read_hex_file(path: Path, dump: Dump) -> None:
    """As `$readmemh` takes it and `$writememh` writes it, but for addresses that leave a gap."""
    words: list[str] = []
    stated = None
    with files.reading(path, LONGEST // 2) as content:
        for number, line in enumerate(files.as_text(content).splitlines(), start=1):
            if line.isalnum() and not line.startswith(("0x", "0X")):  # as nearly all are
                words.append(f"0x{line}")
                continue
            data, remark, *_ = *re.split(r"\s*(?://|#)\s*", line.strip(), maxsplit=1), ""
            if not data and re.fullmatch("0x[0-9a-f]+", remark):
                data = f"@{remark[2:]}"
            elif stated is None and not words and _OUR_HEX_HEADING.fullmatch(remark):
                stated = math.prod(map(int, re.findall(r"(?<=\[)\d+|\d+(?= bytes)", remark)))
            elif dump.has_number(remark):
                dump.leave_out(shape_of(remark), "a comment has a number", (number,) * 2, remark)
            for word in words_in(data.replace("_", "")):
                if not word.startswith("@"):
                    words.append(re.sub(r"(?i)^(-?)(0x)?", r"\g<1>0x", word))
                elif word[1:].lower().lstrip("0") != f"{len(words):x}".lstrip("0"):
                    raise ValueError(f"the address {word[:20]} should be @{len(words):x}")
        if stated not in (None, len(words)):
            raise ValueError(f"its first line states {stated} words, and it holds {len(words)}")
    dump.add(Entry(*labels.split_label(None, path.stem), " ".join(words)))


def _read_folder(folder: Path, dump: Dump) -> None:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or dump.ignores(path.name):
            continue
        is_small = path.is_file() and path.stat().st_size < _HEAD_BYTES
        if path.is_file() and path.suffix.lower() == ".hex":
            _read_hex_file(path, dump)
        elif not is_small or dump.has_number(path.read_text("latin-1")):
            dump.leave_out(path.name, "in a folder, only .hex files are read", None)


def _lines(rest: bytes, stream: BinaryIO) -> Iterator[str]:
    """The text's lines, with no more than a piece of it in memory."""
    size = len(rest)
    while piece := stream.read(files.MIB // 4):
        if (size := size + len(piece)) > MAX_BYTES or len(rest) > LONGEST:
            raise ValueError(f"the limit is {MAX_BYTES >> 20} MiB, and {LONGEST >> 20} in a line")
        *whole, rest = (rest + piece).splitlines(keepends=True)
        yield from files.as_text(b"".join(whole)).splitlines()
    yield from files.as_text(rest).splitlines()


def _read_file(path: files.PathLike, dump: Dump) -> None:
    with files.open_input(path) as stream:
        if not (head := stream.read(_HEAD_BYTES)):
            raise ValueError("the file is empty")
        is_json = re.match(rb"(\xef\xbb\xbf)?\s*(\[\s*)?\{", head) or str(path).endswith(".json")
        if not (is_json or head.startswith(b"PK\3\4")):
            logs.read_log(_lines(head, stream), dump)
            return
        try:
            content = head + files.read_limited(stream, MAX_BYTES)
            _read_mapping(_from_json(content) if is_json else _from_npz(content), dump)
        except RecursionError:
            raise ValueError("the JSON is nested too deeply") from None


def read_dump(source: Source, scheme: str, ignore: str | Iterable[str] = ()) -> Dump:
    """A file, a folder of .hex files or a mapping, less the labels that `ignore` matches."""
    dump = Dump(scheme, ignore)
    if isinstance(source, Mapping):
        _read_mapping(source, dump)
    elif not isinstance(source, str | os.PathLike):
        raise TypeError(f"dump must be a path or a mapping, not {type(source).__name__}")
    elif not os.fspath(source):
        raise ValueError("the dump's name is empty")
    elif (path := files.input_path(source)).is_dir() and not files.is_pipe(source):
        _read_folder(path, dump)
    elif path.suffix.lower() == ".hex":
        _read_hex_file(path, dump)
    else:
        _read_file(source, dump)
    return dump
