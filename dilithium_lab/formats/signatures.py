"""Signature files, and messages of any size."""

import base64
import contextlib
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dilithium_lab._names import choose
from dilithium_lab.core import messages
from dilithium_lab.formats import files
from dilithium_lab.formats.keys import Key

MAX_BYTES = files.MIB
ENCODINGS = ("raw", "hex", "base64")
KEPT_BYTES = 4 * files.MIB
_CHUNK_BYTES = files.MIB


def encode_signature(signature: bytes, encoding: str) -> bytes:
    """The content of a signature's file."""
    encoding = choose(encoding, ENCODINGS, "encoding")
    if encoding == "raw":
        return signature
    return (signature.hex().encode() if encoding == "hex" else base64.b64encode(signature)) + b"\n"


def decode_signature(content: bytes) -> bytes:
    """The signature in hex or base64 text, or else the content itself, whatever its length."""
    with contextlib.suppress(ValueError):
        text = files.as_text(content)
        with contextlib.suppress(ValueError):
            return files.from_hex(text, "a signature")
        return base64.b64decode("".join(text.split()), validate=True)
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
    """How a message becomes mu: "pure" (with any context and pre-hash), "internal" or "mu"."""

    interface: str = "pure"
    context: bytes | None = None
    prehash: str | None = None

    def __post_init__(self) -> None:
        if self.interface != "pure" and (self.context or self.prehash):
            raise ValueError(f"the {self.interface} interface takes no context and no pre-hash")

    def digest(self, key: Key, path: files.PathLike) -> Digested:
        """Read a message once, in constant memory."""
        if self.interface == "mu":
            with files.reading(path, MAX_BYTES) as content:
                mu = messages.from_mu(key.scheme, decode_signature(content)).data
            return Digested(mu, mu)
        kept = bytearray()

        def chunks() -> Iterator[bytes]:
            with files.open_input(path) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    if len(kept) <= KEPT_BYTES:
                        kept.extend(chunk)
                    yield chunk

        mu = self._mu(key, chunks())
        return Digested(mu, bytes(kept) if len(kept) <= KEPT_BYTES else None)

    def _mu(self, key: Key, chunks: Iterator[bytes]) -> bytes:
        if self.interface == "pure":
            return messages.stream_mu(key.scheme, key._tr, chunks, self.context, self.prehash)
        state = hashlib.shake_256(key._tr)
        for chunk in chunks:
            state.update(chunk)
        return state.digest(key.scheme._params.mu_bytes)
