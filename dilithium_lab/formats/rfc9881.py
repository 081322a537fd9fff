"""The DER of ML-DSA keys: SubjectPublicKeyInfo and the three PKCS#8 forms of RFC 9881."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from asn1crypto import core, keys

OIDS = {
    "ML-DSA-44": "2.16.840.1.101.3.4.3.17",
    "ML-DSA-65": "2.16.840.1.101.3.4.3.18",
    "ML-DSA-87": "2.16.840.1.101.3.4.3.19",
}
ENCRYPTED = "the key is encrypted; decrypt it first, as with `openssl pkey -in KEY -out PLAIN`"
# Prefixes of OIDs that asn1crypto has no name for.
_FAMILIES = {
    "2.16.840.1.101.3.4.4.": "ML-KEM",
    **{f"2.16.840.1.101.3.4.3.{n}.": "SLH-DSA" for n in range(20, 32)},
    **{f"2.16.840.1.101.3.4.3.{n}.": "HashML-DSA" for n in range(32, 35)},
    "1.3.6.1.4.1.2.267.": "pre-standard Dilithium",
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


def decode(der: bytes) -> Parts:
    """The parts of a key. Their lengths and their agreement are for the caller to check."""
    if info := _parse(_PublicKeyInfo, der):
        return Parts(_scheme(info["algorithm"]), public=info["key"].native)
    if info := _parse(_OneAsymmetricKey, der):
        return _private_parts(info)
    if _parse(keys.EncryptedPrivateKeyInfo, der):
        raise ValueError(ENCRYPTED)
    for name, structure in (("RSA", keys.RSAPrivateKey), ("EC", keys.ECPrivateKey)):
        if _parse(structure, der):
            raise ValueError(f"this is a key for {name}, not for ML-DSA")
    raise NotAKeyError("the key is damaged: it is neither PKCS#8 nor SubjectPublicKeyInfo")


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


def _scheme(algorithm: _Algorithm) -> str:
    oid = algorithm["oid"].dotted
    for name, known in OIDS.items():
        if oid == known:
            if algorithm["parameters"].dump():
                raise ValueError(f"RFC 9881 allows no parameters in the algorithm of {name}")
            return name
    families = (name for prefix, name in _FAMILIES.items() if f"{oid}.".startswith(prefix))
    family = next(families, None) or keys.PublicKeyAlgorithmId.map(oid).upper()
    family = "another algorithm" if family == oid else family
    raise ValueError(f"this is a key for {family} (OID {oid[:60]}), not for ML-DSA")


def _private_parts(info: _OneAsymmetricKey) -> Parts:
    scheme = _scheme(info["algorithm"])
    if info["version"].native not in (0, 1):
        raise ValueError("the PKCS#8 version must be 0 or 1")
    private = _parse(_PrivateKey, info["key"].native)
    if private is None:
        raise ValueError(
            "the private key is in none of the forms of RFC 9881 (seed, expanded, both); "
            "it may be damaged, or follow an earlier draft"
        )
    held = private.native if private.name == "both" else {private.name: private.native}
    return Parts(scheme, held.get("seed"), held.get("expanded"), info["public"].native)
