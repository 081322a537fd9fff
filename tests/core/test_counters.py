"""The counters are those of the sequential algorithm, whatever runs it."""

import pytest
from core import cases
from core.cases import key_of, numerals
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.simulation.run import Run


def story(signer, message):
    return [(a.outcome, a.failed_polynomial, a.nonces, a.counts) for a in signer.trace(message)]


@settings(max_examples=25)
@given(
    scheme=cases.published_schemes,
    strategy=cases.strategies(memory=st.just("full"), mask=st.none() | cases.masks),
    keeping=cases.keepings,
    message=st.binary(max_size=8),
)
def test_counts_depend_on_neither_back_end_nor_schedule(
    backend, scheme, strategy, keeping, message
):
    signer = cases.possible_signer(key_of(scheme, backend), strategy, keeping)
    one_lane = strategy.replace(schedule="sequential", build="unrolled")
    expected = story(key_of(scheme, "ref").signer(one_lane, experimental=True), message)
    assert story(signer, message) == expected


@pytest.mark.parametrize("name", dl.schemes())
def test_fastest_reports_the_counts_of_reference(name, backend):
    key = key_of(name, backend)
    for message in numerals(5):
        assert story(key, message) == story(key.signer("reference"), message)


@pytest.mark.parametrize("strategy", ["fastest", "pspm-tee", "prefix-reuse", "p=0.5"])
@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium2-R2-AES"])
def test_a_batch_counts_what_its_signatures_count_alone(name, strategy, backend):
    count, inputs = 21, {"seed": 5, "keys": 3}
    work = Run(backend="ref", **inputs).workload(name, strategy)
    attempts = [a for i in range(count) for a in work.signer(i % 3).trace(work.message(i))]
    run = dl.simulate(name, count, strategy, backend=backend, progress=False, **inputs)
    assert run.mean_attempts * count == pytest.approx(len(attempts))
    for operation in attempts[0].counts:
        total = sum(attempt.counts[operation] for attempt in attempts)
        assert run.estimate(operation).value * count == pytest.approx(total), operation


def test_the_counts_of_one_accepted_attempt_are_those_of_algorithm_7():
    (attempt,) = key_of("ML-DSA-65").signer("reference").trace(b"10")
    k, l = 6, 5
    assert attempt.counts == {
        "mask_polynomials": l,
        "keccak": 5 * l + 7 + 1,  # the masks, mu and w1, SampleInBall
        "aes_blocks": 0,
        "ntt": l + 1,
        "inverse_ntt": k + l + 2 * k,
        "pointwise": k * l + l + 2 * k,
        "products": l + 2 * k,
        "table_passes": 0,
        "coefficients": 256 * (k + l),
    }
