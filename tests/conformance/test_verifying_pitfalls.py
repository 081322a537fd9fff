"""Faults that other verifiers have shipped."""

import copy
import functools

import pytest
from conformance.support import SEED, refusal, runs
from dilithium_py.ml_dsa import ML_DSA_44

import dilithium_lab as dl

VERIFIERS = ["fastest", "pspm", "low-memory", "minimal-memory"]
SCHEMES = [name for name in dl.schemes() if not name.endswith("AES")]
VERIFIERS_BY_SCHEME = [
    (name, strategy)
    for name in SCHEMES
    for strategy in VERIFIERS
    if runs(strategy, dl.scheme(name))
]
MESSAGE = b"message"


@functools.cache
def signed_with_the_bound_loosened():
    """A signature that is right in every way, except that one |z| is exactly gamma1 - beta."""
    careless = copy.copy(ML_DSA_44)
    careless.beta -= 1
    public, private = careless.key_derive(SEED)
    signature = careless.sign(private, b"23", deterministic=True)
    assert careless.verify(public, b"23", signature)
    return public, signature


@pytest.mark.parametrize("strategy", VERIFIERS)
def test_a_signature_whose_only_fault_is_z_on_the_bound_is_refused(backend, strategy):
    raw, signature = signed_with_the_bound_loosened()
    public = dl.scheme("ML-DSA-44").public_key(raw, backend=backend)
    assert refusal(public, signature, b"23", strategy=strategy) == "norm"
    assert not public.verify_many([signature] * 9, [b"23"] * 9).any()


class Signed:
    """A valid signature, and copies of it with one part replaced."""

    def __init__(self, name, backend):
        self.scheme = scheme = dl.scheme(name)
        key = scheme.keygen(bytes(scheme.seed_bytes), backend=backend)
        self.public, self.signature = key.public_key(), key.sign(MESSAGE, deterministic=True)
        self.round2 = scheme.generation == "round2"
        self.z_start = 0 if self.round2 else scheme.c_tilde_bytes
        self.z_bits = (2 * scheme.gamma1 - 1).bit_length()
        self.hint_start = self.z_start + scheme.l * 32 * self.z_bits

    def with_z(self, index, value):
        shift = 8 * self.z_start + index * self.z_bits
        whole = int.from_bytes(self.signature, "little") & ~((2**self.z_bits - 1) << shift)
        field = self.scheme.gamma1 - self.round2 - value
        return (whole | field << shift).to_bytes(len(self.signature), "little")

    def with_hints(self, positions, counts):
        hints = bytes(positions).ljust(self.scheme.omega, b"\0") + bytes(counts)
        end = self.hint_start + len(hints)
        return self.signature[: self.hint_start] + hints + self.signature[end:]

    def refusal(self, signature, strategy):
        return refusal(self.public, signature, MESSAGE, strategy=strategy)


@pytest.mark.parametrize(("name", "strategy"), VERIFIERS_BY_SCHEME)
def test_the_bound_on_z_is_exact_for_both_signs_and_in_every_lane(backend, name, strategy):
    signed = Signed(name, backend)
    bound, size = signed.scheme.gamma1 - signed.scheme.beta, signed.scheme.l * 256
    for index in [*range(0, 16 * 17, 17), size - 1]:
        for sign in (1, -1):
            assert signed.refusal(signed.with_z(index, sign * bound), strategy) == "norm"
    for index, value in ((0, bound - 1), (size - 1, 1 - bound)):
        assert signed.refusal(signed.with_z(index, value), strategy) == "challenge"


@pytest.mark.parametrize(("name", "strategy"), VERIFIERS_BY_SCHEME)
def test_hints_have_one_encoding(backend, name, strategy):
    signed = Signed(name, backend)
    k, omega = signed.scheme.k, signed.scheme.omega
    malformed = {
        "a repeated position": ([5, 5], [2] * k),
        "falling positions": ([6, 5], [2] * k),
        "a falling count": ([5, 6], [2, 1] + [2] * (k - 2)),
        "a count above omega": (range(omega), [omega] * (k - 1) + [omega + 1]),
        "the largest count": (range(omega), [255] * k),
        "padding at the start": ([5, 6], [1] * k),
        "padding at the end": ([0] * (omega - 1) + [1], [0] * k),
    }
    for fault, hints in malformed.items():
        assert signed.refusal(signed.with_hints(*hints), strategy) == "hint", fault
    for hints in (([], [0] * k), (range(omega), [omega] * k), ([6, 5], [1] + [2] * (k - 1))):
        assert signed.refusal(signed.with_hints(*hints), strategy) == "challenge"


@pytest.mark.parametrize(("name", "strategy"), VERIFIERS_BY_SCHEME)
def test_the_length_and_the_whole_challenge_are_checked(backend, name, strategy):
    signed = Signed(name, backend)
    for wrong in (b"", signed.signature[:-1], signed.signature + b"\0"):
        assert signed.refusal(wrong, strategy) == "length"
    # In round 2 the last byte ends in four unused sign bits, and the byte at -9 is in the map.
    for index in (-1, -8, -9) if signed.round2 else (0, signed.z_start - 1):
        forged = bytearray(signed.signature)
        forged[index] ^= 0x80
        assert signed.refusal(bytes(forged), strategy) == "challenge"


@pytest.mark.parametrize(
    ("made", "tried"), [("Dilithium2", "ML-DSA-44"), ("ML-DSA-44", "Dilithium2")]
)
def test_the_diagnosis_names_the_generation_of_equal_sizes(backend, made, tried):
    key = dl.scheme(made).keygen(SEED, backend=backend)
    public = dl.scheme(tried).public_key(key.public_key().public_bytes_raw(), backend=backend)
    signature = key.sign(MESSAGE, deterministic=True)
    assert refusal(public, signature, MESSAGE) == "challenge"
    diagnosis = dl.diagnose(public, signature, MESSAGE)
    assert diagnosis.cause == "generation"
    assert made in diagnosis.detail
