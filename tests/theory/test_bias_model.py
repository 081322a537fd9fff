"""The leakage model against closed forms, and against masks sampled without the C core."""

import math

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.theory import leakage, min_entropy


@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium1-R2", "Dilithium4-R2"])
@pytest.mark.parametrize(
    "strategy", ["reference", "tail-reuse", "prefix-reuse", "nonce=prefix,order=z", "p=1"]
)
def test_honest_policies_show_no_skew(name, strategy):
    model = leakage(name, strategy)
    assert (model.distance, model.divergence, model.edge_sigma(10**7)) == (0, 0, 0)
    assert model.signatures_to_detect() == {"edge": math.inf, "correlation": math.inf}
    assert ("heuristic" in model.note) == strategy.endswith("-reuse")


@pytest.mark.parametrize("p", [0.25, 0.5, 0.9])
def test_a_thinned_edge_leaves_a_dent_as_wide_as_the_shift(p):
    s = dl.scheme("Dilithium3-R2")
    mean_shift = math.sqrt(2 / math.pi * s.tau * s.eta * (s.eta + 1) / 3)
    dent = 256 * s.l * mean_shift / (2 * (s.gamma1 - s.beta) - 1)
    model = leakage(s, f"p={p}")
    assert model.distance == pytest.approx((1 - p) * dent, rel=0.01)
    assert model.divergence == pytest.approx((1 - p + p * math.log(p)) * dent, rel=0.01)


def test_a_beta_below_the_largest_shift_leaks():
    assert leakage("ML-DSA-44(beta=10)").distance > 1e-3


@pytest.mark.parametrize("strategy", ["p=0.3", "sigma=8", "tail-reuse-z-first"])
def test_both_statistics_against_sampled_coefficients(strategy):
    """One coefficient near the upper edge, taken through its checks as the policy has them."""
    s, model, rng = dl.scheme("ML-DSA-44"), leakage("ML-DSA-44", strategy), np.random.default_rng(1)
    count, mask = 400_000, model.strategy.mask

    def shifts():
        return rng.multinomial(s.tau, [0.2] * 5, count) @ np.arange(-2, 3)

    depth = rng.integers(-s.beta, s.beta, count)  # y - (gamma1 - beta)
    kept = np.ones(count, bool)
    if mask:
        kept = (depth < 0) | (rng.random(count) < np.vectorize(mask.weight)(depth))
    else:
        loop, ages = dl.theory.loop(s, strategy), np.zeros(41)
        for ending, frequency in zip(loop._chain.endings, loop._chain.frequencies, strict=True):
            ages[ending.state.age] += frequency * (ending.outcome == "accept")
        age, earlier = rng.choice(len(ages), count, p=ages), shifts()
        for passed in range(age.max()):
            kept &= (age <= passed) | (depth + np.roll(earlier, passed) < 0)
    e = shifts()
    e = e[kept & (depth + e < 0) & (depth + e >= -model.edge_width)]
    honest = count * model.edge_width / (2 * s.beta)
    signatures = honest / model.edge_count
    assert (len(e) - honest) / math.sqrt(honest) == pytest.approx(
        model.edge_sigma(signatures), abs=4
    )
    correlation = e.sum() / math.sqrt(e @ e)
    assert correlation == pytest.approx(model.correlation_sigma(signatures), abs=4)
    assert min(-model.edge_sigma(signatures), correlation) > 10


def test_the_views_of_the_skew_agree():
    model = leakage("ML-DSA-44", "tail-reuse-z-first")
    assert list(model.polynomials) == [1, 2, 3]
    assert model.edge_density(model.edge_width).mean() == pytest.approx(1 + model.edge_bias)
    assert model.edge_density(1000)[-1] == pytest.approx(1, abs=1e-3)
    assert model.edge_sigma(model.signatures_to_detect(3)["edge"]) == pytest.approx(-3)


def test_min_entropy():
    standard, reuse = min_entropy("Dilithium2"), min_entropy("Dilithium2", "tail-reuse")
    assert standard.bits == reuse.bits == pytest.approx(117.97, abs=0.005)
    assert (standard.log2_bad_keys, reuse.log2_bad_keys) == pytest.approx((-240, -60), abs=0.03)
    assert standard.log2_commitments == pytest.approx(1024 * math.log2(44))
    assert min_entropy("Dilithium5").bits == pytest.approx(256.4, abs=0.05)
    assert min_entropy("Dilithium2(gamma1=2^16)").bits == 0
