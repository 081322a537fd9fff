"""`dl.diagnose`: why a signature does not verify, and how it would."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dilithium_lab._checks import as_bytes
from dilithium_lab._names import choose
from dilithium_lab.core import encodings, messages, schemes
from dilithium_lab.core.errors import InvalidSignature
from dilithium_lab.core.keys import PublicKey
from dilithium_lab.core.messages import Message
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.results.base import Result, frame

if TYPE_CHECKING:
    import pandas as pd

_GENERATIONS = {"fips204": "FIPS 204", "round3.1": "round 3.1", "round2": "round 2"}
_LONGEST_DIGEST = 64


@dataclass(frozen=True)
class Diagnosis(Result):
    """`cause` is None for a valid signature. If it verifies in some other way, the cause is
    "generation", "interface" or "message", and `verifies_as` names the scheme. Otherwise it is
    the check that refused it: "length", "hint", "norm" or "challenge"."""

    cause: str | None
    detail: str
    verifies_as: str | None = None

    @property
    def valid(self) -> bool:
        """Whether it verifies as it was given."""
        return self.cause is None

    def to_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return {"valid": self.valid, **dataclasses.asdict(self)}

    def to_frame(self) -> pd.DataFrame:
        """The fields, as one row."""
        return frame([self.to_dict()])

    def _caption(self) -> str:
        return "The signature is valid" if self.valid else "The signature is not valid as given"

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        return self.detail


class _Reading(NamedTuple):
    """Another thing that the signer may have signed."""

    cause: str
    how: str
    message: Message


def _refusal(key: PublicKey, signature: bytes, message: Message) -> str | None:
    try:
        key._verify(signature, *message, None)
    except InvalidSignature as refusal:
        return refusal.reason
    return None


def _interfaces(scheme: Scheme, data: bytes, context: bytes) -> Iterator[_Reading]:
    if len(data) == scheme._params.mu_bytes:
        yield _Reading("interface", "with the message taken as mu", messages.from_mu(scheme, data))
    if scheme.generation != "fips204":
        yield _Reading("interface", "with the message as it is", messages.internal(data))
        return
    how = "through the internal interface, with nothing put before the message"
    yield _Reading("interface", how, messages.internal(data))
    for tried in dict.fromkeys([context, b""]):
        which = "this context" if tried else "an empty context"
        how = f"as pure ML-DSA with {which}"
        yield _Reading("interface", how, messages.external(scheme, data, tried))
        for name in messages.PREHASHES:
            how = f"as HashML-DSA with {name} and {which}"
            yield _Reading("interface", how, messages.external(scheme, data, tried, name))
            if len(data) <= _LONGEST_DIGEST:
                digest = Message(messages.prefix(scheme, tried, name), data)
                yield _Reading("interface", f"{how}, if the message is already the digest", digest)


def _slips(data: bytes) -> Iterator[tuple[str, bytes]]:
    """What editors and shells do to a message."""
    yield "without its final line break", data.removesuffix(b"\n").removesuffix(b"\r")
    yield "with a final line break", data + b"\n"
    yield "with LF in place of CR LF", data.replace(b"\r\n", b"\n")
    yield "with CR LF in place of LF", data.replace(b"\n", b"\r\n")
    yield "with a final zero byte", data + b"\0"
    yield "without its byte-order mark", data.removeprefix(b"\xef\xbb\xbf")
    with contextlib.suppress(ValueError):
        yield "decoded from hexadecimal", bytes.fromhex(data.decode("ascii"))


def _relatives(key: PublicKey) -> Iterator[PublicKey]:
    """The same bytes as a key of each other scheme that has keys of this length."""
    for other in map(schemes.scheme, schemes.schemes()):
        if other != key.scheme and other.public_key_bytes == key.scheme.public_key_bytes:
            yield other.public_key(key.public_bytes_raw(), backend=key.backend)


def _other_generation(
    key: PublicKey, signature: bytes, data: bytes, context: bytes
) -> Diagnosis | None:
    for other in _relatives(key):
        scheme = other.scheme
        for reading in _interfaces(scheme, data, context):
            if (refusal := _refusal(other, signature, reading.message)) is None:
                generation = _GENERATIONS[scheme.generation]
                detail = f"It verifies as {scheme.name} ({generation}), {reading.how}."
                return Diagnosis("generation", detail, scheme.name)
            if refusal != "challenge":  # no message changes that
                break
    return None


def _about_length(key: PublicKey, signature: bytes, message: Message) -> str:
    size = key.scheme.signature_bytes
    detail = f"It has {len(signature)} bytes, and {key.scheme.name} signatures have {size}."
    if len(signature) > size and _refusal(key, signature[:size], message) is None:
        rest = "the message" if signature[size:] == message.data else "not part of it"
        return f"{detail} Its first {size} bytes verify; the rest is {rest}."
    if len(signature) > size and _refusal(key, signature[-size:], message) is None:
        return f"{detail} Its last {size} bytes verify."
    with contextlib.suppress(ValueError):
        if _refusal(key, bytes.fromhex(signature.decode("ascii")), message) is None:
            return f"{detail} It is hexadecimal text, and verifies once that is decoded."
    fitting = [n for n in schemes.schemes() if schemes.scheme(n).signature_bytes == len(signature)]
    return f"{detail} That is the length of {' and '.join(fitting)}." if fitting else detail


def _about_hints(scheme: Scheme, hint_bytes: bytes) -> str:
    counts = hint_bytes[scheme.omega :]
    for row, (before, count) in enumerate(pairwise([0, *counts])):
        if count > scheme.omega:
            return f"The hints count {count} ones up to h[{row}], and omega is {scheme.omega}."
        if count < before:
            return f"The hints' running count falls from {before} to {count} at h[{row}]."
    for row, positions in enumerate(encodings.hint_rows(scheme, hint_bytes)):
        for before, position in pairwise(positions):
            if position <= before:
                return f"The hint positions of h[{row}] must rise, and {position} follows {before}."
    stray = next(at for at in range(counts[-1], scheme.omega) if hint_bytes[at])
    return f"Byte {stray} of the hints is padding after {counts[-1]} positions, and is not zero."


def _about_norm(scheme: Scheme, signature: bytes) -> str:
    z, bound = encodings.signature_parts(scheme, signature).z, scheme.gamma1 - scheme.beta
    places = np.argwhere(np.abs(z) >= bound)
    row, column = places[0]
    others = f" So it is for {len(places) - 1} more." if len(places) > 1 else ""
    if np.abs(z).max() == bound:
        others += " It is exactly on the bound: a signer that rejects on > and not >= does this."
    return f"z[{row}][{column}] is {z[row, column]}, not below gamma1 - beta = {bound}.{others}"


def _explanation(refusal: str, key: PublicKey, signature: bytes, message: Message) -> str:
    if refusal == "length":
        return _about_length(key, signature, message)
    if refusal == "hint":
        return _about_hints(key.scheme, encodings.signature_parts(key.scheme, signature).hint_bytes)
    if refusal == "norm":
        return _about_norm(key.scheme, signature)
    return (
        "The challenge does not match, under any generation or interface that was tried: "
        "the key, message or context is another, or the signature is damaged or wrongly computed."
    )


def message_under(
    scheme: Scheme, data: bytes, context: bytes, prehash: str | None, interface: str
) -> Message:
    """What is signed under the "pure", "internal" or "mu" interface."""
    if interface == "pure":
        return messages.external(scheme, data, context, prehash)
    if context or prehash is not None:
        raise ValueError(f"the {interface} interface takes no context and no pre-hash")
    return messages.internal(data) if interface == "internal" else messages.from_mu(scheme, data)


def diagnose(
    public_key: PublicKey,
    signature: bytes,
    data: bytes,
    context: bytes | None = None,
    *,
    prehash: str | None = None,
    interface: str = "pure",
) -> Diagnosis:
    """Verify, and if that fails say why. `interface` is "pure", "internal" or "mu".

    This tries many readings of the input, so it is for debugging: decide with `verify`.

    >>> key = schemes.scheme("ML-DSA-44").keygen()
    >>> print(diagnose(key.public_key(), key.sign(b"hello"), b"hello", b"v1"))
    It verifies as pure ML-DSA with an empty context.
    """
    if not isinstance(public_key, PublicKey):
        raise TypeError(f"public_key must be a public key, not {type(public_key).__name__}")
    key, scheme = public_key, public_key.scheme
    signature, data = as_bytes(signature, "signature"), as_bytes(data, "data")
    context = b"" if context is None else as_bytes(context, "context")
    interface = choose(interface, ("pure", "internal", "mu"), "interface")
    message = message_under(scheme, data, context, prehash, interface)
    if (refusal := _refusal(key, signature, message)) is None:
        return Diagnosis(None, "It is valid.", scheme.name)

    if refusal == "challenge":
        readings = list(_interfaces(scheme, data, context))
        for how, meant in _slips(data) if interface != "mu" else ():
            slipped = message_under(scheme, meant, context, prehash, interface)
            readings.append(_Reading("message", f"for the message {how}", slipped))
        for reading in readings:
            if _refusal(key, signature, reading.message) is None:
                return Diagnosis(reading.cause, f"It verifies {reading.how}.", scheme.name)
    if (found := _other_generation(key, signature, data, context)) is not None:
        return found
    return Diagnosis(refusal, _explanation(refusal, key, signature, message))
