"""Wrong ways to put M' together, which in Algorithm 4 is 1 || len(ctx) || ctx || OID || PH(M)."""

import hashlib
from collections.abc import Iterator

from dilithium_lab.core.primitives import messages
from dilithium_lab.core.primitives.messages import PREHASHES, Message
from dilithium_lab.core.sets.parameters import Parameters

_DIGEST_BYTES = (16, 28, 32, 48, 64, 128, 256, 512)
_LONGEST_WHOLE = 2**16  # a message that is not pre-hashed is hashed again for each reading


def _starts(domain: int, context: bytes, oid: bytes) -> Iterator[tuple[str, bytes]]:
    first, length = bytes([domain]), bytes([len(context)])
    yield f"a first byte of {1 - domain} for {domain}", bytes([1 - domain]) + length + context + oid
    yield "no first byte", length + context + oid
    yield "no length byte", first + context + oid
    yield "no first byte and no length byte", context + oid
    yield "its first byte and the length byte swapped", length + first + context + oid
    yield "the OID before the context", first + length + oid + context
    yield "the context left out after its length", first + length + oid
    yield "the prefix of pure ML-DSA before it", b"\0\0" + first + length + context + oid
    for wrong in range(256):
        how = f"a length byte of {wrong} for a context of {len(context)} bytes"
        yield how, first + bytes([wrong]) + context + oid


def _digests(name: str, data: bytes) -> dict[str, bytes]:
    """The right one comes first."""
    right = messages.digest(name, [data])
    longer = right
    if name.startswith("SHAKE"):
        longer = hashlib.new(PREHASHES[name][0], data).digest(max(_DIGEST_BYTES))
    return {
        "": right,
        **{
            f"a digest of {size} bytes in place of {len(right)}": longer[:size].ljust(size, b"\0")
            for size in _DIGEST_BYTES
            if size != len(right)
        },
        "the digest in hexadecimal": right.hex().encode(),
        "the digest hashed again": messages.digest(name, [right]),
    } | ({"the message in place of its digest": data} if len(data) <= _LONGEST_WHOLE else {})


def readings(
    scheme: Parameters, data: bytes, context: bytes, prehash: str | None, is_digest: bool
) -> Iterator[tuple[str, Message]]:
    """Each M' with one fault, or with one in the OID and one in the digest, and how to say so."""
    stated = [] if prehash is None else [messages.prehash_name(prehash)]
    oids = {name: messages.prefix(scheme, b"", name)[2:] for name in PREHASHES}
    for name in stated if is_digest else dict.fromkeys([*stated, *PREHASHES]):
        oid, digests = oids[name], {"": data} if is_digest else _digests(name, data)
        how = f"as HashML-DSA with {name}, if M' was put together with"
        wrong_oids = {f"the OID of {other}": oids[other] for other in oids if other != name}
        wrong_oids |= {"the OID without its tag and length": oid[2:], "no OID": b""}
        for about_digest, digest in digests.items():
            for about_oid, held in {"": oid, **wrong_oids}.items():
                faults = " and ".join(filter(None, [about_oid, about_digest]))
                yield f"{how} {faults}", Message(bytes([1, len(context)]) + context + held, digest)
        for fault, start in _starts(1, context, oid) if stated in ([], [name]) else ():
            yield f"{how} {fault}", Message(start, digests[""])
    for fault, start in _starts(0, context, b"") if len(data) <= _LONGEST_WHOLE else ():
        yield f"as pure ML-DSA, if M' was put together with {fault}", Message(start, data)
