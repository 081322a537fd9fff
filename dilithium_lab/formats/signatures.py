"""Signature files, and messages of any size."""

import base64
import contextlib
import itertools
import re
from dataclasses import dataclass

from dilithium_lab._names import choose
from dilithium_lab.core.operations.keys import PrivateKey, PublicKey
from dilithium_lab.core.primitives import messages
from dilithium_lab.core.primitives.messages import Message
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.formats import files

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
    with files.open_input(path) as stream:
        return decode_signature(files.read_limited(stream, MAX_BYTES))


def mu_of(key: PrivateKey | PublicKey, message: Message) -> bytes:
    """The representative of a message under that key."""
    prefix, data = message
    return data if prefix is None else messages.hash_mu(key.scheme, key._tr, [prefix, data])


@dataclass(frozen=True)
class Mode:
    """How a message becomes mu, under one of `messages.INTERFACES`."""

    interface: str = "pure"
    context: bytes | None = None
    prehash: str | None = None

    def __post_init__(self) -> None:
        messages.check_interface(self.interface, self.context, self.prehash)

    def message(self, scheme: Parameters, data: bytes) -> Message:
        """What is signed for `data`."""
        return messages.under(scheme, self.interface, data, self.context, self.prehash)

    def read(self, key: PrivateKey | PublicKey, path: files.PathLike) -> tuple[bytes, bytes | None]:
        """A message's mu, in constant memory, and the message too if it has at most KEPT_BYTES."""
        if self.interface in ("mu", "digest"):
            with files.reading(path, MAX_BYTES) as content:
                listed = _CHECKSUM_LINE.fullmatch(content)
                data = decode_signature(listed[1] if listed else content)
                return mu_of(key, self.message(key.scheme, data)), data
        prefix = self.message(key.scheme, b"").prefix or b""  # the same for every message
        with files.open_input(path) as stream:
            head = stream.read(KEPT_BYTES + 1)
            chunks = itertools.chain([head], messages.chunks_of(stream))
            body = chunks if self.prehash is None else [messages.digest(self.prehash, chunks)]
            mu = messages.hash_mu(key.scheme, key._tr, itertools.chain([prefix], body))
        return mu, head if len(head) <= KEPT_BYTES else None
