"""Signing what was hashed elsewhere: the external mu, and a ready digest."""

import hashlib
import io

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

import dilithium_lab as dl
from dilithium_lab.core.primitives.messages import PREHASHES

SEED = bytes(range(32))
KEY = dl.scheme("ML-DSA-44").keygen(SEED)
PUBLIC = KEY.public_key()


@pytest.mark.parametrize("context", [None, b"", b"c", bytes(255)])
def test_mu_is_that_of_the_standard(context):
    tr = hashlib.shake_256(PUBLIC.public_bytes_raw()).digest(64)
    formatted = bytes([0, len(context or b"")]) + (context or b"") + b"data"
    assert PUBLIC.mu(b"data", context) == hashlib.shake_256(tr + formatted).digest(64)
    theirs = mldsa.MLDSA44PrivateKey.from_seed_bytes(SEED)
    PUBLIC.verify(theirs.sign_mu(PUBLIC.mu(b"data", context)), b"data", context)


@pytest.mark.parametrize("name", dl.schemes())
def test_signing_mu_is_signing_the_message(name):
    key = dl.scheme(name).keygen()
    signed = key.sign_mu(key.public_key().mu(bytearray(b"data")), deterministic=True)
    assert signed == key.sign(b"data", deterministic=True)


@pytest.mark.parametrize("prehash", [None, "SHA3-256"])
def test_mu_reads_a_file_from_its_position_in_pieces(prehash):
    class Slow(io.BytesIO):
        def read(self, size):
            return super().read(min(size, 1000))

    (stream := Slow(b"head" + bytes(5000))).seek(4)
    signed = KEY.sign(bytes(5000), b"c", prehash=prehash)
    PUBLIC.verify_mu(signed, PUBLIC.mu(stream, b"c", prehash=prehash))


@pytest.mark.parametrize("data", ["text", io.StringIO("text"), io.StringIO(), None])
def test_mu_refuses_text(data):
    with pytest.raises(TypeError, match=r"bytes|binary"):
        PUBLIC.mu(data)


@pytest.mark.parametrize("name", PREHASHES)
def test_a_ready_digest_signs_as_its_message(name):
    state = hashlib.new(PREHASHES[name][0], b"data")
    digest = state.digest(int(name[-3:]) // 4) if "SHAKE" in name else state.digest()
    signed = KEY.sign_digest(digest, b"c", prehash=name, deterministic=True)
    assert signed == KEY.sign(b"data", b"c", prehash=name, deterministic=True)
    PUBLIC.verify_digest(signed, digest, b"c", prehash=name)
    with pytest.raises(dl.InvalidSignature):
        PUBLIC.verify_digest(signed, digest[::-1], b"c", prehash=name)
    with pytest.raises(ValueError, match=f"digest must be {len(digest)} bytes long"):
        KEY.sign_digest(digest + b"\0", prehash=name)


def test_a_digest_needs_its_hash_and_the_standard():
    with pytest.raises((TypeError, ValueError), match="prehash"):
        KEY.sign_digest(bytes(32), prehash=None)
    with pytest.raises(ValueError, match="no pre-hashing"):
        dl.scheme("Dilithium2").keygen().sign_digest(bytes(32), prehash="SHA2-256")
