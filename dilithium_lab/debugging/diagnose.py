"""`dl.diagnose`: why a signature does not verify, and how it would."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations, pairwise
from typing import Any

from dilithium_lab._checks import as_bytes
from dilithium_lab._names import choose
from dilithium_lab._text import printable
from dilithium_lab.core.binding.errors import InvalidSignature
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PublicKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives import messages
from dilithium_lab.core.primitives.messages import Message
from dilithium_lab.debugging import misassembly
from dilithium_lab.formats import byte_order, files
from dilithium_lab.results.base import Result
from dilithium_lab.results.tables import Table

_GENERATIONS = {
    "fips204": "FIPS 204",
    "ipd": "the 2023 draft of FIPS 204",
    "round3.0": "round 3.0",
    "round3.1": "round 3.1",
    "round2": "round 2",
}


@dataclass(frozen=True, repr=False)
class Diagnosis(Result):
    """`cause` is None for a valid signature. If it verifies in some other way, the cause is
    "generation", "interface", "message" or "byte-order", and `verifies_as` names the scheme.
    Otherwise it is the check that refused it: "length", "hint", "norm" or "challenge"."""

    cause: str | None
    detail: str
    verifies_as: str | None = None
    scheme: str | None = None
    backend: str | None = None

    @property
    def valid(self) -> bool:
        """Whether it verifies as it was given."""
        return self.cause is None

    def _data(self) -> dict[str, Any]:
        facts = {"valid": self.valid, "cause": self.cause, "detail": self.detail or None}
        return facts | {name: getattr(self, name) for name in ("scheme", "backend", "verifies_as")}

    def _tables(self) -> dict[str, Table]:
        return {"verdict": Table([self._data()])}

    def _caption(self) -> str:
        verdict = "valid" if self.valid else f"invalid ({self.cause}): {self.detail}"
        return f"{self.scheme or 'The'} signature: {verdict}"

    def __repr__(self) -> str:
        return printable(self._caption())  # it says all that the table does

    def __bool__(self) -> bool:
        return self.valid


Reading = tuple[str, Message]  # another thing that the signer may have signed, and how to say so


def _refusal(key: PublicKey, signature: bytes, message: Message) -> str | None:
    try:
        key._verify(signature, *message, None)
    except InvalidSignature as refusal:
        return refusal.reason
    return None


@dataclass(frozen=True)
class _Input:
    """What the user says was signed."""

    data: bytes
    context: bytes
    prehash: str | None
    interface: str

    def message(self, scheme: Scheme) -> Message:
        return messages.under(scheme, self.interface, self.data, self.context, self.prehash)

    @cached_property
    def digests(self) -> dict[str, bytes]:
        return {name: messages.digest(name, [self.data]) for name in messages.PREHASHES}


def _plainly(scheme: Scheme, data: bytes, context: bytes) -> Iterator[Reading]:
    """The scheme's usual interface."""
    if scheme.generation != "fips204":
        yield "with the message as it is", messages.internal(data)
        return
    for tried in dict.fromkeys([context, b""]):
        which = "this context" if tried else "an empty context"
        yield f"as pure ML-DSA with {which}", messages.external(scheme, data, tried)


def _interfaces(scheme: Scheme, given: _Input) -> Iterator[Reading]:
    """The other interfaces."""
    data = given.data
    if len(data) == scheme.mu_bytes:
        yield "with the message taken as mu", messages.from_mu(scheme, data)
    if scheme.generation != "fips204":
        return
    draft = f", which is also how {scheme.name}-ipd signs" if scheme.name == "ML-DSA-44" else ""
    how = f"through the internal interface, with nothing put before the message{draft}"
    yield how, messages.internal(data)
    for tried in dict.fromkeys([given.context, b""]):
        for name, digest in given.digests.items():
            how = f"as HashML-DSA with {name} and {'this' if tried else 'an empty'} context"
            prefix = messages.prefix(scheme, tried, name)
            yield how, Message(prefix, digest)
            if len(data) <= max(map(len, given.digests.values())):
                yield f"{how}, if the message is already the digest", Message(prefix, data)


def _stand_ins(key: PublicKey, given: _Input) -> Iterator[Reading]:
    """A hash of the message, signed as if it were the message."""
    scheme = key.scheme
    hashes = {f"its {name} digest": digest for name, digest in given.digests.items()}
    hashes |= {f"{what} in hexadecimal": digest.hex().encode() for what, digest in hashes.items()}
    hashes["its mu"] = key.mu(given.data, given.context if scheme.generation == "fips204" else b"")
    for what, digest in hashes.items():
        for how, message in _plainly(scheme, digest, given.context):
            yield f"{how}, if {what} was signed in place of the message", message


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


def _other_byte_orders(key: PublicKey, signature: bytes, given: _Input) -> Iterator[Diagnosis]:
    scheme, parts = key.scheme, ["signature", "public key", "message"]
    parts += ["context"] if given.context else []
    for order in byte_order.ORDERS:
        signatures = signature, order.undo(signature, scheme.signature_bytes)
        keys = key, scheme.public_key(order.undo(key.public_bytes_raw()), backend=key.backend)
        texts, contexts = ((text, order.undo(text)) for text in (given.data, given.context))
        for some in (some for count in range(1, 5) for some in combinations(parts, count)):
            meant = replace(
                given, data=texts["message" in some], context=contexts["context" in some]
            )
            tried = keys["public key" in some], signatures["signature" in some]
            if _refusal(*tried, meant.message(scheme)) is None:
                which = f"The {' and the '.join(some)} {'have' if len(some) > 1 else 'has'}"
                detail = f"{which} {order}. It verifies once that is undone."
                yield Diagnosis("byte-order", detail, scheme.name)


def _ways_to_verify(key: PublicKey, signature: bytes, given: _Input) -> Iterator[Diagnosis]:
    """The ways in which the signature does verify. The likeliest are tried first."""

    def tried(cause: str, public: PublicKey, *readings: Iterable[Reading]) -> Iterator[Diagnosis]:
        name, generation = public.scheme.name, _GENERATIONS[public.scheme.generation]
        which = "" if public is key else f"as {name} ({generation}), "
        for how, message in chain(*readings):
            if (refusal := _refusal(public, signature, message)) is None:
                yield Diagnosis(cause, f"It verifies {which}{how}.", name)
            if refusal != "challenge":  # no message changes that
                return

    scheme, data, context = key.scheme, given.data, given.context
    is_digest = given.interface == "digest"
    misassembled = misassembly.readings(scheme, data, context, given.prehash, is_digest)
    if is_digest:  # It is the slowest, but a wrong OID would else be taken for another hash.
        yield from tried("interface", key, misassembled)
    yield from tried("interface", key, _plainly(scheme, data, context), _interfaces(scheme, given))
    slips = (
        (f"for the message {how}", replace(given, data=meant).message(scheme))
        for how, meant in (_slips(data) if given.interface in ("pure", "internal") else ())
    )
    yield from tried("message", key, slips, _stand_ins(key, given))
    relatives = [
        other.public_key(key.public_bytes_raw(), backend=key.backend)
        for other in map(schemes.scheme, schemes.schemes())
        if other != scheme and other.public_key_bytes == scheme.public_key_bytes
    ]
    # Usual interfaces first: ML-DSA-44's internal one is its draft's usual one.
    for other in relatives:
        yield from tried("generation", other, _plainly(other.scheme, data, context))
    for other in relatives:
        unusual = _interfaces(other.scheme, given), _stand_ins(other, given)
        yield from tried("generation", other, *unusual)
    yield from _other_byte_orders(key, signature, given)
    if given.interface == "pure" and scheme.generation == "fips204":
        yield from tried("interface", key, misassembled)


def _about_length(key: PublicKey, signature: bytes, message: Message) -> str:
    size = key.scheme.signature_bytes
    detail = f"It has {len(signature)} bytes, and {key.scheme.name} signatures have {size}."
    if len(signature) > size and _refusal(key, signature[:size], message) is None:
        rest = "the message" if signature[size:] == message.data else "not part of it"
        return f"{detail} Its first {size} bytes verify; the rest is {rest}."
    if len(signature) > size and _refusal(key, signature[-size:], message) is None:
        return f"{detail} Its last {size} bytes verify."
    for name, decode in (("hexadecimal", files.from_hex), ("base64", files.from_base64)):
        with contextlib.suppress(ValueError):
            if _refusal(key, decode(files.as_text(signature), "it"), message) is None:
                return f"{detail} It is {name} text, and verifies once that is decoded."
    if len(message.data) == size:
        return f"{detail} The message has that length: are the two swapped?"
    if re.fullmatch(rb"[\s!-~]{64,}", signature):
        return f"{detail} It is text, but not the whole hexadecimal or base64 of a valid signature."
    fitting = [n for n in schemes.schemes() if schemes.scheme(n).signature_bytes == len(signature)]
    return f"{detail} That is the length of {' and '.join(fitting)}." if fitting else detail


def _about_hints(scheme: Scheme, signature: bytes) -> str:
    from dilithium_lab.core.primitives import encodings  # loads numpy, which `verify` can spare

    hint_bytes = encodings.signature_parts(scheme, signature).hint_bytes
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
    from dilithium_lab.core.primitives import encodings

    z, bound = encodings.signature_parts(scheme, signature).z, scheme.gamma1 - scheme.beta
    places = list(zip(*(abs(z) >= bound).nonzero(), strict=True))
    row, column = places[0]
    others = f" So it is for {len(places) - 1} more." if len(places) > 1 else ""
    if abs(z).max() == bound:
        others += " It is exactly on the bound: a signer that rejects on > and not >= does this."
    return f"z[{row}][{column}] is {z[row, column]}, not below gamma1 - beta = {bound}.{others}"


def _explanation(refusal: str, key: PublicKey, signature: bytes, message: Message) -> str:
    if refusal == "length":
        return _about_length(key, signature, message)
    if refusal in ("hint", "norm"):
        return (_about_hints if refusal == "hint" else _about_norm)(key.scheme, signature)
    return (
        "The challenge does not match, under any generation, interface or byte order tried: "
        "the key, message or context is another, or the signature is damaged or wrongly computed."
    )


def diagnose(
    public_key: PublicKey,
    signature: bytes,
    data: bytes,
    context: bytes | None = None,
    *,
    prehash: str | None = None,
    interface: str = "pure",
) -> Diagnosis:
    """Verify, and if that fails say why. `interface` says what `data` is: "pure" for the message,
    "digest" for its digest under `prehash`, "internal" for the formatted message, or "mu".

    This tries many readings of the input, so it is for debugging: decide with `verify`.

    >>> key = schemes.scheme("ML-DSA-44").keygen()
    >>> diagnose(key.public_key(), key.sign(b"hello"), b"hello", b"v1").detail
    'It verifies as pure ML-DSA with an empty context.'
    """
    if not isinstance(public_key, PublicKey):
        raise TypeError(f"public_key must be a public key, not {type(public_key).__name__}")
    key, scheme = public_key, public_key.scheme
    signature, data = as_bytes(signature, "signature"), as_bytes(data, "data")
    context = b"" if context is None else as_bytes(context, "context")
    given = _Input(data, context, prehash, choose(interface, messages.INTERFACES, "interface"))
    message = given.message(scheme)
    if (refusal := _refusal(key, signature, message)) is None:
        return Diagnosis(None, "It is valid.", scheme.name, scheme.name, key.backend)
    if (found := next(_ways_to_verify(key, signature, given), None)) is None:
        found = Diagnosis(refusal, _explanation(refusal, key, signature, message))
    return replace(found, scheme=scheme.name, backend=key.backend)
