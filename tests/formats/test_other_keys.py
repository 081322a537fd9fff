"""Keys as people have them: from before RFC 9881, in certificates, and as JWKs."""

import base64
import contextlib
import datetime
import json

import pytest
from asn1crypto import core, parser, pem
from cryptography import x509
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric import ed25519, mldsa
from formats.damage import SAVED_AS, damaged
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.formats.keys import decode_key, encode_key

SEED = bytes(range(32))
KEY = dl.scheme("ML-DSA-44").keygen(SEED)
PUBLIC = KEY.public_key().public_bytes_raw()
OID = "2.16.840.1.101.3.4.3.17"
OLDER = {
    "Dilithium2": "7.4.4",
    "Dilithium3": "7.6.5",
    "Dilithium5": "7.8.7",
    "Dilithium3-AES": "11.6.5",
    "ML-DSA-87-ipd": "12.8.7",
}


def sequence(*parts):
    return parser.emit(0, 1, 16, b"".join(parts))


def octets(content):
    return parser.emit(0, 0, 4, content)


def algorithm(oid):
    older = not oid.startswith("2.")
    dotted = f"1.3.6.1.4.1.2.267.{oid}" if older else oid
    return sequence(core.ObjectIdentifier(dotted).dump(), b"\5\0" * older)


def pkcs8(oid, content):
    return sequence(b"\2\1\0", algorithm(oid), octets(content))


def public_key_info(oid, raw):
    return sequence(algorithm(oid), parser.emit(0, 0, 3, b"\0" + raw))


@pytest.mark.parametrize(("name", "oid"), [("ML-DSA-44", OID), *OLDER.items()])
@pytest.mark.parametrize("wrapped", [bytes, octets])
def test_the_older_layouts_of_pkcs8_hold_the_same_key(name, oid, wrapped):
    key = dl.scheme(name).keygen(SEED)
    expanded, public = key.expanded_bytes(), key.public_key().public_bytes_raw()
    for content in (SEED, expanded, expanded + public, SEED + expanded):
        loaded = decode_key(pkcs8(oid, wrapped(content)))
        assert (loaded.scheme.name, loaded.expanded_bytes()) == (name, expanded)
    for content in (expanded + public[::-1], bytes(32) + expanded):
        with pytest.raises(ValueError, match="parts disagree"):
            decode_key(pkcs8(oid, wrapped(content)))
    assert decode_key(public_key_info(oid, public)) == key.public_key()


@pytest.mark.parametrize(("name", "oid"), [("Dilithium2-R3.0", "7.4.4"), ("ML-DSA-44", "12.4.4")])
def test_an_older_oid_serves_its_other_generation_on_request(name, oid):
    public = dl.scheme(name).keygen(SEED).public_key()
    file = public_key_info(oid, public.public_bytes_raw())
    assert decode_key(file, public.scheme) == public != decode_key(file)


def test_round_3_0_is_known_by_the_length_of_its_private_key():
    expanded = dl.scheme("Dilithium3-R3.0").keygen(SEED).expanded_bytes()
    for file in (expanded, pkcs8("7.6.5", octets(expanded))):
        assert decode_key(file).scheme.name == "Dilithium3-R3.0"


def test_a_bare_seed_that_looks_like_der_is_a_seed():
    for seed in (b"\x80\x1e" + bytes(30), b"\x04\x1e" + bytes(30)):
        assert decode_key(pkcs8(OID, seed)).private_bytes_raw() == seed


def builder(kind):
    name = x509.Name.from_rfc4514_string("CN=test")
    if kind == "request":
        return x509.CertificateSigningRequestBuilder(name)
    day = datetime.datetime(2025, 1, 1)
    subject = (
        mldsa.MLDSA44PublicKey.from_public_bytes(PUBLIC) if kind == "ours" else ISSUER.public_key()
    )
    return x509.CertificateBuilder(name, name, subject, 1, day, day)


ISSUER = ed25519.Ed25519PrivateKey.from_private_bytes(SEED)
CERTIFICATE = builder("ours").sign(ISSUER, None).public_bytes(ser.Encoding.DER)
ISSUERS_OWN = builder("other").sign(ISSUER, None).public_bytes(ser.Encoding.PEM)


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def jwk(**changes):
    members = {"kty": "AKP", "alg": "ML-DSA-44", "pub": base64url(PUBLIC), **changes}
    return json.dumps({k: v for k, v in members.items() if v is not None}, indent=1).encode()


def test_a_certificate_or_a_request_gives_its_subjects_key():
    from asn1crypto import csr

    request = builder("request").sign(ISSUER, None).public_bytes(ser.Encoding.DER)
    theirs = csr.CertificationRequest.load(request)["certification_request_info"]
    info = theirs.dump().replace(theirs["subject_pk_info"].dump(), public_key_info(OID, PUBLIC))
    request = sequence(sequence(info[2:]), algorithm(OID), parser.emit(0, 0, 3, b"\0"))
    for label, der in (("CERTIFICATE", CERTIFICATE), ("CERTIFICATE REQUEST", request)):
        assert decode_key(der) == decode_key(pem.armor(label, der)) == KEY.public_key()


TEXTS = {
    "certificate": pem.armor("CERTIFICATE", CERTIFICATE),
    "JWK": jwk(),
    "JWK set": b'{"keys": [%s]}' % jwk(),
    "base64 of DER": base64.encodebytes(encode_key(KEY.public_key(), "der")),
    "base64url of the raw key": base64url(PUBLIC).encode(),
}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("text", TEXTS)
def test_a_public_key_loads_alike_however_it_was_saved(text, saved):
    assert decode_key(SAVED_AS[saved](TEXTS[text]), KEY.scheme) == KEY.public_key()


def test_a_private_jwk_holds_the_seed():
    assert decode_key(jwk(priv=base64url(SEED))).private_bytes_raw() == SEED


def test_a_raw_seed_that_is_also_base64_stays_a_seed():
    assert decode_key(b"x" * 32, KEY.scheme).private_bytes_raw() == b"x" * 32


REFUSED = {
    "holds 2 certificates": TEXTS["certificate"] + ISSUERS_OWN,
    "a key for ED25519": ISSUERS_OWN,
    "holds 2 keys": b'{"keys": [%s, %s]}' % (jwk(), jwk()),
    "of the type 'RSA'": jwk(kty="RSA"),
    "for SLH-DSA-SHA2-128s": jwk(alg="SLH-DSA-SHA2-128s"),
    "has no alg": jwk(alg=None),
    "neither pub nor priv": jwk(pub=None),
    "pub is not valid base64": jwk(pub="*"),
    "1952 bytes long, got 1312": jwk(alg="ML-DSA-65"),
    "public key is not its own": jwk(priv=base64url(bytes(32))),
    "not valid JSON": jwk()[:-2],
    "UTF-16": jwk().decode().encode("utf-16"),
    "another pre-standard Dilithium": public_key_info("1.6.5", PUBLIC),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_not_one_key_of_ours_is_refused_with_the_cause(cause):
    with pytest.raises(ValueError, match=cause):
        decode_key(REFUSED[cause])


@settings(max_examples=300)
@given(
    st.sampled_from([CERTIFICATE, jwk(priv=base64url(SEED)), pkcs8("7.4.4", SEED)]).flatmap(damaged)
)
def test_damage_gives_a_key_or_a_value_error(content):
    with contextlib.suppress(ValueError):
        assert isinstance(decode_key(content), dl.PublicKey | dl.PrivateKey)


@pytest.mark.parametrize("trust", [b"", sequence(sequence(core.ObjectIdentifier("1.3.6").dump()))])
def test_a_trusted_certificate_gives_its_subjects_key(trust):
    assert decode_key(pem.armor("TRUSTED CERTIFICATE", CERTIFICATE + trust)) == KEY.public_key()


def bits(content):
    return parser.emit(0, 0, 3, b"\0" + content)


COSE = b"\xa3\x01\x07\x03\x38\x2f\x20\x59\x05\x20" + PUBLIC
SSH = b"\0\0\0\x0cssh-mldsa-44\0\0\x05\x20" + PUBLIC
STRUCTURED = sequence(b"\2\1\0", *(bits(bytes(n)) for n in (32, 32, 32, 384, 384, 1664)))
UNSUPPORTED = [
    ("text listing", f"ML-DSA-44 Private-Key:\nseed:\n    {SEED.hex(':')}\n".encode()),
    ("text listing", f"ML-DSA-44 Public-Key:\r\npub:\r\n    {PUBLIC.hex(':')}\r\n".encode()),
    ("COSE", COSE),
    ("COSE", COSE.hex().encode()),
    ("COSE", b"\xa4\x02\x58\x20" + SEED + COSE[1:]),
    ("SSH", b"ssh-mldsa-44 " + base64.b64encode(SSH) + b" me@host\n"),
    ("SSH", b"---- BEGIN SSH2 PUBLIC KEY ----\n" + base64.encodebytes(SSH)),
    ("SSH", pem.armor("OPENSSH PRIVATE KEY", b"openssh-key-v1\0" + SSH)),
    ("structured", pkcs8("7.4.4", STRUCTURED)),
    ("structured", pkcs8("7.4.4", octets(STRUCTURED))),
    ("structured", public_key_info("7.4.4", sequence(bits(PUBLIC[:32]), bits(PUBLIC[32:])))),
    ("structured", public_key_info("7.4.4", sequence(octets(PUBLIC[:32]), octets(PUBLIC[32:])))),
]


@pytest.mark.parametrize(("layout", "content"), UNSUPPORTED, ids=range(len(UNSUPPORTED)))
def test_a_layout_that_is_not_read_is_named(layout, content):
    for scheme in (None, dl.scheme("Dilithium2")):
        with pytest.raises(ValueError, match=f"{layout}.* is not supported"):
            decode_key(content, scheme)
