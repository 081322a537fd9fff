"""The text of NIST's known-answer (.rsp) files."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dilithium_lab.formats import files

MAX_BYTES = 128 * files.MIB  # NIST's largest for Dilithium has 3.1 MB, and `kat` writes up to 91.
MAX_LINES = 100_000
_NUMBERS = ("count", "mlen", "smlen")


class Record(NamedTuple):
    """One record, with its fields in the file's order. `sm` is the signature, then `msg`."""

    number: int
    seed: bytes
    mlen: int
    msg: bytes
    pk: bytes
    sk: bytes
    smlen: int
    sm: bytes

    def __repr__(self) -> str:
        return f"<record with count = {self.number}>"


FIELDS = ("count", *Record._fields[1:])


def format_record(record: Record) -> bytes:
    """The record's eight lines."""
    values = (value.hex().upper() if isinstance(value, bytes) else value for value in record)
    return "".join(f"{f} = {value}\n" for f, value in zip(FIELDS, values, strict=True)).encode()


def format_file(title: str, records: Iterable[Record]) -> bytes:
    """A whole file, byte for byte as NIST's generator writes it."""
    return f"# {title}\n\n".encode() + b"".join(format_record(r) + b"\n" for r in records)


def parse(content: bytes) -> tuple[str, list[Record]]:
    """The comments above the first record, and the records. Errors name the line."""
    lines = re.split(r"\r\n?|\n", files.as_text(content), maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise ValueError(f"the file has more than the limit of {MAX_LINES} lines")
    records = [_record(start, fields) for start, fields in _group(lines)]
    if not records:
        raise ValueError("no records; each starts with a line such as 'count = 0'")
    title = next((line.strip("# \t") for line in lines if line.lstrip().startswith("#")), "")
    return title, records


def _group(lines: list[str]) -> Iterator[tuple[int, dict[str, int | bytes]]]:
    """Each record's first line number and its fields. A record starts at its count."""
    start = 0
    fields: dict[str, int | bytes] = {}
    for number, line in enumerate(lines, start=1):
        if not (line := line.partition("#")[0].strip()):
            continue
        name, equals, text = line.partition("=")
        name = name.strip().lower()
        if name == "count" and fields:
            yield start, fields
            fields = {}
        with files.blaming(f"line {number}"):
            if not equals or name not in FIELDS:
                raise ValueError(f"expected 'field = value', with a field from {', '.join(FIELDS)}")
            if name in fields:
                raise ValueError(f"{name} is given twice in one record")
            start = start if fields else number
            fields[name] = _value(name, text.strip())
    if fields:
        yield start, fields


def _value(name: str, text: str) -> int | bytes:
    if not text and name != "msg":
        raise ValueError(f"{name} has no value, as in a request (.req) file")
    if name not in _NUMBERS:
        return files.from_hex(text, name)
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise ValueError(f"{name} must be a whole number")
    return int(text)


def _record(start: int, fields: dict[str, int | bytes]) -> Record:
    if missing := [name for name in FIELDS if name not in fields]:
        raise ValueError(f"line {start}: the record that starts here has no {', '.join(missing)}")
    if fields["mlen"] == 0 and fields["msg"] == b"\0":
        fields["msg"] = b""  # NIST's generator prints an empty string as 00.
    return Record._make(fields[name] for name in FIELDS)
