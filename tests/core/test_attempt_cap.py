"""The loop ends, with its own error, and the mask counter never wraps."""

import random

import pytest
from core import cases
from core.cases import key_of

import dilithium_lab as dl

FORTY_ATTEMPTS = b"15623"


@pytest.mark.parametrize("preset", cases.STANDARD_PRESETS)
def test_a_cap_of_39_refuses_a_message_that_needs_40(preset, backend):
    key = key_of("ML-DSA-44", backend)
    short, enough = (key.signer(preset, max_attempts=cap) for cap in (39, 40))
    with pytest.raises(dl.AttemptsExceeded, match="max_attempts"):
        short.sign(FORTY_ATTEMPTS, deterministic=True)
    with pytest.raises(dl.AttemptsExceeded):
        short.sign_many([b"1", FORTY_ATTEMPTS, b"2"], deterministic=True)
    assert enough.sign(FORTY_ATTEMPTS, deterministic=True) == key.trace(FORTY_ATTEMPTS).signature
    assert short.sign(b"1", deterministic=True) == key.sign(b"1", deterministic=True)


@pytest.mark.parametrize("strategy", ["fastest", "tail-reuse,schedule=lanes", "prefix-reuse"])
def test_the_cap_counts_attempts_wherever_they_fall_in_the_lanes(strategy, backend):
    key = key_of("ML-DSA-44", backend)
    for message in cases.numerals(20):
        trace = key.signer(strategy, True).trace(message)
        capped = key.signer(strategy, True, len(trace))
        assert capped.sign(message, deterministic=True) == trace.signature
        if len(trace) > 1:
            with pytest.raises(dl.AttemptsExceeded):
                key.signer(strategy, True, len(trace) - 1).sign(message, deterministic=True)


def test_a_huge_cap_still_ends_the_loop_before_the_mask_counter_wraps():
    """Each coefficient of t0 is at one end of its range, so c t0 always sets too many hints."""
    scheme = dl.scheme("ML-DSA-44(k=12,l=12,omega=200,gamma1=2^19)")
    ends = random.Random(1).choices([0, 2**13 - 1], k=256 * 12)
    t0 = sum(field << 13 * n for n, field in enumerate(ends)).to_bytes(32 * 13 * 12, "little")
    key = scheme.private_key(key_of(scheme).expanded_bytes()[: -len(t0)] + t0)
    with pytest.raises(dl.AttemptsExceeded, match="65536"):
        key.signer(max_attempts=10**9).sign(b"", deterministic=True)


def test_the_default_cap_is_above_the_821_attempts_that_the_standard_needs():
    key = key_of("ML-DSA-44(gamma1=2^14,beta=85)")
    trace = next(t for t in map(key.trace, cases.numerals(20)) if len(t) > 821)
    assert trace[-1].nonces[-1] == 4 * len(trace) - 1
