"""Bad input gets an error that names the cause, and nothing from Python can crash the process."""

import array
import contextlib

import numpy as np
import pytest
from core import cases
from core.cases import key_of
from cryptography.hazmat.primitives import hashes
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import dilithium_lab as dl
from dilithium_lab.core.binding import backends

SCHEME, KEY = dl.scheme("ML-DSA-44"), key_of("ML-DSA-44")
PUBLIC, SIGNATURE = KEY.public_key(), KEY.sign(b"m", deterministic=True)

BAD_VALUES = {
    "did you mean 'ML-DSA-44'.*choose from ML-DSA-44, ML-DSA-65": lambda: dl.scheme("ML-DSA-444"),
    "unknown back end 'sve'.*avx512, avx2, neon, ref": lambda: SCHEME.keygen(backend="sve"),
    "unknown strategy.*choose from reference": lambda: KEY.signer("quickest"),
    "unknown product.*choose from ntt": lambda: dl.Strategy(product="karatsuba"),
    "scenario must be from 1 to 3": lambda: KEY.signer(scenario=4),
    "unknown prehash.*SHA2-256": lambda: KEY.sign(b"", prehash="md5"),
    "seed.* 32 bytes long, got 31": lambda: SCHEME.keygen(bytes(31)),
    "seed.* 96 bytes long, got 32": lambda: dl.scheme("Dilithium2-R2").keygen(bytes(32)),
    "private key must be 2560 bytes long, got 32": lambda: SCHEME.private_key(bytes(32)),
    "public key must be 1312 bytes long, got 0": lambda: SCHEME.public_key(b""),
    "rnd must be 32 bytes long, got 0": lambda: KEY.sign(b"", rnd=b""),
    "mu must be 64 bytes long, got 48": lambda: KEY.sign_mu(bytes(48)),
    "mu must be 64 bytes long, got 65": lambda: PUBLIC.verify_mu(SIGNATURE, bytes(65)),
    "deterministic=True or rnd": lambda: KEY.sign(b"", deterministic=True, rnd=bytes(32)),
    "at most 255 bytes long, got 256": lambda: KEY.sign(b"", bytes(256)),
    "at most 255 bytes long, got 257": lambda: PUBLIC.verify(SIGNATURE, b"", bytes(257)),
    "at most 255 bytes long, got 258": lambda: KEY.sign_many([b""], bytes(258)),
    "Dilithium2 has no context": lambda: key_of("Dilithium2").sign(b"", b"c"),
    "Dilithium2 has no pre-hashing": lambda: key_of("Dilithium2").sign(b"", prehash="SHA2-256"),
    "1 signatures for 2 messages": lambda: PUBLIC.verify_many([SIGNATURE], [b"", b""]),
    "threads must be from 1": lambda: KEY.sign_many([b""], threads=0),
    "max_attempts must be at least 1, got 0": lambda: KEY.signer(max_attempts=0),
    "signatures must be .*, got 0": lambda: dl.simulate("ML-DSA-44", 0),
    "p must be from 0 to 1": lambda: dl.ThinnedEdge(float("nan")),
    "sigma must be positive": lambda: dl.GaussianEdge(0),
    "p must be from 0 to 1, got inf": lambda: dl.ThinnedEdge(10**400),
    "SHAKE-128 prehash has 32 bytes, not 16": lambda: KEY.sign(b"", prehash=hashes.SHAKE128(16)),
    "SHAKE-256 prehash has 64 bytes, not 32": lambda: KEY.sign(b"", prehash=hashes.SHAKE256(32)),
}
BAD_TYPES = {
    "scheme must be a name, not int": lambda: dl.scheme(44),
    "data must be bytes, not str": lambda: KEY.sign("text"),
    "data must be bytes, not int": lambda: KEY.sign(5),
    "context must be bytes, not bool": lambda: KEY.sign(b"", True),
    "signature must be bytes, not NoneType": lambda: PUBLIC.verify(None, b""),
    "not an array of 4-byte items": lambda: SCHEME.keygen(np.zeros(8, np.int32)),
    "not an array of 8-byte items": lambda: KEY.sign(np.array([b"m"], object)),
    "messages must be a sequence of bytes, not bytes": lambda: KEY.sign_many(b"one message"),
    r"messages\[1\] must be bytes, not str": lambda: KEY.sign_many([b"", "text"]),
    "k must be a whole number, not str": lambda: SCHEME.replace(k="4"),
    "mask must be None": lambda: dl.Strategy(mask=0.5),
    "messages is an array of strings": lambda: KEY.sign_many(np.array([b"m\0"])),
    "signatures is an array of strings": lambda: PUBLIC.verify_many(np.array([SIGNATURE]), [b"m"]),
    "hints must be True or False": lambda: dl.theory.loop(SCHEME, hints="False"),
    "packed must be True or False, not str": lambda: dl.theory.pool_bytes(SCHEME, packed="no"),
    "packed must be True or False, not int": lambda: dl.theory.key_bytes(SCHEME, packed=23),
    "signatures must be a number, not str": lambda: dl.theory.leakage(SCHEME).edge_sigma("1e6"),
}


@pytest.mark.parametrize("cause", BAD_VALUES)
def test_a_bad_value_is_named(cause):
    with pytest.raises(ValueError, match=cause):
        BAD_VALUES[cause]()


@pytest.mark.parametrize("cause", BAD_TYPES)
def test_a_bad_type_is_named(cause):
    with pytest.raises(TypeError, match=cause):
        BAD_TYPES[cause]()


@pytest.mark.parametrize("slip", ["no", "False", 40])
def test_only_true_switches_on_a_strategy_that_leaks(slip):
    with pytest.raises(TypeError, match="experimental"):
        KEY.signer("tail-reuse-z-first", slip)


def test_a_back_end_that_the_cpu_lacks_is_an_error_and_no_fallback(monkeypatch):
    monkeypatch.setitem(backends._TABLES, "avx512", None)
    scheme = SCHEME.replace()  # a copy, which has chosen no back end yet
    assert "avx512" not in dl.backends()
    for call in (
        lambda: scheme.keygen(backend="avx512"),
        lambda: scheme.private_key(KEY.expanded_bytes(), backend="AVX-512"),
        lambda: scheme.public_key(PUBLIC.public_bytes_raw(), backend="avx512"),
        lambda: dl.simulate(scheme, 1, backend="avx512"),
    ):
        with pytest.raises(ValueError, match=r"cannot run the avx512 back end.*choose from .*ref"):
            call()


def strided(data):
    return np.repeat(np.frombuffer(data, np.uint8), 3)[::3]


def reversed_view(data):
    return np.frombuffer(data[::-1], np.uint8)[::-1]


def by_columns(data):
    return np.asfortranarray(np.frombuffer(data, np.uint8).reshape(2, -1))


@pytest.mark.parametrize(
    "form",
    [
        bytearray,
        memoryview,
        lambda data: array.array("B", data),
        strided,
        reversed_view,
        by_columns,
    ],
)
def test_any_buffer_of_bytes_means_its_bytes_in_order(form):
    message, context, rnd = b"a message!", b"context!", bytes(range(32))
    key = SCHEME.private_key(form(SCHEME.keygen(form(rnd)).expanded_bytes()))
    signature = key.sign(form(message), form(context), rnd=form(rnd))
    assert signature == KEY.sign(message, context, rnd=rnd)
    public = SCHEME.public_key(form(PUBLIC.public_bytes_raw()))
    public.verify(form(signature), form(message), form(context))
    assert public.verify_many([form(signature)], [form(message)], form(context)).all()


LENGTHS = st.sampled_from([0, 1, 8, 31, 32, 33, 64, 255, 256, 328, 1312, 2420, 2560])
junk = st.one_of(
    st.builds(lambda byte, length: bytes([byte]) * length, st.integers(0, 255), LENGTHS),
    st.builds(
        lambda dtype, length, step: np.zeros(length * abs(step), dtype)[::step],
        arrays.scalar_dtypes() | st.sampled_from(["O", "S1", "U1", "V1", "u1"]),
        LENGTHS,
        st.sampled_from([1, 2, -1]),
    ),
    LENGTHS.map(lambda length: np.broadcast_to(np.uint8(1), length)),
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    st.lists(st.integers(0, 255) | st.binary(max_size=2), max_size=32),
)
ENTRY_POINTS = [
    lambda x: SCHEME.keygen(x),
    lambda x: SCHEME.keygen(backend=x),
    lambda x: SCHEME.private_key(x).signer(max_attempts=5).sign(b""),
    lambda x: SCHEME.private_key(x).public_key(),
    lambda x: SCHEME.public_key(x).verify(SIGNATURE, b"m"),
    lambda x: KEY.sign(x),
    lambda x: KEY.sign(b"", x),
    lambda x: KEY.sign(b"", rnd=x),
    lambda x: KEY.sign(b"", prehash=x),
    lambda x: KEY.sign_mu(x),
    lambda x: KEY.sign_internal(x),
    lambda x: KEY.sign_many(x if np.size(x) < 40 else [x]),
    lambda x: KEY.signer(x),
    lambda x: KEY.signer(max_attempts=x).sign(b""),
    lambda x: KEY.signer(experimental=True).precompute(1).sign(x),
    lambda x: KEY.trace(x),
    lambda x: KEY.trace(b"", rnd=x),
    lambda x: PUBLIC.verify(x, b"m"),
    lambda x: PUBLIC.verify(SIGNATURE, x),
    lambda x: PUBLIC.verify_mu(SIGNATURE, x),
    lambda x: PUBLIC.verify_many([x, SIGNATURE], [b"", x]),
    lambda x: PUBLIC.verify_many(x, x),
]


@given(value=junk)
def test_any_value_anywhere_gives_a_result_or_a_documented_error(value):
    for call in ENTRY_POINTS:
        with contextlib.suppress(ValueError, TypeError, dl.InvalidSignature, dl.AttemptsExceeded):
            call(value)
    assert KEY.sign(b"m", deterministic=True) == SIGNATURE


@given(name=cases.published_schemes, data=st.data())
def test_a_changed_signature_is_refused_alike_on_every_back_end(name, data):
    signature = bytearray(key_of(name).sign(b"m", deterministic=True))
    places = st.integers(-180, 40) | st.integers(0, len(signature) - 1)  # hints and c, or z
    for place in data.draw(st.sets(places.map(lambda p: p % len(signature)), min_size=1)):
        signature[place] ^= data.draw(st.integers(1, 255))
    reasons = set()
    for backend in dl.backends():
        with pytest.raises(dl.InvalidSignature) as caught:
            key_of(name, backend).public_key().verify(signature, b"m")
        reasons.add(caught.value.reason)
    assert len(reasons) == 1
