"""Throwaway keys are counted by a signer that skips most products, and real keys never are."""

import pytest
from numpy.testing import assert_equal

import dilithium_lab as dl
from dilithium_lab.core.probes.tally import Counter
from dilithium_lab.simulation import counting
from dilithium_lab.simulation.run import Run


def tally(work, throwaway):
    counter = Counter(work.config, work.keys, throwaway=throwaway)
    counter.sign(work.prefix, work.series(0, 1000))
    return counter.tally()


@pytest.mark.parametrize(
    ("scheme", "strategy", "often_fails"),
    [
        ("ML-DSA-65", "fastest", "r0"),
        ("Dilithium2-R2", "fastest,early_exit=polynomial", "z"),
        ("ML-DSA-44(omega=60)", "fastest", "hint"),
        ("ML-DSA-44(d=14,tau=39,omega=200)", "fastest", "ct0"),
        ("ML-DSA-44(beta=10)", "fastest", "r0"),
        # With one term, c s often moves a coefficient as far as it can.
        ("ML-DSA-44(tau=1,eta=7,beta=7,gamma1=2^13,gamma2=16368,d=10,omega=8)", "fastest", "hint"),
        ("ML-DSA-44", "tail-reuse,product=auto", "z"),
        ("ML-DSA-44", "pspm-tee", "z"),
    ],
)
def test_every_count_is_that_of_the_whole_signer(backend, scheme, strategy, often_fails):
    work = Run(seed=2, keys=5, backend=backend).workload(scheme, strategy)
    whole = tally(work, False)
    assert whole["rejected"][:, ["z", "r0", "ct0", "hint"].index(often_fails)].sum() >= 50
    assert_equal(tally(work, True), whole)


def test_only_keys_from_the_seed_are_throwaway(monkeypatch):
    asked = set()

    def watched(config, keys, *, throwaway):
        asked.add(throwaway)
        return Counter(config, keys, throwaway=throwaway)

    monkeypatch.setattr(counting, "Counter", watched)
    dl.simulate("ML-DSA-44", 4, key=dl.scheme("ML-DSA-44").keygen(), workers=1)
    assert asked == {False}
    dl.simulate("ML-DSA-44", 4, workers=1)
    assert asked == {False, True}
