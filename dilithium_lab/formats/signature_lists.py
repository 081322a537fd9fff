"""Files of many signatures, read one signature at a time."""

import io
import re
from collections.abc import Iterator
from tokenize import TokenError
from typing import cast

from numpy.lib import format as npy

from dilithium_lab.formats import files
from dilithium_lab.formats.signatures import decode_signature

_HEAD = 512  # bytes that tell text from signatures, in which a tenth are control characters
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def _from_lines(stream: io.BufferedReader, size: int) -> Iterator[bytes]:
    text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(8 * size), ""), start=1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            content = line.strip().encode()
            signature = decode_signature(content)
            if signature == content:
                raise ValueError(f"line {number} is neither hexadecimal nor base64")
            if len(signature) != size:
                raise ValueError(
                    f"line {number} holds {len(signature):,} bytes, but each line must be one "
                    f"signature of {size:,}"
                )
            yield signature
    finally:
        text.detach()


def _rows_stated(stream: io.BufferedReader, size: int) -> int:
    first = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
    try:
        shape, by_column, dtype = read_header(stream)
    except (TokenError, SyntaxError):
        raise ValueError("the header of the .npy file is damaged") from None
    if by_column or dtype != "uint8" or shape[1:] != (size,):
        raise ValueError(
            f"the array must be uint8 in C order, of shape (signatures, {size}); "
            f"it is {dtype} of shape {shape}"
        )
    return int(shape[0])


def signatures_in(path: files.PathLike, size: int) -> Iterator[bytes]:
    """Signatures of `size` bytes: end to end, as the rows of a .npy array, or one on each line in
    hexadecimal or base64. Empty lines, and those that start with #, are passed over."""
    with files.open_input(path) as source:
        stream: io.BufferedReader = io.BufferedReader(cast("io.RawIOBase", source))
        try:
            head = stream.peek(_HEAD)[:_HEAD]
            files.refuse_utf16(head)
            stated = _rows_stated(stream, size) if head.startswith(npy.MAGIC_PREFIX) else None
            if stated is None and not _CONTROL.search(head):
                yield from _from_lines(stream, size)
            count = 0
            while signature := stream.read(size):
                if len(signature) != size:
                    raise ValueError(
                        f"{len(signature):,} bytes are left over after the last whole signature "
                        f"of {size:,}; is the file cut short, or of another scheme?"
                    )
                count += 1
                yield signature
            if stated not in (None, count):
                raise ValueError(
                    f"the array's header states {stated:,} rows, and the file holds {count:,}: "
                    f"it {'is cut short' if count < (stated or 0) else 'was added to'}"
                )
        finally:
            stream.detach()  # standard input is not ours to close
