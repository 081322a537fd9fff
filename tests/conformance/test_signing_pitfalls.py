"""Faults that other signers have shipped.

boundaries.json holds messages that put an attempt exactly on a bound, under the key of SEED, in
pure deterministic mode. A wrong bound often gives a signature that verifies, so bytes are compared.
"""

import dataclasses
import json
from pathlib import Path

import pytest
from conformance.support import (
    ML_DSA,
    SEED,
    STANDARD,
    STREAMING,
    on_each_back_end,
    refusal,
    sha256,
)

import dilithium_lab as dl
from dilithium_lab.core.binding import backends
from dilithium_lab.formats.engine import Engine

BOUNDARIES = json.loads(Path(__file__).with_name("boundaries.json").read_bytes())
LONG = b"22"  # Needs over 821 attempts when gamma1 is 2^14.


def key_of(name, backend=None):
    return dl.scheme(name).keygen(SEED, backend=backend)


@on_each_back_end(STANDARD)
@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65"])
def test_inputs_on_a_bound_give_the_right_bytes_alone_and_in_a_batch(backend, name, strategy):
    key = key_of(name, backend)
    signer, cases = key.signer(strategy), [case for case in BOUNDARIES if case["scheme"] == name]
    texts = [case["message"].encode() for case in cases]
    batch = signer.sign_many(texts, deterministic=True, threads=1)
    for case, message, signature in zip(cases, texts, batch, strict=True):
        assert sha256(signature) == case["sha256"], case["event"]
        assert signer.sign(message, deterministic=True) == signature
        key.public_key().verify(signature, message, strategy=strategy)
    assert key.public_key().verify_many(batch, texts).all()


def on_bound(event, attempt, scheme):
    """Whether the attempt is where the event's name says."""
    values, gamma2 = attempt.values, scheme.gamma2
    z_room = scheme.gamma1 - scheme.beta - attempt.norm_z
    r0_room = gamma2 - scheme.beta - attempt.norm_r0
    low = values["r0"] + values["ct0"]
    outcome, holds = {
        "z_eq_bound": ("z", z_room == 0),
        "z_bound_minus1": ("accept", z_room == 1),
        "r0_eq_bound": ("r0", r0_room == 0),
        "r0_bound_minus1": ("accept", r0_room == 1),
        "h_reject": ("hint", attempt.hint_weight > scheme.omega),
        "h_omega_plus1": ("hint", attempt.hint_weight == scheme.omega + 1),
        "h_eq_omega": ("accept", attempt.hint_weight == scheme.omega),
        "empty_hint_row": ("accept", not values["h"].any(axis=1).all()),
        "makehint_plus_gamma2": ("accept", (low == gamma2).any()),
        "makehint_minus_gamma2_w1_zero": ("accept", (values["w1"][low == -gamma2] == 0).any()),
        "makehint_minus_gamma2_w1_nonzero": ("accept", values["w1"][low == -gamma2].any()),
        "longest": ("accept", True),
    }[event]
    return holds and attempt.outcome == outcome


def test_the_inputs_really_sit_on_their_bounds(backend):
    for case in BOUNDARIES:
        key = key_of(case["scheme"], backend)
        trace = key.trace(case["message"].encode())
        assert len(trace) == case["attempts"]
        assert on_bound(case["event"], trace[case["at_attempt"] - 1], key.scheme), case


@on_each_back_end(STANDARD)
def test_the_cap_on_attempts_is_exact(backend, strategy):
    key, message = key_of("ML-DSA-44", backend), b"15623"
    signature = key.signer(strategy, max_attempts=40).sign(message, deterministic=True)
    assert signature == key.sign(message, deterministic=True)
    capped = key.signer(strategy, max_attempts=39)
    with pytest.raises(dl.AttemptsExceeded):
        capped.sign(message, deterministic=True)
    with pytest.raises(dl.AttemptsExceeded):
        capped.sign_many([b"31", message], deterministic=True)


@on_each_back_end(["reference", "fastest", "low-memory"])
def test_the_default_cap_is_above_the_821_attempts_that_the_standard_needs(backend, strategy):
    key = dl.scheme("ML-DSA-44").replace(gamma1=2**14).keygen(SEED, backend=backend)
    with pytest.raises(dl.AttemptsExceeded):
        key.signer(max_attempts=821).sign(LONG, deterministic=True)
    key.public_key().verify(key.signer(strategy).sign(LONG, deterministic=True), LONG)


@on_each_back_end(["reference", "fastest", "low-memory"])
def test_the_mask_counter_runs_out_with_an_error(backend, strategy):
    # z passes less than once in 2^100 attempts. Scheme.replace would refuse such a set.
    hopeless = dataclasses.replace(dl.scheme("ML-DSA-44"), k=1, l=12, gamma1=2**13, beta=200)
    signer = hopeless.keygen(SEED, backend=backend).signer(strategy)
    with pytest.raises(dl.AttemptsExceeded):
        signer.sign(b"", deterministic=True)


@pytest.mark.parametrize("strategy", STANDARD)
def test_a_result_names_the_back_end_that_ran(backend, strategy):
    key = key_of("ML-DSA-44", backend)
    ran = "ref" if strategy in STREAMING else backend
    assert key.backend == key.public_key().backend == backend
    assert key.signer(strategy).backend == Engine.of(strategy, backend).backend == ran


def test_the_default_back_end_is_the_best_and_a_missing_one_is_an_error(monkeypatch):
    assert key_of("ML-DSA-44").backend == dl.backends()[0]
    monkeypatch.setitem(backends._TABLES, "avx512", None)
    with pytest.raises(ValueError, match="cannot run the avx512 back end"):
        Engine.of(backend="avx512")


@pytest.mark.parametrize("name", ML_DSA)
def test_the_pure_and_internal_interfaces_are_not_confused(backend, name):
    key = key_of(name, backend)
    pure = key.sign(b"M", deterministic=True)
    assert pure == key.sign_internal(b"\0\0M", deterministic=True)
    assert key.sign(b"M", b"ab", rnd=SEED) == key.sign_internal(b"\0\2abM", rnd=SEED)
    assert refusal(key.public_key(), key.sign_internal(b"M"), b"M") == "challenge"
    assert refusal(key.public_key(), pure, b"M", prehash="SHA2-512") == "challenge"
    assert refusal(key.public_key(), key.sign(b"bM", b"a"), b"M", b"ab") == "challenge"


@pytest.mark.parametrize("strategy", ["reference", "fastest"])
@pytest.mark.parametrize("changes", [{"gamma1": 2**18}, {"d": 12}], ids=str)
def test_changed_parameters_sign_and_verify(backend, changes, strategy):
    scheme = dl.scheme("ML-DSA-44").replace(**changes)
    key, portable = (scheme.keygen(SEED, backend=name) for name in (backend, "ref"))
    for message in (b"", b"1", b"2", b"3"):
        signature = key.signer(strategy).sign(message, deterministic=True)
        assert signature == portable.sign(message, deterministic=True)
        key.public_key().verify(signature, message)
        assert refusal(key.public_key(), signature, b"other") == "challenge"
