"""Against two independent implementations: cryptography (OpenSSL) and dilithium-py."""

import functools
import random

import pytest
from conformance.support import ML_DSA, SEED
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import mldsa
from dilithium_py import dilithium, ml_dsa

import dilithium_lab as dl


def openssl_key(name, seed):
    return getattr(mldsa, f"MLDSA{name[-2:]}PrivateKey").from_seed_bytes(seed)


@pytest.mark.parametrize("name", ML_DSA)
def test_cryptography_and_we_accept_each_others_signatures(backend, name):
    chance = random.Random(1)
    # After tr and the two bytes of prefix, these end on either side of SHAKE256's block.
    for length, context_length in [(0, 0), (69, 0), (70, 0), (71, 0), (1, 255), (5000, 9)]:
        seed, message, context = map(chance.randbytes, (32, length, context_length))
        ours, theirs = dl.scheme(name).keygen(seed, backend=backend), openssl_key(name, seed)
        assert ours.public_key().public_bytes_raw() == theirs.public_key().public_bytes_raw()
        theirs.public_key().verify(ours.sign(message, context), message, context)
        ours.public_key().verify(theirs.sign(message, context), message, context)
        mu = chance.randbytes(64)
        theirs.public_key().verify_mu(ours.sign_mu(mu), mu)
        ours.public_key().verify_mu(theirs.sign_mu(mu), mu)


@pytest.mark.parametrize("name", ML_DSA)
def test_cryptography_and_we_refuse_a_flipped_bit_in_each_part(backend, name):
    key, chance = dl.scheme(name).keygen(SEED, backend=backend), random.Random(2)
    signature, theirs = key.sign(b"m", deterministic=True), openssl_key(name, SEED).public_key()
    hints = len(signature) - key.scheme.omega - key.scheme.k
    forgeries = []
    for index in [0, *chance.sample(range(hints), 20), *range(hints, len(signature))]:
        forged = bytearray(signature)
        forged[index] ^= 1 << chance.randrange(8)
        forgeries.append(bytes(forged))
        with pytest.raises(InvalidSignature):
            theirs.verify(forgeries[-1], b"m")
    verdicts = key.public_key().verify_many([signature, *forgeries], [b"m"] * (1 + len(forgeries)))
    assert verdicts.tolist() == [True] + [False] * len(forgeries)


@functools.cache
def python_ml_dsa(name):
    pure = getattr(ml_dsa, name.replace("-", "_"))
    hashed = getattr(ml_dsa, f"HASH_{name.replace('-', '_')}_WITH_SHA512")
    public, private = pure.key_derive(SEED)
    signatures = [
        peer.sign(private, b"message", b"context", deterministic=True) for peer in (pure, hashed)
    ]
    return public, private, *signatures


@pytest.mark.parametrize("name", ML_DSA)
def test_dilithium_py_gives_the_same_ml_dsa_bytes(backend, name):
    key = dl.scheme(name).keygen(SEED, backend=backend)
    assert python_ml_dsa(name) == (
        key.public_key().public_bytes_raw(),
        key.expanded_bytes(),
        key.sign(b"message", b"context", deterministic=True),
        key.sign(b"message", b"context", deterministic=True, prehash="SHA2-512"),
    )


@pytest.mark.parametrize("name", ["Dilithium2", "Dilithium3", "Dilithium5"])
def test_dilithium_py_gives_the_same_round_3_bytes(backend, name):
    key, peer = dl.scheme(name).keygen(SEED, backend=backend), getattr(dilithium, name)
    assert peer.sign(key.expanded_bytes(), b"message") == key.sign(b"message", deterministic=True)
    assert peer.verify(key.public_key().public_bytes_raw(), b"message", key.sign(b"message"))
