import base64
import contextlib
import stat

import pytest
from asn1crypto import parser, pem
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, mldsa, rsa
from formats.damage import SAVED_AS, damaged
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.formats import keys, rfc9881
from dilithium_lab.formats.keys import decode_key, encode_key, public_part, save_key
from dilithium_lab.formats.rfc9881 import Parts

SEED = bytes(range(32))
SCHEME = dl.scheme("ML-DSA-44")
KEY = SCHEME.keygen(SEED)
OTHER = SCHEME.keygen(bytes(32))
LEVELS = ["44", "65", "87"]
PLAIN = ser.NoEncryption()


def raw_public(key):
    return public_part(key).public_bytes_raw()


def pkcs8(private, *, version=0, parameters=b"", after=b""):
    """PKCS#8 for ML-DSA-44 around any content, built without the code under test."""
    algorithm = parser.emit(0, 1, 16, bytes.fromhex("0609608648016503040311") + parameters)
    fields = bytes([2, 1, version]) + algorithm + parser.emit(0, 0, 4, private) + after
    return parser.emit(0, 1, 16, fields)


@pytest.mark.parametrize("level", LEVELS)
def test_the_examples_of_rfc_9881_are_read_and_written_byte_for_byte(vectors, level):
    key = dl.scheme(f"ML-DSA-{level}").keygen(SEED)
    for form in keys.FORMS:
        path = vectors / "rfc9881" / f"ML-DSA-{level}-{form}.priv"
        assert dl.load_key(path).expanded_bytes() == key.expanded_bytes()
        assert encode_key(key, "pem", form) == path.read_bytes()
    path = vectors / "rfc9881" / f"ML-DSA-{level}.pub"
    assert raw_public(dl.load_key(path)) == raw_public(key)
    assert encode_key(key.public_key()) == path.read_bytes()


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", ["PEM", "DER"])
def test_files_equal_those_of_cryptography(level, name):
    encoding = getattr(ser.Encoding, name)
    theirs = getattr(mldsa, f"MLDSA{level}PrivateKey").from_seed_bytes(SEED)
    private = theirs.private_bytes(encoding, ser.PrivateFormat.PKCS8, PLAIN)
    public = theirs.public_key().public_bytes(encoding, ser.PublicFormat.SubjectPublicKeyInfo)
    ours = decode_key(private)
    assert (ours.scheme.name, ours.private_bytes_raw()) == (f"ML-DSA-{level}", SEED)
    assert raw_public(decode_key(public)) == theirs.public_key().public_bytes_raw()
    assert encode_key(ours, name) == private
    assert encode_key(ours.public_key(), name) == public


@pytest.mark.parametrize("encoding", ["pem", "der"])
@pytest.mark.parametrize("form", keys.FORMS)
def test_the_three_forms_sign_alike(tmp_path, backend, encoding, form):
    save_key(KEY, tmp_path / "key", encoding=encoding, form=form)
    loaded = dl.load_key(tmp_path / "key", backend=backend)
    assert loaded.backend == backend
    assert loaded.sign(b"m", deterministic=True) == KEY.sign(b"m", deterministic=True)


@pytest.mark.parametrize("name", [*dl.schemes(), "ML-DSA-44(gamma1=2^18)"])
@pytest.mark.parametrize("encoding", ["raw", "hex"])
def test_raw_and_hex_keys_of_every_scheme_load_again(name, encoding):
    scheme = dl.scheme(name)
    key = scheme.keygen(bytes(range(scheme.seed_bytes)))
    for form in ("seed", "expanded"):
        loaded = decode_key(encode_key(key, encoding, form), scheme)
        assert (loaded.scheme, loaded.expanded_bytes()) == (scheme, key.expanded_bytes())
    loaded = decode_key(encode_key(key.public_key(), encoding), scheme)
    assert isinstance(loaded, dl.PublicKey)
    assert raw_public(loaded) == raw_public(key)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("encoding", ["pem", "hex"])
def test_text_loads_alike_however_it_was_saved(saved, encoding):
    content = SAVED_AS[saved](encode_key(KEY, encoding))
    assert decode_key(content, SCHEME).private_bytes_raw() == SEED


@pytest.mark.parametrize(
    "content",
    [
        "Bag Attributes\n  clé - de test\n".encode("latin-1") + encode_key(KEY) + b"-- \nbye",
        pem.armor("CERTIFICATE", b"not read") + encode_key(KEY),
        encode_key(KEY.public_key()) + encode_key(KEY),
        encode_key(KEY).replace(b"\n", b" "),
        b"0x" + SEED.hex().upper().encode(),
        SEED.hex(":").encode(),
        SEED.hex("\n", 8).encode(),
        encode_key(KEY, "der").hex().encode(),
        pkcs8(b"\x80\x20" + SEED, after=b"\xa0\x00"),
        pkcs8(b"\x80\x20" + SEED, version=1, after=parser.emit(2, 0, 1, b"\0" + raw_public(KEY))),
    ],
    ids=range(10),
)
def test_other_spellings_of_one_key(content):
    assert decode_key(content, SCHEME).private_bytes_raw() == SEED


def flipped(data, index):
    changed = bytearray(data)
    changed[index] ^= 1
    return bytes(changed)


def expanded_only(expanded):
    return rfc9881.encode(Parts("ML-DSA-44", expanded=expanded))


EXPANDED = KEY.expanded_bytes()
REFUSED = {
    "seed does not match": rfc9881.encode(Parts("ML-DSA-44", SEED, OTHER.expanded_bytes())),
    "parts disagree: t0": expanded_only(flipped(EXPANDED, -1)),
    "parts disagree: t0 or tr": expanded_only(flipped(EXPANDED, 64)),
    "out of range": expanded_only(EXPANDED[:128] + b"\xff" + EXPANDED[129:]),
    "public key is not its own": pkcs8(
        b"\x80\x20" + SEED, version=1, after=parser.emit(2, 0, 1, b"\0" + raw_public(OTHER))
    ),
    "32 bytes long, got 31": pkcs8(b"\x80\x1f" + SEED[:31]),
    "32 bytes long, got 0": pkcs8(b"\x80\x00"),
    "none of the forms": pkcs8(SEED + b"\0"),
    "no parameters": pkcs8(b"\x80\x20" + SEED, parameters=b"\x05\x00"),
    "version": pkcs8(b"\x80\x20" + SEED, version=2),
    "damaged: it is neither": encode_key(KEY, "der")[:32],
    "key is damaged": encode_key(KEY, "der") + b"\0",
    "cut short": encode_key(KEY)[:70],
    "not valid base64": encode_key(KEY).replace(b"MDQ", b"M*Q"),
    "holds a X509 CRL": pem.armor("X509 CRL", b"x"),
    "nor a certificate": pem.armor("CERTIFICATE", b"x"),
    "holds 2 keys": encode_key(KEY) + encode_key(OTHER),
    "holds 3 keys": encode_key(KEY) * 3,
    "give one of ML-DSA-44, Dilithium2, Dilithium2-AES": raw_public(KEY),
    "does not tell its scheme": SEED,
    "UTF-16, not UTF-8": encode_key(KEY).decode().encode("utf-16"),
    "ML-KEM": encode_key(KEY, "der").replace(b"\x04\x03\x11", b"\x04\x04\x02"),
    "SLH-DSA": encode_key(KEY, "der").replace(b"\x04\x03\x11", b"\x04\x03\x14"),
    "is empty": b"",
    "limit of 1 MiB": bytes(keys.MAX_BYTES + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_key_is_refused_with_the_cause_and_is_not_quoted(tmp_path, cause):
    (tmp_path / "bad").write_bytes(REFUSED[cause])
    with pytest.raises(ValueError, match=f"bad: .*{cause}") as refusal:
        dl.load_key(tmp_path / "bad")
    for spelling in (SEED[4:12].hex(), repr(SEED[:6])[2:-1], base64.b64encode(SEED[2:11]).decode()):
        assert spelling not in str(refusal.value)


@pytest.mark.parametrize("encoding", [ser.Encoding.PEM, ser.Encoding.DER])
def test_encrypted_keys_and_other_algorithms_are_named(encoding):
    password = ser.BestAvailableEncryption(b"password")
    private = mldsa.MLDSA44PrivateKey.from_seed_bytes(SEED)
    with pytest.raises(ValueError, match="encrypted"):
        decode_key(private.private_bytes(encoding, ser.PrivateFormat.PKCS8, password))
    others = {
        "RSA": rsa.generate_private_key(65537, 1024),
        "EC": ec.generate_private_key(ec.SECP256R1()),
        "ED25519": ed25519.Ed25519PrivateKey.generate(),
    }
    for name, key in others.items():
        contents = [
            key.private_bytes(encoding, ser.PrivateFormat.PKCS8, PLAIN),
            key.public_key().public_bytes(encoding, ser.PublicFormat.SubjectPublicKeyInfo),
        ]
        if name != "ED25519":
            contents += [key.private_bytes(encoding, ser.PrivateFormat.TraditionalOpenSSL, PLAIN)]
        for content in contents:
            with pytest.raises(ValueError, match=f"a key for {name}.*not for ML-DSA"):
                decode_key(content)


def test_the_scheme_must_fit_the_file():
    with pytest.raises(ValueError, match="for ML-DSA-44, not for Dilithium2"):
        decode_key(encode_key(KEY), dl.scheme("Dilithium2"))
    with pytest.raises(ValueError, match=r"31 bytes .* seed \(32\)"):
        decode_key(SEED[:31], SCHEME)
    with pytest.raises(ValueError, match="16 bytes"):
        decode_key(SEED[:16].hex().encode(), SCHEME)  # 32 characters are not a raw seed
    with pytest.raises(ValueError, match="parts disagree"):
        decode_key(dl.scheme("Dilithium2").keygen().expanded_bytes(), dl.scheme("Dilithium2-AES"))
    assert decode_key(EXPANDED).scheme == SCHEME


@pytest.mark.parametrize("content", [encode_key(KEY), encode_key(KEY).decode()])
def test_content_in_place_of_a_path_is_not_quoted(content):
    with pytest.raises(TypeError, match=r"^give the path of the key's file, not its content$"):
        dl.load_key(content)


def test_what_cannot_be_written_is_refused():
    with pytest.raises(ValueError, match="only for ML-DSA"):
        encode_key(dl.scheme("Dilithium2").keygen(), "pem")
    with pytest.raises(ValueError, match="only for ML-DSA"):
        encode_key(SCHEME.replace(gamma1=2**18).keygen(), "der")
    with pytest.raises(ValueError, match="needs PEM or DER"):
        encode_key(KEY, "hex", "both")
    with pytest.raises(ValueError, match="does not hold the seed"):
        encode_key(SCHEME.private_key(EXPANDED), "pem", "seed")


def test_a_private_key_has_mode_0600_and_replaces_nothing_unasked(tmp_path):
    path = tmp_path / "key.pem"
    save_key(KEY, path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o644)
    with pytest.raises(FileExistsError):
        save_key(OTHER, path)
    assert dl.load_key(path).private_bytes_raw() == SEED
    save_key(OTHER, path, overwrite=True)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert dl.load_key(path).private_bytes_raw() == bytes(32)
    assert list(tmp_path.iterdir()) == [path]


def test_a_dangling_link_is_not_followed(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(FileExistsError):
        save_key(KEY, tmp_path / "link")
    assert not (tmp_path / "elsewhere").exists()


FILES = [encode_key(KEY, e, form) for e in ("pem", "der") for form in keys.FORMS]
FILES += [encode_key(KEY.public_key(), encoding) for encoding in keys.ENCODINGS]


@settings(max_examples=600)
@given(st.sampled_from(FILES).flatmap(damaged) | st.binary(), st.sampled_from([None, SCHEME]))
def test_any_bytes_give_a_working_key_or_a_value_error(content, scheme):
    key = None
    with contextlib.suppress(ValueError):
        key = decode_key(content, scheme)
    if isinstance(key, dl.PrivateKey):
        key.public_key().verify(key.sign(b"m"), b"m")


@given(damaged(encode_key(KEY, "der", "both")))
def test_damage_never_turns_the_form_with_both_parts_into_another_key(content):
    with contextlib.suppress(ValueError):
        assert decode_key(content).expanded_bytes() == EXPANDED


def test_a_seed_typed_in_place_of_a_path_is_not_quoted():
    with pytest.raises(TypeError, match=r"^give the path of the key's file, not its content$"):
        dl.load_key(SEED.hex(), SCHEME)


def test_a_raw_seed_of_white_space_is_read_back():
    assert decode_key(b"\t" * 32, SCHEME).private_bytes_raw() == b"\t" * 32


def test_hex_of_a_wrong_length_is_called_hex():
    with pytest.raises(ValueError, match="reads as hex, and its 31 bytes"):
        decode_key(SEED[1:].hex().encode(), SCHEME)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save_key(KEY, "~/key.pem")
    assert (tmp_path / "key.pem").exists()
    assert dl.load_key("~/key.pem").private_bytes_raw() == SEED
