"""Every standard combination gives the bytes of `reference` on the portable back end, which
tests/conformance ties to the known answers."""

import pytest
from core import cases
from core.cases import key_of, numerals
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl


def reference(scheme):
    return key_of(scheme, "ref").signer("reference")


def streams(scheme):
    return scheme.generation != "round2" and not scheme.aes


@pytest.mark.parametrize("name", dl.schemes())
def test_each_standard_preset_gives_the_reference_bytes(name, backend):
    key, messages = key_of(name, backend), numerals(4)
    expected = [reference(name).sign(m, deterministic=True) for m in messages]
    for preset in cases.STANDARD_PRESETS:
        if preset.endswith("-memory") and not streams(key.scheme):
            continue
        signer = key.signer(preset)
        assert signer.sign(messages[0], deterministic=True) == expected[0], preset
        assert signer.sign_many(messages, deterministic=True) == expected, preset


def check_combination(scheme, backend, strategy, keeping, messages, seed):
    key = key_of(scheme, backend)
    signer = cases.possible_signer(key, strategy, keeping)
    assert key.expanded_bytes() == key_of(scheme, "ref").expanded_bytes()
    expected = [reference(scheme).sign(m, deterministic=True) for m in messages]
    assert signer.sign_many(messages, deterministic=True) == expected

    rnd = seed[: key._config.rnd_bytes]
    signature = signer.sign(messages[0], rnd=rnd)
    assert signature == reference(scheme).sign(messages[0], rnd=rnd)
    key.public_key().verify(signature, messages[0], strategy=strategy)
    with pytest.raises(dl.InvalidSignature):
        key.public_key().verify(signature, messages[0] + b".", strategy=strategy)


combinations = {
    "strategy": cases.standard_strategies,
    "keeping": cases.keepings,
    "messages": st.lists(st.binary(max_size=300), min_size=1, max_size=10),
    "seed": st.binary(min_size=64, max_size=64),
}


@settings(max_examples=25)
@given(scheme=cases.published_schemes, **combinations)
def test_any_standard_combination_gives_the_reference_bytes(backend, **case):
    check_combination(backend=backend, **case)


@pytest.mark.slow
@settings(max_examples=250)
@given(scheme=cases.published_schemes, **combinations)
def test_many_more_combinations(backend, **case):
    check_combination(backend=backend, **case)


@pytest.mark.slow
@settings(max_examples=60)
@given(scheme=cases.custom_schemes().filter(lambda s: s.tau > 4), **combinations)
def test_custom_sets_too(backend, **case):
    """With fewer challenges, the wrong message could verify by luck."""
    check_combination(backend=backend, **case)


@pytest.mark.parametrize("strategy", ["low-memory", "minimal-memory", "reduction=tailored"])
def test_the_strategy_of_key_generation_changes_no_byte(strategy):
    key = key_of("ML-DSA-65")
    other = key.scheme.keygen(key.private_bytes_raw(), strategy=strategy)
    assert other.expanded_bytes() == key.expanded_bytes()
    assert other.public_key() == key.public_key()


def test_a_signer_names_the_back_end_that_really_runs(backend):
    key = key_of("ML-DSA-44", backend)
    assert (key.backend, key.public_key().backend, key.signer("pspm").backend) == (backend,) * 3
    assert key.signer("build=plain").backend == key.signer("low-memory").backend == "ref"
