"""Keys, the ways to sign and verify, and batches."""

import copy
import hashlib
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from core import cases
from core.cases import key_of, numerals
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl


@pytest.mark.parametrize("name", dl.schemes())
def test_keys_come_back_from_their_encodings(name, backend):
    scheme = dl.scheme(name)
    key = scheme.keygen(backend=backend)
    assert key.expanded_bytes() != scheme.keygen().expanded_bytes()
    assert scheme.keygen(key.private_bytes_raw()).expanded_bytes() == key.expanded_bytes()
    expanded = scheme.private_key(key.expanded_bytes(), backend=backend)
    assert expanded.public_key() == scheme.public_key(key.public_key().public_bytes_raw())
    assert expanded.sign(b"", deterministic=True) == key.sign(b"", deterministic=True)
    with pytest.raises(ValueError, match="does not hold the seed"):
        expanded.private_bytes_raw()


@pytest.mark.parametrize("place", [0, 64, -1], ids=["rho", "tr", "t0"])
def test_a_key_whose_parts_disagree_has_no_public_key(place, backend):
    damaged = bytearray(key_of("ML-DSA-44").expanded_bytes())
    damaged[place] ^= 1
    key = dl.scheme("ML-DSA-44").private_key(damaged, backend=backend)
    with pytest.raises(ValueError, match="parts disagree"):
        key.public_key()


@pytest.mark.parametrize("place", [128, 128 + 8 * 96 - 1], ids=["first of s1", "last of s2"])
def test_a_secret_out_of_range_is_refused(place):
    damaged = bytearray(key_of("ML-DSA-44").expanded_bytes())
    damaged[place] = 0xFF
    with pytest.raises(ValueError, match="s1 or s2 is out of range"):
        dl.scheme("ML-DSA-44").private_key(damaged)


def test_secrets_are_neither_shown_nor_pickled():
    key = key_of("ML-DSA-44", "ref")
    assert repr(key) == "<PrivateKey ML-DSA-44, on ref>"
    assert repr(key.signer("pspm")).startswith("<Signer ML-DSA-44, ")
    for secret in key, key.signer():
        assert copy.deepcopy(secret) is secret
        with pytest.raises(TypeError, match="not pickled"):
            pickle.dumps(secret)
    assert pickle.loads(pickle.dumps(key.public_key())) == key.public_key()


def test_a_key_does_not_follow_the_buffer_that_it_came_from():
    buffer = bytearray(key_of("ML-DSA-44").expanded_bytes())
    key = dl.scheme("ML-DSA-44").private_key(buffer)
    buffer[:] = bytes(len(buffer))
    key_of("ML-DSA-44").public_key().verify(key.sign(b""), b"")


@pytest.mark.parametrize("name", cases.GENERATIONS)
def test_signing_is_hedged_unless_told_otherwise(name):
    key = key_of(name)
    signatures = [key.sign(b""), key.sign(b""), *key.sign_many([b""] * 70, threads=2)]
    assert len({*signatures, key.sign(b"", deterministic=True)}) == 73
    assert key.public_key().verify_many(signatures, [b""] * 72).all()


@settings(max_examples=15)
@given(message=st.binary(max_size=500), context=st.binary(max_size=255))
def test_the_pure_internal_and_mu_interfaces_agree(backend, message, context):
    key = key_of("ML-DSA-44", backend)
    public, formatted = key.public_key(), bytes([0, len(context)]) + context + message
    tr = hashlib.shake_256(public.public_bytes_raw()).digest(64)
    mu = hashlib.shake_256(tr + formatted).digest(64)
    signature = key.sign(message, context, deterministic=True)
    assert signature == key.sign(message, context, rnd=bytes(32))
    assert signature == key.sign_internal(formatted, deterministic=True)
    assert signature == key.sign_mu(mu, deterministic=True)
    public.verify_internal(signature, formatted)
    public.verify_mu(signature, mu)


def test_every_length_around_a_block_of_shake_is_hashed_whole(backend):
    key, messages = key_of("ML-DSA-44", backend), [bytes(length) for length in range(350)]
    tr = hashlib.shake_256(key.public_key().public_bytes_raw()).digest(64)
    mus = [hashlib.shake_256(tr + b"\0\0" + message).digest(64) for message in messages]
    signatures = key.sign_many(messages, deterministic=True)
    assert signatures == [key.sign_mu(mu, deterministic=True) for mu in mus]
    assert key.public_key().verify_many(signatures, messages).all()


def refusal(signature, *arguments, backend, **options):
    with pytest.raises(dl.InvalidSignature) as caught:
        key_of("ML-DSA-44", backend).public_key().verify(signature, *arguments, **options)
    return caught.value.reason


@pytest.mark.parametrize("strategy", [None, "pspm", "low-memory"])
def test_a_refusal_gives_its_reason(backend, strategy):
    good = key_of("ML-DSA-44").sign(b"m", b"c", deterministic=True)
    damaged = {
        "length": good + b"\0",
        "hint": good[:-1] + b"\xff",
        "norm": good[:32] + bytes(3) + good[35:],
        "challenge": bytes(32) + good[32:],
    }
    options = {"backend": backend, "strategy": strategy}
    for reason, signature in damaged.items():
        assert refusal(signature, b"m", b"c", **options) == reason
    assert refusal(good, b"m", **options) == "challenge"
    assert refusal(good, b"m", b"c", prehash="SHA2-512", **options) == "challenge"


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("count", [0, 1, 2, 7, 8, 9, 100])
def test_a_batch_is_its_signatures_one_by_one(count, threads, backend):
    key, messages = key_of("ML-DSA-44", backend), numerals(count)
    signatures = key.sign_many(iter(messages), b"c", deterministic=True, threads=threads)
    assert signatures == [key.sign(m, b"c", deterministic=True) for m in messages]

    spoilers = [lambda s: s, lambda s: s[:-1], lambda s: s[:-1] + b"\xff", lambda s: b"." + s[:-1]]
    claimed = [spoilers[n % 4](signature) for n, signature in enumerate(signatures)]
    valid = key.public_key().verify_many(claimed, messages, b"c", threads=threads)
    assert valid.dtype == bool
    assert valid.tolist() == [n % 4 == 0 for n in range(count)]


def test_threads_may_share_a_key_from_its_first_use(backend):
    scheme, seed = dl.scheme("ML-DSA-44"), bytes(range(32))
    keys = [scheme.keygen(seed, backend=backend) for _ in range(20)]

    def work(turn):
        key = keys[turn // 8]
        signature = key.sign(b"", deterministic=True)
        key.public_key().verify(signature, b"", strategy=[None, "pspm"][turn % 2])
        return signature

    with ThreadPoolExecutor(8) as threads:
        signatures = set(threads.map(work, range(160)))
    assert signatures == {key_of(scheme).sign(b"", deterministic=True)}


def test_a_copy_of_a_public_key_keeps_its_back_end(backend):
    public = key_of("ML-DSA-44", backend).public_key()
    assert copy.copy(public).backend == copy.deepcopy(public).backend == backend


@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium2-R2"])
@pytest.mark.parametrize("preset", ["reference", "pspm", "fastest"])
def test_a_signer_shows_the_preset_that_was_asked_for(name, preset):
    assert f"{name}, {preset} (standard)" in repr(key_of(name).signer(preset))
