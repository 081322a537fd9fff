"""Key files. We write PEM and DER for ML-DSA (RFC 9881) and raw or hex for every scheme."""

import base64
import contextlib
import os
import re
from pathlib import Path

from asn1crypto import parser, pem

from dilithium_lab._names import choose
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey, PublicKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats import containers, files, rfc9881
from dilithium_lab.formats.rfc9881 import Parts, sizes_in

Key = PrivateKey | PublicKey

MAX_BYTES = files.MIB
ENCODINGS = ("pem", "der", "raw", "hex")
FORMS = ("seed", "expanded", "both")
_SUFFIXES = {".pem": "pem", ".der": "der", ".raw": "raw", ".bin": "raw", ".hex": "hex"}
_PEM_BLOCK = re.compile(rb"-----BEGIN ([A-Z0-9 ]{1,60})-----([^-]*)(-----END \1-----)?")
_CONTENT = re.compile(r'-----BEGIN|"kty"|\A\s*(0x)?[0-9a-f:\s]{60,}\Z', re.IGNORECASE)
_NIST_SIGNATURE_ARC = bytes.fromhex("06096086480165030403")


def load_key(
    path: files.PathLike, scheme: Scheme | str | None = None, *, backend: str | None = None
) -> Key:
    """The private or public key in a PEM, DER, JWK, raw, hex or base64 file, or in a certificate.

    A raw key needs `scheme`, unless its length tells it. A certificate is not verified. Raises
    ValueError, with the cause, for a damaged or encrypted key, another algorithm's key, or a
    private key whose parts disagree.

    Text and certificates around a PEM block are passed over. Hex may have either case, a leading
    0x, colons and line breaks.
    """
    is_content = isinstance(path, str) and _CONTENT.search(path) and not os.path.lexists(path)
    if is_content or isinstance(path, bytes | bytearray):
        raise TypeError("give the path of the key's file, not its content")
    chosen = None if scheme is None else schemes.scheme(scheme)
    backend = choose_backend(backend)
    with files.reading(path, MAX_BYTES) as content:
        return decode_key(content, chosen, backend)


def save_key(
    key: Key,
    path: files.PathLike,
    *,
    encoding: str | None = None,
    form: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write a key. A private one gets mode 0600; an existing file needs `overwrite`.

    `encoding` is "pem", "der", "raw" or "hex". By default it follows the file's suffix, and is
    otherwise PEM for ML-DSA and hex for the rest. `form` is "seed" (the default, if the key has
    one), "expanded" or "both".
    """
    content = encode_key(key, encoding or encoding_for(path), form)
    files.write(path, content, overwrite=overwrite, private=isinstance(key, PrivateKey))


def encoding_for(path: files.PathLike) -> str | None:
    """The encoding that a file's suffix stands for, if any."""
    return _SUFFIXES.get(Path(path).suffix.lower())


def encode_key(key: Key, encoding: str | None = None, form: str | None = None) -> bytes:
    """The content of a key's file; see `save_key`."""
    parts = _parts_of(key, form)
    has_oid = parts.scheme in rfc9881.OIDS
    encoding = choose(encoding or ("pem" if has_oid else "hex"), ENCODINGS, "encoding")
    if encoding in ("raw", "hex"):
        if parts.seed and parts.expanded:
            raise ValueError("the form 'both' needs PEM or DER")
        raw = parts.seed or parts.expanded or parts.public or b""
        return raw if encoding == "raw" else raw.hex().encode() + b"\n"
    if not has_oid:
        raise ValueError(
            f"PEM and DER are defined only for ML-DSA; write {parts.scheme} raw or hex"
        )
    der = rfc9881.encode(parts)
    label = "PUBLIC KEY" if parts.public else "PRIVATE KEY"
    return der if encoding == "der" else bytes(pem.armor(label, der))


def _parts_of(key: Key, form: str | None) -> Parts:
    if isinstance(key, PublicKey):
        if form is not None:
            raise ValueError("only a private key has a choice of forms")
        return Parts(key.scheme.name, public=key.public_bytes_raw())
    if not isinstance(key, PrivateKey):
        raise TypeError(f"expected a private or public key, not {type(key).__name__}")
    form = choose(form or ("seed" if key._seed else "expanded"), FORMS, "form")
    return Parts(
        key.scheme.name,
        seed=None if form == "expanded" else key.private_bytes_raw(),
        expanded=None if form == "seed" else key.expanded_bytes(),
    )


def decode_key(content: bytes, scheme: Scheme | None = None, backend: str | None = None) -> Key:
    """The key in a file's content; see `load_key`."""
    if b"-----BEGIN" in content:
        found = [_build(_der_parts(der, scheme), scheme, backend) for der in _pem_keys(content)]
        if len({public_part(key).public_bytes_raw() for key in found}) > 1:
            raise ValueError(f"the file holds {len(found)} keys; put each in a file of its own")
        return max(found, key=lambda key: isinstance(key, PrivateKey))
    if containers.is_json(content):
        return _build(containers.jwk_parts(content), scheme, backend)
    reading, raw = _unwrapped(content, scheme)
    try:
        parts = _der_parts(raw, scheme)
    except rfc9881.NotAKeyError:
        if _NIST_SIGNATURE_ARC in raw[:32]:
            raise
        if not _fitting(raw, scheme):
            containers.refuse_unsupported(content)
            containers.refuse_unsupported(raw)
        parts = _raw_parts(raw, scheme, reading)
    return _build(parts, scheme, backend)


def _unwrapped(content: bytes, scheme: Scheme | None) -> tuple[str | None, bytes]:
    """The bytes of hex or base64 text, with the name of that encoding; or else the content."""
    # A raw seed such as bytes([9]) * 32 is all white space, and b"x" * 32 is base64.
    decoders = [("hex", files.from_hex), ("base64", files.from_base64)]
    for name, decode in decoders[:1] if _fitting(content, scheme) else decoders:
        with contextlib.suppress(ValueError):
            if decoded := decode(files.as_text(content), "a key"):
                return name, decoded
    return None, content


def _der_parts(der: bytes, scheme: Scheme | None) -> Parts:
    return rfc9881.decode(containers.subject_key(der) or der, scheme.name if scheme else None)


def public_part(key: Key) -> PublicKey:
    """The key itself, or a private key's public key."""
    return key.public_key() if isinstance(key, PrivateKey) else key


def _pem_keys(content: bytes) -> list[bytes]:
    """The DER of each key, or else of the one certificate. Whatever is around is passed over."""
    blocks = [(label.decode(), body, end) for label, body, end in _PEM_BLOCK.findall(content)]
    chosen = [block for block in blocks if block[0].endswith(" KEY")]
    if not chosen:
        chosen = [block for block in blocks if block[0] in containers.PEM_LABELS]
        if len(chosen) > 1:
            raise ValueError(
                f"the file holds {len(chosen)} certificates; put the signer's in a file of its own"
            )
    keys = []
    for label, body, end in chosen:
        if label.startswith("ENCRYPTED") or b"Proc-Type: 4,ENCRYPTED" in content:
            raise ValueError(rfc9881.ENCRYPTED)
        if label not in ("PRIVATE KEY", "PUBLIC KEY", *containers.PEM_LABELS):
            if (algorithm := label.split()[0]) in ("RSA", "EC", "DSA"):
                raise ValueError(f"this is a key for {algorithm}, not for ML-DSA")
            raise ValueError(rfc9881.UNSUPPORTED.format(f"a PEM block of the type {label}"))
        if not end:
            raise ValueError(f"the PEM block is cut short: it has no line -----END {label}-----")
        try:
            der = base64.b64decode(b"".join(body.split()), validate=True)
            keys.append(der[: parser.peek(der)] if label == containers.TRUSTED else der)
        except ValueError:
            raise ValueError("the PEM block is damaged: it is not valid base64 of DER") from None
    if not keys:
        found = f"a {blocks[0][0]}" if blocks else "a damaged BEGIN line"
        raise ValueError(
            f"the PEM file holds {found}, and no PRIVATE KEY, PUBLIC KEY or CERTIFICATE"
        )
    if len(keys) > 2:
        raise ValueError(f"the file holds {len(keys)} keys; put each in a file of its own")
    return keys


def _fitting(raw: bytes, scheme: Scheme | None) -> list[Scheme]:
    candidates = [scheme] if scheme else [schemes.scheme(name) for name in schemes.schemes()]
    return [candidate for candidate in candidates if len(raw) in sizes_in(candidate).values()]


def _raw_parts(raw: bytes, scheme: Scheme | None, encoding: str | None) -> Parts:
    fitting = _fitting(raw, scheme)
    # The standard's expanded key has the layout of its draft's, and is the one that is meant.
    if len(fitting) == 1 or (
        fitting and len(raw) == fitting[0].private_key_bytes and fitting[0].name in rfc9881.OIDS
    ):
        by_size = {size: part for part, size in sizes_in(fitting[0]).items()}
        return Parts(fitting[0].name, **{by_size[len(raw)]: raw})
    if fitting:
        raise ValueError(
            f"a raw key of {len(raw)} bytes does not tell its scheme; give one of "
            f"{', '.join(candidate.name for candidate in fitting)} as --scheme (scheme=)"
        )
    files.refuse_utf16(raw)
    reading = f"it reads as {encoding}" if encoding else "it is not PEM, DER, hex, base64 or a JWK"
    cause = f"not a key: {reading}, and its {len(raw)} bytes are not"
    if scheme is None:
        raise ValueError(f"{cause} the length of a raw key of any published scheme")
    raise ValueError(
        f"{cause} the length of a {scheme.name} seed ({scheme.seed_bytes}), expanded private key "
        f"({scheme.private_key_bytes}) or public key ({scheme.public_key_bytes})"
    )


def _build(parts: Parts, wanted: Scheme | None, backend: str | None) -> Key:
    """The key, once every part that is present agrees with the others."""
    scheme = schemes.scheme(parts.scheme)
    if wanted is not None and wanted != scheme:
        raise ValueError(f"this is a key for {scheme.name}, not for {wanted.name}")
    if parts.seed is not None:
        key = scheme.keygen(parts.seed, backend=backend)
        if parts.expanded not in (None, key.expanded_bytes()):
            raise ValueError(
                "the private key's parts disagree: the seed does not match the expanded key"
            )
    elif parts.expanded is not None:
        key = scheme.private_key(parts.expanded, backend=backend)
    else:
        return scheme.public_key(parts.public or b"", backend=backend)
    derived = key.public_key()  # This also checks t0 and tr against s1 and s2.
    if parts.public not in (None, derived.public_bytes_raw()):
        raise ValueError("the private key's parts disagree: the public key is not its own")
    return key
