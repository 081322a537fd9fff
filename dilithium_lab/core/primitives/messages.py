"""What is signed: a message under one of the interfaces of FIPS 204, sections 5 and 6."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from dilithium_lab._checks import as_bytes
from dilithium_lab._names import choose, normalise
from dilithium_lab.core.sets.parameters import Parameters

_HASH_ARC = bytes.fromhex("06096086480165030402")  # 2.16.840.1.101.3.4.2, less its last number

# By NIST's name: hashlib's name, and the last number of the OID.
PREHASHES = {
    "SHA2-224": ("sha224", 4),
    "SHA2-256": ("sha256", 1),
    "SHA2-384": ("sha384", 2),
    "SHA2-512": ("sha512", 3),
    "SHA2-512/224": ("sha512_224", 5),
    "SHA2-512/256": ("sha512_256", 6),
    "SHA3-224": ("sha3_224", 7),
    "SHA3-256": ("sha3_256", 8),
    "SHA3-384": ("sha3_384", 9),
    "SHA3-512": ("sha3_512", 10),
    "SHAKE-128": ("shake_128", 11),
    "SHAKE-256": ("shake_256", 12),
}
_SHAKE_BYTES = {"SHAKE-128": 32, "SHAKE-256": 64}
INTERFACES = ("pure", "digest", "internal", "mu")
_CHUNK_BYTES = 2**20
_ALIASES = {normalise(alias): name for name, (alias, _) in PREHASHES.items()}


class Message(NamedTuple):
    """mu = H(tr || prefix || data). Without a prefix, `data` is mu itself."""

    prefix: bytes | None
    data: bytes


def prehash_name(prehash: object) -> str:
    """NIST's name for a hash, from that name, hashlib's, or an object that has either."""
    name = getattr(prehash, "name", prehash)
    alias = _ALIASES.get(normalise(name).replace("/", "")) if isinstance(name, str) else None
    known = alias or choose(name, PREHASHES, "prehash")  # type: ignore[arg-type]
    asked = getattr(prehash, "digest_size", 0)  # hashlib's SHAKE objects say 0
    if asked and (length := _SHAKE_BYTES.get(known, asked)) != asked:
        raise ValueError(f"a {known} prehash has {length} bytes, not {asked}")
    return known


def prefix(scheme: Parameters, context: bytes | None, prehash: object = None) -> bytes:
    """What the external interface puts before the message, or before its digest."""
    context = b"" if context is None else as_bytes(context, "context")
    if scheme.generation != "fips204":
        if context or prehash is not None:
            what = "context" if context else "pre-hashing"
            raise ValueError(f"{scheme.name} has no {what}: only the final ML-DSA does")
        return b""
    if len(context) > 255:
        raise ValueError(f"context must be at most 255 bytes long, got {len(context)}")
    if prehash is None:
        return bytes([0, len(context)]) + context
    _, number = PREHASHES[prehash_name(prehash)]
    return bytes([1, len(context)]) + context + _HASH_ARC + bytes([number])


def digest(prehash: object, chunks: Iterable[bytes]) -> bytes:
    """The hash of a message, at the length that HashML-DSA takes."""
    name = prehash_name(prehash)
    state = hashlib.new(PREHASHES[name][0])
    for chunk in chunks:
        state.update(chunk)
    length = [_SHAKE_BYTES[name]] if name in _SHAKE_BYTES else []
    return state.digest(*length)


def external(
    scheme: Parameters, data: bytes, context: bytes | None = None, prehash: object = None
) -> Message:
    """Algorithms 2 and 4: the message with its context, or its digest under `prehash`."""
    data = as_bytes(data, "data")
    return Message(
        prefix(scheme, context, prehash), data if prehash is None else digest(prehash, [data])
    )


def from_digest(
    scheme: Parameters, ready: bytes, context: bytes | None, prehash: object
) -> Message:
    """Algorithm 4, with the digest under `prehash` computed elsewhere."""
    name = prehash_name(prehash)
    start, length = prefix(scheme, context, name), len(digest(name, []))
    return Message(start, as_bytes(ready, f"a {name} digest", length))


def internal(data: bytes) -> Message:
    """Algorithm 7: the formatted message M' as it is."""
    return Message(b"", as_bytes(data, "data"))


def from_mu(scheme: Parameters, mu: bytes) -> Message:
    """A message representative that was computed elsewhere."""
    return Message(None, as_bytes(mu, "mu", scheme.mu_bytes))


def check_interface(interface: str, context: bytes | None, prehash: object) -> None:
    """Refuse a context or a pre-hash that the interface has no place for."""
    if interface in ("internal", "mu") and (context or prehash is not None):
        raise ValueError(f"the {interface} interface takes no context and no pre-hash")
    if interface == "digest" and prehash is None:
        raise ValueError("a ready digest needs the name of its hash, as --prehash (prehash=)")


def under(
    scheme: Parameters, interface: str, data: bytes, context: bytes | None, prehash: object
) -> Message:
    """What is signed under one of INTERFACES."""
    check_interface(interface := choose(interface, INTERFACES, "interface"), context, prehash)
    if interface in ("internal", "mu"):
        return internal(data) if interface == "internal" else from_mu(scheme, data)
    return (external if interface == "pure" else from_digest)(scheme, data, context, prehash)


def chunks_of(data: Any) -> Iterator[bytes]:
    """Bytes as they are, or what is left of a binary file, in pieces."""
    if not hasattr(data, "read"):
        yield as_bytes(data, "data")
        return
    while (chunk := data.read(_CHUNK_BYTES)) != b"":
        if chunk is None or isinstance(chunk, str):
            raise TypeError("the file must be opened in binary mode, as with 'rb', and must block")
        yield chunk


def hash_mu(scheme: Parameters, tr: bytes, chunks: Iterable[bytes]) -> bytes:
    """mu for the formatted message M', in constant memory. `tr` is a key's `_tr`."""
    state = hashlib.shake_256(tr)
    for chunk in chunks:
        state.update(chunk)
    return state.digest(scheme.mu_bytes)


def stream_mu(
    scheme: Parameters,
    tr: bytes,
    chunks: Iterable[bytes],
    context: bytes | None = None,
    prehash: object = None,
) -> bytes:
    """`hash_mu` for the external interface."""
    start = prefix(scheme, context, prehash)
    return hash_mu(
        scheme, tr, chain([start], chunks if prehash is None else [digest(prehash, chunks)])
    )
