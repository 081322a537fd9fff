"""Files of many signatures, read one signature at a time."""

import contextlib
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


def _from_lines(text: io.TextIOWrapper, size: int) -> Iterator[bytes]:
    for number, line in enumerate(iter(lambda: text.readline(8 * size), ""), start=1):
        if not (content := line.strip().encode()) or content.startswith(b"#"):
            continue
        if (signature := decode_signature(content)) == content:
            raise ValueError(f"line {number} is neither hexadecimal nor base64")
        if len(signature) != size:
            raise ValueError(
                f"line {number} holds {len(signature):,} bytes, but each line must be one "
                f"signature of {size:,}"
            )
        yield signature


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
    with files.open_input(path) as source, contextlib.ExitStack() as wrappers:
        stream: io.BufferedReader = io.BufferedReader(cast("io.RawIOBase", source))
        wrappers.callback(stream.detach)  # standard input is not ours to close
        files.refuse_utf16(head := stream.peek(_HEAD)[:_HEAD])
        stated = _rows_stated(stream, size) if head.startswith(npy.MAGIC_PREFIX) else None
        if stated is None and not _CONTROL.search(head):
            wrappers.callback((text := io.TextIOWrapper(stream, "utf-8-sig", "replace")).detach)
            yield from _from_lines(text, size)
        count = 0
        while len(signature := stream.read(size)) == size:
            count += 1
            yield signature
        if signature:
            raise ValueError(
                f"{len(signature):,} bytes are left over after the last whole signature "
                f"of {size:,}; is the file cut short, or of another scheme?"
            )
        if stated is not None and stated != count:
            raise ValueError(
                f"the array's header states {stated:,} rows, and the file holds {count:,}: "
                f"it {'is cut short' if count < stated else 'was added to'}"
            )
