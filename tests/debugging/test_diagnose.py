"""Each way in which a signature can fail gets its own cause."""

import hashlib

import pytest

import dilithium_lab as dl

HINTS, COUNTS = 2420 - 84, 2420 - 4
DATA = b"hello\n"


@pytest.fixture(scope="module")
def key():
    return dl.scheme("ML-DSA-44").keygen(bytes(range(32)))


@pytest.fixture(scope="module")
def signature(key):
    return key.sign(DATA, deterministic=True)


def patched(signature, at, content):
    return signature[:at] + bytes(content) + signature[at + len(content) :]


def test_a_valid_signature_has_no_cause(key, signature):
    found = dl.diagnose(key.public_key(), signature, DATA)
    assert (found.valid, bool(found), found.cause) == (True, True, None)


@pytest.mark.parametrize(
    ("damage", "cause", "detail"),
    [
        (lambda s: s[:-1], "length", "2419 bytes"),
        (lambda s: s + DATA, "length", "the rest is the message"),
        (lambda s: b"\0" + s, "length", "last 2420 bytes verify"),
        (lambda s: bytes(3293), "length", "length of Dilithium3"),
        (lambda s: patched(s, COUNTS + 3, [81]), "hint", "81 ones up to h[3]"),
        (lambda s: patched(s, COUNTS + 1, [0]), "hint", "falls"),
        (lambda s: patched(s, HINTS, [9, 9]), "hint", "9 follows 9"),
        (lambda s: patched(s, HINTS + 79, [1]), "hint", "Byte 79"),
        (lambda s: patched(s, 32, [0, 0, s[34] & 0xFC]), "norm", "z[0][0] is 131072"),
        (lambda s: patched(s, 32, [78, 0, s[34] & 0xFC]), "norm", "exactly on the bound"),
        (lambda s: patched(s, 0, [s[0] ^ 1]), "challenge", "does not match"),
    ],
)
def test_damage_is_named(key, signature, damage, cause, detail):
    found = dl.diagnose(key.public_key(), damage(signature), DATA)
    assert (bool(found), found.cause, found.verifies_as) == (False, cause, None)
    assert detail in found.detail


@pytest.mark.parametrize(
    ("sign", "data", "cause", "detail"),
    [
        (lambda k: k.sign_internal(DATA), DATA, "interface", "internal"),
        (lambda k: k.sign(DATA), b"\0\0" + DATA, "interface", "internal"),
        (lambda k: k.sign(DATA, prehash="SHA3-384"), DATA, "interface", "SHA3-384"),
        (lambda k: k.sign_mu(bytes(64)), bytes(64), "interface", "as mu"),
        (
            lambda k: k.sign(DATA, prehash="SHA2-256"),
            hashlib.sha256(DATA).digest(),
            "interface",
            "already the digest",
        ),
        (lambda k: k.sign(b"hello"), DATA, "message", "without its final line break"),
        (lambda k: k.sign(DATA), DATA.hex().encode(), "message", "hexadecimal"),
        (lambda k: k.sign(DATA, b"unknown"), DATA, "challenge", "context is another"),
    ],
)
def test_another_reading_is_found(key, sign, data, cause, detail):
    found = dl.diagnose(key.public_key(), sign(key), data)
    assert found.cause == cause
    assert detail in str(found)


@pytest.mark.parametrize(
    ("signer", "verifier"),
    [
        ("Dilithium2", "ML-DSA-44"),
        ("ML-DSA-44", "Dilithium2"),
        ("Dilithium3", "ML-DSA-65"),
        ("ML-DSA-65-ipd", "ML-DSA-65"),
        ("ML-DSA-87", "ML-DSA-87-ipd"),
        ("ML-DSA-44-ipd", "Dilithium2"),
        ("Dilithium2-R3.0", "Dilithium2"),
        ("Dilithium5-R3.0", "ML-DSA-87"),
        ("Dilithium5-AES", "ML-DSA-87"),
        ("Dilithium3-R2-AES", "Dilithium3-R2"),
    ],
)
def test_the_generation_is_named(signer, verifier):
    key = dl.scheme(signer).keygen(bytes(dl.scheme(signer).seed_bytes))
    mistaken = dl.scheme(verifier).public_key(key.public_key().public_bytes_raw())
    found = dl.diagnose(mistaken, key.sign(DATA), DATA)
    assert (found.cause, found.verifies_as) == ("generation", signer)
    assert signer in found.detail


def swapped(data, width):
    return b"".join(data[at : at + width][::-1] for at in range(0, len(data), width))


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"])
@pytest.mark.parametrize("width", [2, 4, 8, 10_000])
@pytest.mark.parametrize("parts", ["signature", "public key", "signature, public key, message"])
def test_words_in_the_other_byte_order_are_named(name, width, parts):
    key, data = dl.scheme(name).keygen(bytes(32)), b"a message of 24 bytes..."
    given = {
        "public key": key.public_key().public_bytes_raw(),
        "signature": key.sign(data),
        "message": data,
    }
    public, *rest = (swapped(v, width) if part in parts else v for part, v in given.items())
    found = dl.diagnose(key.scheme.public_key(public), *rest)
    assert (found.valid, found.cause, found.verifies_as) == (False, "byte-order", name)
    assert (f"{8 * width}-bit words" in found.detail) == (width <= 8)
    assert [part in found.detail for part in given] == [part in parts for part in given]


def test_a_last_word_may_be_padded_or_left_alone():
    key = dl.scheme("ML-DSA-87").keygen(bytes(32))
    signature = key.sign(DATA)
    for read in (swapped(signature + b"\0", 4), swapped(signature[:-3], 4) + signature[-3:]):
        assert dl.diagnose(key.public_key(), read, DATA).cause == "byte-order"
    assert dl.diagnose(key.public_key(), swapped(signature, 4), b"other").cause != "byte-order"


@pytest.mark.parametrize(
    ("stand_in", "detail"),
    [
        (lambda k: hashlib.sha256(DATA).digest(), "its SHA2-256 digest was signed"),
        (lambda k: hashlib.sha3_384(DATA).digest(), "its SHA3-384 digest was signed"),
        (lambda k: hashlib.shake_256(DATA).digest(64), "its SHAKE-256 digest was signed"),
        (lambda k: hashlib.sha512(DATA).hexdigest().encode(), "SHA2-512 digest in hexadecimal"),
        (lambda k: k.public_key().mu(DATA), "its mu was signed"),
    ],
)
@pytest.mark.parametrize(
    ("signer", "cause"), [("ML-DSA-44", "message"), ("Dilithium2", "generation")]
)
def test_a_digest_that_was_signed_as_the_message_is_named(stand_in, detail, signer, cause):
    key = dl.scheme(signer).keygen(bytes(32))
    public = dl.scheme("ML-DSA-44").public_key(key.public_key().public_bytes_raw())
    found = dl.diagnose(public, key.sign(stand_in(key)), DATA)
    assert (found.valid, found.cause, found.verifies_as) == (False, cause, signer)
    assert detail in found.detail


def test_bad_arguments_are_refused(key, signature):
    with pytest.raises(TypeError, match="public key"):
        dl.diagnose(key, signature, DATA)
    with pytest.raises(ValueError, match="no context"):
        dl.diagnose(key.public_key(), signature, DATA, b"c", interface="internal")


def test_a_swapped_signature_and_message_are_named(key, signature):
    assert "swapped" in dl.diagnose(key.public_key(), DATA, signature).detail


def test_a_signature_left_in_hexadecimal_is_named():
    key = dl.scheme("ML-DSA-44").keygen(bytes(32))
    found = dl.diagnose(key.public_key(), key.sign(b"m").hex().encode() + b"\n", b"m")
    assert found.cause == "length"
    assert "hexadecimal text" in found.detail


def oid(last):
    return bytes.fromhex("06096086480165030402") + bytes([last])


SHA512, SHAKE128 = hashlib.sha512(DATA).digest(), hashlib.shake_128(DATA).digest(256)


@pytest.mark.parametrize(
    ("prehash", "formatted", "fault"),
    [
        ("SHA2-512", b"\1\1c" + oid(12) + SHA512, "with the OID of SHAKE-256."),
        ("SHA2-256", b"\1\1c" + oid(1) + SHA512, "SHA2-512, if M' was put together with the OID"),
        ("SHA2-512", b"\1\1c" + oid(3)[2:] + SHA512, "without its tag and length"),
        ("SHA2-512", b"\1\1c" + SHA512, "no OID"),
        ("SHA2-512", b"\1\1c" + oid(3) + SHA512[:32], "32 bytes in place of 64"),
        ("SHAKE-128", b"\1\1c" + oid(11) + SHAKE128, "256 bytes in place of 32"),
        (None, b"\1\1c" + oid(12) + SHAKE128[:64], "OID of SHAKE-256 and a digest of 64 bytes"),
        ("SHA2-512", b"\1\13c" + oid(3) + SHA512, "length byte of 11 for a context of 1 bytes"),
        (None, b"\1\377c" + oid(3) + SHA512, "length byte of 255"),
        ("SHA2-512", b"\0\1c" + oid(3) + SHA512, "first byte of 0 for 1"),
        ("SHA2-512", b"\1\1" + oid(3) + b"c" + SHA512, "OID before the context"),
        (None, b"\0\0c" + DATA, "pure ML-DSA, if M' was put together with a length byte of 0"),
    ],
    ids=range(12),
)
def test_a_message_that_was_put_together_wrongly_is_named(key, prehash, formatted, fault):
    found = dl.diagnose(key.public_key(), key.sign_internal(formatted), DATA, b"c", prehash=prehash)
    assert (found.cause, fault in found.detail) == ("interface", True), found


def test_so_it_is_for_a_ready_digest_but_not_for_another_message(key):
    signature = key.sign_internal(b"\1\0" + oid(12) + SHA512)
    how = {"prehash": "SHA2-512", "interface": "digest"}
    assert "OID of SHAKE-256" in dl.diagnose(key.public_key(), signature, SHA512, **how).detail
    assert (
        dl.diagnose(key.public_key(), signature, SHA512[::-1][1:] + b"?", **how).cause
        == "challenge"
    )
