"""Reading files up to a limit, and writing them without losing anything. "-" is a pipe."""

import base64
import contextlib
import io
import json
import os
import re
import stat
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from dilithium_lab._files import Output, naming, writing
from dilithium_lab._paths import missing_part, user_path
from dilithium_lab._text import may_be_secret

PathLike = str | os.PathLike[str]
PIPE = "-"
MIB = 2**20
_UTF16 = re.compile(rb"(\xff\xfe|\xfe\xff)?\0?([\t-~]\0){12}")
_LONGEST_NAME = 255


def is_pipe(path: PathLike | None) -> bool:
    """Whether the path stands for standard input or output."""
    return path is not None and os.fspath(path) == PIPE


@contextlib.contextmanager
def blaming(place: object, also: type[Exception] = ValueError) -> Iterator[None]:
    """Put the name of a file, line or case in front of a ValueError's message."""
    try:
        yield
    except (ValueError, also) as error:
        raise ValueError(f"{'standard input' if place == PIPE else place}: {error}") from None


def input_path(path: PathLike) -> Path:
    """The path of something to read. If there is no such thing, its name may be a key that was
    given by mistake, which the error then leaves out."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"expected the path of a file, not {type(path).__name__}")
    if may_be_secret(missing_part(path)):
        raise FileNotFoundError(
            "no such file or folder; the name is not shown, as it may be a key in place of a path"
        )
    return user_path(path)


@contextlib.contextmanager
def open_input(path: PathLike) -> Iterator[BinaryIO]:
    """The file, or standard input, for reading bytes. A ValueError in the block gets its name."""
    if is_pipe(path) and sys.stdin is None:
        raise OSError("standard input is closed")
    with blaming(os.fspath(path)):
        if is_pipe(path):
            yield sys.stdin.buffer
        else:
            with input_path(path).open("rb") as stream:
                yield stream


def read_limited(stream: BinaryIO | io.BufferedIOBase, limit: int) -> bytes:
    """All of a stream, or a ValueError as soon as it has given more than `limit` bytes."""
    content = io.BytesIO()
    while piece := stream.read(MIB // 16):  # One read would allocate the whole limit.
        if content.tell() + content.write(piece) > limit:
            most = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // 1024} KiB"
            raise ValueError(f"the content is larger than the limit of {most}")
    return content.getvalue()


@contextlib.contextmanager
def reading(path: PathLike, limit: int) -> Iterator[bytes]:
    """A file's content. A ValueError raised while it is parsed gets the file's name."""
    with open_input(path) as stream:
        if not (content := read_limited(stream, limit)):
            raise ValueError("the file is empty")
        yield content


def refuse_utf16(content: bytes) -> None:
    """Name the cause for text that was saved as UTF-16, as PowerShell's > saves it."""
    if _UTF16.match(content):
        raise ValueError("this is UTF-16, not UTF-8 text; save it as UTF-8")


def as_text(content: bytes) -> str:
    """The content as UTF-8, less a byte-order mark."""
    refuse_utf16(content)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"not UTF-8 text (at byte {error.start}); save it as UTF-8") from None


def _agreeing(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if members.setdefault(name, value) != value:
            raise ValueError(f"an object gives {name[:40]!r} two different values")
    return members


def from_json(content: bytes, members: Callable[[list[Any]], Any] = _agreeing) -> Any:
    """The document. `members` makes each object from its names and values."""
    try:
        return json.loads(as_text(content), object_pairs_hook=members)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def from_hex(text: str, what: str) -> bytes:
    """The bytes of hexadecimal text. The error does not quote it: it may be a secret.

    >>> from_hex("0x0A:ff 00", "seed").hex()
    '0aff00'
    """
    try:
        return bytes.fromhex("".join(text.lower().replace(":", " ").split()).removeprefix("0x"))
    except ValueError:
        raise ValueError(f"{what} must be hexadecimal, two digits for each byte") from None


def from_base64(text: str, what: str) -> bytes:
    """The bytes of base64 or base64url text, with or without its padding.

    >>> from_base64("-_8", "key") == from_base64("+/8=", "key") == b"\\xfb\\xff"
    True
    """
    packed = "".join(text.split()).rstrip("=").replace("-", "+").replace("_", "/")
    try:
        return base64.b64decode(packed + "=" * (-len(packed) % 4), validate=True)
    except ValueError:
        raise ValueError(f"{what} is not valid base64") from None


def check_writable(path: PathLike, *, overwrite: bool) -> None:
    """Raise what `write` would for a file that is in the way or a folder that is missing."""
    if is_pipe(path):
        return
    target = user_path(path)
    if not os.path.isdir(target.parent) or len(target.name) > _LONGEST_NAME:  # noqa: PTH112
        input_path(path)
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {target.parent}")
    if os.path.lexists(target) and not overwrite and not _is_device(target):
        raise FileExistsError(f"{target} exists; replace it with --force (overwrite=True)")


def check_distinct(output: PathLike, *others: PathLike | None) -> None:
    """Refuse an output that would replace one of the other files, even when forced."""
    if is_pipe(output) or _is_device(user_path(output)):
        return
    if any(path and not is_pipe(path) and _real(path) == _real(output) for path in others):
        raise ValueError(f"{output} is named twice; writing it would destroy the other content")


def check_one_pipe(*inputs: PathLike | None) -> None:
    """Refuse to read two things from standard input."""
    if sum(map(is_pipe, inputs)) > 1:
        raise ValueError("only one of the inputs can come from standard input")


def make_folder(path: PathLike) -> Path:
    """The folder for several outputs, made if need be."""
    if is_pipe(path):
        raise ValueError("several files cannot go to standard output; name a folder")
    folder = user_path(path)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write(path: PathLike, content: bytes, *, overwrite: bool, private: bool = False) -> None:
    """Write a file. A private one has mode 0600 from its first byte, even if it replaces one."""
    write_together([Output(path, content, private)], overwrite=overwrite)


def write_together(outputs: Sequence[Output], *, overwrite: bool) -> None:
    """Write outputs that belong together. If one of them fails, no file is made or replaced."""
    for output in outputs:
        check_writable(output.path, overwrite=overwrite)
    streams = [o for o in outputs if is_pipe(o.path) or _is_device(user_path(o.path))]
    stored = (o._replace(path=user_path(o.path)) for o in outputs if o not in streams)
    with writing(stored, overwrite=overwrite):
        for output in streams:  # These cannot be taken back, so they wait until the rest is ready.
            with naming("standard output" if is_pipe(output.path) else output.path):
                _send(output)


def _send(output: Output) -> None:
    if not is_pipe(output.path):
        user_path(output.path).write_bytes(output.content)
        return
    if output.private and _others_can_read(sys.stdout):
        warnings.warn(
            "the private key goes to a file that others can read; --out gives it mode 0600",
            stacklevel=2,
        )
    sys.stdout.buffer.write(output.content)
    sys.stdout.buffer.flush()


def _others_can_read(stream: TextIO) -> bool:
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except io.UnsupportedOperation:  # as in a notebook
        return False
    return stat.S_ISREG(mode) and bool(mode & (stat.S_IRGRP | stat.S_IROTH))


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(user_path(path)))  # Path.resolve has a RuntimeError for a loop.


def _is_device(target: Path) -> bool:
    """Whether it is something like /dev/null, which is written to and never replaced."""
    return os.path.lexists(target) and (target.is_char_device() or target.is_fifo())
