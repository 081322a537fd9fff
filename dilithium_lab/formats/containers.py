"""Keys inside other things: X.509 certificates and requests, and JSON Web Keys."""

import re

from asn1crypto import csr, x509

from dilithium_lab.formats import files
from dilithium_lab.formats.rfc9881 import OIDS, UNSUPPORTED, Parts

TRUSTED = "TRUSTED CERTIFICATE"  # OpenSSL's: a certificate, and then what it is trusted for
PEM_LABELS = ("CERTIFICATE", TRUSTED, "CERTIFICATE REQUEST", "NEW CERTIFICATE REQUEST")
_PATHS = (
    (x509.Certificate, "tbs_certificate", "subject_public_key_info"),
    (csr.CertificationRequest, "certification_request_info", "subject_pk_info"),
)
_UNSUPPORTED = {
    "OpenSSL's text listing": rb"(?i)(private|public)[- ]key:.*\s+(seed|priv|pub|PQ key material):",
    "an SSH key": rb"BEGIN (OPENSSH|SSH2) |PuTTY-User-Key|\bssh-(ml-?dsa|dilithium|rsa|ed25519)",
    # A CBOR map with the key type 7 (AKP), or with one of ML-DSA's algorithms, -48 to -50.
    "a COSE key": rb"(?s)\A\x81?[\xa2-\xa8](\x01\x07|.*\x03\x38[\x2f-\x31])",
}


def refuse_unsupported(content: bytes) -> None:
    """Name a layout that we know and do not read, for content that is no key in any other."""
    for layout, pattern in _UNSUPPORTED.items():
        if re.search(pattern, content[:8192]):
            raise ValueError(UNSUPPORTED.format(layout))


def subject_key(der: bytes) -> bytes | None:
    """The SubjectPublicKeyInfo of a certificate or request, whose own signature is not checked."""
    for structure, body, key in _PATHS:
        try:
            return bytes(structure.load(der, strict=True)[body][key].dump())
        except Exception:  # as in rfc9881._parse
            continue
    return None


def is_json(content: bytes) -> bool:
    """Whether it is meant as a JWK. A raw key has such a member less than once in 2^36."""
    return bool(re.search(rb'"(kty|pub)"\s*:', content))


def jwk_parts(content: bytes) -> Parts:
    """A JWK of the type AKP, or a set with one such key. `priv` is the seed."""
    document = files.from_json(content)
    members = document.get("keys", [document]) if isinstance(document, dict) else document
    if not isinstance(members, list) or not all(isinstance(key, dict) for key in members):
        raise ValueError("the JWK set is damaged: it must be a list of objects")
    if len(members) != 1:
        raise ValueError(f"the file holds {len(members)} keys; put each in a file of its own")
    (jwk,) = members
    if (kind := jwk.get("kty")) != "AKP":
        raise ValueError(f"this is a JWK of the type {str(kind)[:10]!r}, and ML-DSA's is AKP")
    if not isinstance(name := jwk.get("alg"), str):
        raise ValueError("the JWK has no alg, which names its scheme")
    if name not in OIDS:
        raise ValueError(f"this is a key for {name[:20]}, not for ML-DSA")
    parts = {}
    for member, part in (("priv", "seed"), ("pub", "public")):
        if not isinstance(jwk.get(member, ""), str):
            raise ValueError(f"the JWK's {member} must be base64url text")
        if member in jwk:
            parts[part] = files.from_base64(jwk[member], f"the JWK's {member}")
    if not parts:
        raise ValueError("the JWK has neither pub nor priv")
    return Parts(name, **parts)
