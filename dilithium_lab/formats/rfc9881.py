"""The DER of keys: SubjectPublicKeyInfo and PKCS#8, as in RFC 9881 and as they were before it."""

import dataclasses
import itertools
import re
from dataclasses import dataclass, field
from typing import Any, ClassVar

from asn1crypto import core, keys

from dilithium_lab.core.operations import schemes

OIDS = {
    "ML-DSA-44": "2.16.840.1.101.3.4.3.17",
    "ML-DSA-65": "2.16.840.1.101.3.4.3.18",
    "ML-DSA-87": "2.16.840.1.101.3.4.3.19",
}
# Before the standard: an arc for each generation, then k and l. An arc outlived the generation
# that it was given to, so it may stand for two. The first is meant unless a length says otherwise.
_OLDER_OIDS = {
    f"1.3.6.1.4.1.2.267.{arc}.{ranks}": tuple(
        name.format(level, f"{ranks[0]}{ranks[2]}") for name in names
    )
    for level, ranks in ((2, "4.4"), (3, "6.5"), (5, "8.7"))
    for arc, names in (
        (7, ("Dilithium{0}", "Dilithium{0}-R3.0")),
        (11, ("Dilithium{0}-AES",)),
        (12, ("ML-DSA-{1}-ipd", "ML-DSA-{1}")),
    )
}
ENCRYPTED = "the key is encrypted; decrypt it first, as with `openssl pkey -in KEY -out PLAIN`"
UNSUPPORTED = "this is {}, a layout that is not supported; give the key as PEM, DER or raw bytes"
# Round 3's drafts had a SEQUENCE of rho, K, tr, s1, s2 and t0 after a version, or of rho and t1.
_STRUCTURED = re.compile(
    rb"(?s)(\x04\x82..)?\x30\x82..(\x02\x01.|\x03\x21|\x04\x20.{32}\x04\x82[\5\7\12][\0\200])"
)
# Prefixes of OIDs that asn1crypto has no name for.
_FAMILIES = {
    "2.16.840.1.101.3.4.4.": "ML-KEM",
    **{f"2.16.840.1.101.3.4.3.{n}.": "SLH-DSA" for n in range(20, 32)},
    **{f"2.16.840.1.101.3.4.3.{n}.": "HashML-DSA" for n in range(32, 35)},
    "1.3.6.1.4.1.2.267.": "another pre-standard Dilithium",
}


@dataclass(frozen=True)
class Parts:
    """What a key file holds. A public key's file holds `public` alone."""

    scheme: str
    seed: bytes | None = field(default=None, repr=False)
    expanded: bytes | None = field(default=None, repr=False)
    public: bytes | None = field(default=None, repr=False)


class _Algorithm(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar[Any] = [
        ("oid", core.ObjectIdentifier),
        ("parameters", core.Any, {"optional": True}),
    ]


class _PublicKeyInfo(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar[Any] = [("algorithm", _Algorithm), ("key", core.OctetBitString)]


class _OneAsymmetricKey(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar[Any] = [
        ("version", core.Integer),
        ("algorithm", _Algorithm),
        ("key", core.OctetString),
        ("attributes", keys.Attributes, {"implicit": 0, "optional": True}),
        ("public", core.OctetBitString, {"implicit": 1, "optional": True}),
    ]


class _Both(core.Sequence):  # type: ignore[misc]
    _fields: ClassVar[Any] = [("seed", core.OctetString), ("expanded", core.OctetString)]


class _PrivateKey(core.Choice):  # type: ignore[misc]
    _alternatives: ClassVar[Any] = [
        ("seed", core.OctetString, {"implicit": 0}),
        ("expanded", core.OctetString),
        ("both", _Both),
    ]


class NotAKeyError(ValueError):
    """The bytes do not have the structure of a key of any algorithm."""


def encode(parts: Parts) -> bytes:
    """PKCS#8 with the seed and/or the expanded key, or else SubjectPublicKeyInfo."""
    algorithm = {"oid": OIDS[parts.scheme]}
    if parts.seed and parts.expanded:
        private = _PrivateKey("both", {"seed": parts.seed, "expanded": parts.expanded})
    elif parts.seed or parts.expanded:
        private = _PrivateKey("seed" if parts.seed else "expanded", parts.seed or parts.expanded)
    else:
        return bytes(_PublicKeyInfo({"algorithm": algorithm, "key": parts.public}).dump())
    outer = _OneAsymmetricKey({"version": 0, "algorithm": algorithm, "key": private.dump()})
    return bytes(outer.dump())


def decode(der: bytes, wanted: str | None = None) -> Parts:
    """The parts of a key. Their lengths and their agreement are for the caller to check.

    `wanted` chooses among the schemes that an older OID may stand for.
    """
    if info := _parse(_PublicKeyInfo, der):
        name, raw = _schemes(info["algorithm"], wanted)[0], info["key"].native
        if len(raw) != schemes.scheme(name).public_key_bytes:
            _refuse_structured(raw)
        return Parts(name, public=raw)
    if info := _parse(_OneAsymmetricKey, der):
        return _private_parts(info, _schemes(info["algorithm"], wanted))
    if _parse(keys.EncryptedPrivateKeyInfo, der):
        raise ValueError(ENCRYPTED)
    for name, structure in (("RSA", keys.RSAPrivateKey), ("EC", keys.ECPrivateKey)):
        if _parse(structure, der):
            raise ValueError(f"this is a key for {name}, not for ML-DSA")
    raise NotAKeyError("the key is damaged: it is neither PKCS#8, a public key nor a certificate")


def _refuse_structured(content: bytes) -> None:
    if _STRUCTURED.match(content):
        raise ValueError(
            UNSUPPORTED.format("a structured key of round 3, with a field for each part")
        )


def _parse(structure: Any, der: bytes) -> Any:
    """The value, if `der` is exactly one such structure, or else None."""
    try:
        parsed = structure.load(der, strict=True)
        _ = parsed.native  # Parsing is lazy: this finds the faults now.
        surplus = isinstance(parsed, core.Sequence) and len(parsed) > len(structure._fields)
        return None if surplus else parsed
    except Exception:
        # Malformed input makes asn1crypto raise many kinds of error, and some quote the input.
        return None


def _schemes(algorithm: _Algorithm, wanted: str | None) -> list[str]:
    oid = algorithm["oid"].dotted
    if oid in _OLDER_OIDS:
        return sorted(_OLDER_OIDS[oid], key=lambda name: name != wanted)
    for name, known in OIDS.items():
        if oid == known:
            if algorithm["parameters"].dump():
                raise ValueError(f"RFC 9881 allows no parameters in the algorithm of {name}")
            return [name]
    families = (name for prefix, name in _FAMILIES.items() if f"{oid}.".startswith(prefix))
    family = next(families, None) or keys.PublicKeyAlgorithmId.map(oid).upper()
    family = "another algorithm" if family == oid else family
    raise ValueError(f"this is a key for {family} (OID {oid[:60]}), not for ML-DSA")


def sizes_in(scheme: schemes.Scheme) -> dict[str, int]:
    """The length of each of `Parts`."""
    return {
        "public": scheme.public_key_bytes,
        "expanded": scheme.private_key_bytes,
        "seed": scheme.seed_bytes,
    }


def _older_layout(name: str, content: bytes) -> Parts | None:
    """The seed or the expanded key, maybe with the next part behind it. The length tells which."""
    sizes = sizes_in(schemes.scheme(name))
    for first, second in (("seed", "expanded"), ("expanded", "public")):
        if len(content) in (sizes[first], sizes[first] + sizes[second]):
            head, rest = content[: sizes[first]], content[sizes[first] :]
            return Parts(name, **{first: head, second: rest or None})
    return None


def _private_parts(info: _OneAsymmetricKey, names: list[str]) -> Parts:
    if info["version"].native not in (0, 1):
        raise ValueError("the PKCS#8 version must be 0 or 1")
    content, public = info["key"].native, info["public"].native
    private = _parse(_PrivateKey, content)
    # RFC 9881's expanded form is one of the older layouts, inside an OCTET STRING.
    is_wrapped = private is not None and private.name == "expanded"
    contents = [content, private.native] if is_wrapped else [content]
    for name, held in itertools.product(names, contents):
        if parts := _older_layout(name, held):
            if public is not None and parts.public not in (None, public):
                raise ValueError("the private key's parts disagree: it has two public keys")
            return parts if public is None else dataclasses.replace(parts, public=public)
    if private is None or is_wrapped:
        _refuse_structured(content)
    if private is None:
        raise ValueError(
            f"the private key is in none of the forms of RFC 9881 (seed, expanded, both), and its "
            f"{len(content)} bytes fit no older layout of {names[0]}; it may be damaged"
        )
    fields = private.native if private.name == "both" else {private.name: private.native}
    return Parts(names[0], fields.get("seed"), fields.get("expanded"), public)
