"""Signature files, and messages of any size."""

import base64
import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dilithium_lab._names import choose
from dilithium_lab.core.primitives import messages
from dilithium_lab.formats import files
from dilithium_lab.formats.keys import Key

MAX_BYTES = files.MIB
ENCODINGS = ("raw", "hex", "base64")
KEPT_BYTES = 4 * files.MIB
_HEX_DIGITS = re.compile(r"[\s:]*+(0x)?[0-9a-f:\s]*", re.IGNORECASE)
_CHECKSUM_LINE = re.compile(rb"([0-9a-f]{56,128}) [ *][^\n]+\n?")  # as sha256sum prints it


def encode_signature(signature: bytes, encoding: str) -> bytes:
    """The content of a signature's file."""
    encoding = choose(encoding, ENCODINGS, "encoding")
    if encoding == "raw":
        return signature
    return (signature.hex().encode() if encoding == "hex" else base64.b64encode(signature)) + b"\n"


def decode_signature(content: bytes) -> bytes:
    """The bytes of hex, base64 or base64url text, or else the content, whatever its length."""
    files.refuse_utf16(content)
    with contextlib.suppress(ValueError):
        text = files.as_text(content)
        decode = files.from_hex if _HEX_DIGITS.fullmatch(text) else files.from_base64
        return decode(text, "a signature")
    return content


def read_signature(path: files.PathLike) -> bytes:
    """The signature in a file. An empty one is not bad input: it fails to verify."""
    with files.blaming(os.fspath(path)), files.open_input(path) as stream:
        return decode_signature(files.read_limited(stream, MAX_BYTES))


class Digested(NamedTuple):
    """A message's mu, and the message too if it has at most KEPT_BYTES."""

    mu: bytes
    data: bytes | None


@dataclass(frozen=True)
class Mode:
    """How a message becomes mu, under one of `messages.INTERFACES`."""

    interface: str = "pure"
    context: bytes | None = None
    prehash: str | None = None

    def __post_init__(self) -> None:
        messages.check_interface(self.interface, self.context, self.prehash)

    def digest(self, key: Key, path: files.PathLike) -> Digested:
        """Read a message once, in constant memory."""
        if self.interface in ("mu", "digest"):
            with files.reading(path, MAX_BYTES) as content:
                listed = _CHECKSUM_LINE.fullmatch(content)
                data = decode_signature(listed[1] if listed else content)
                prefix, _ = messages.under(
                    key.scheme, self.interface, data, self.context, self.prehash
                )
            mu = data if prefix is None else messages.hash_mu(key.scheme, key._tr, [prefix, data])
            return Digested(mu, data)
        kept = bytearray()

        def chunks() -> Iterator[bytes]:
            with files.open_input(path) as stream:
                for chunk in messages.chunks_of(stream):
                    if len(kept) <= KEPT_BYTES:
                        kept.extend(chunk)
                    yield chunk

        if self.interface == "pure":
            mu = messages.stream_mu(key.scheme, key._tr, chunks(), self.context, self.prehash)
        else:
            mu = messages.hash_mu(key.scheme, key._tr, chunks())
        return Digested(mu, bytes(kept) if len(kept) <= KEPT_BYTES else None)
