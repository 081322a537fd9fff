"""Each kind of 95% interval holds the true value that often, in small samples too."""

import math

import numpy as np
import pytest
from scipy import stats

import dilithium_lab as dl
from dilithium_lab.microcontroller.memory_figures import REACH
from dilithium_lab.results import statistics
from dilithium_lab.timing.contest import Timings

ACCEPT = 0.2293  # in ML-DSA-44


def covers(limits, truth):
    """Whether the misses are few enough for a true rate of 5%, at a false alarm rate of 0.1%."""
    low, high = np.array(limits, float).T
    misses = np.count_nonzero(~((low <= truth) & (truth <= high)))
    return misses <= stats.binom.isf(0.001, len(low), 0.05)


# A way to draw one value for each signature, and its mean.
COUNTS = {
    "attempts": (lambda r, shape: r.geometric(ACCEPT, shape), 1 / ACCEPT),
    "fixed cost and attempts": (lambda r, shape: 30 + r.geometric(ACCEPT, shape), 30 + 1 / ACCEPT),
    "rare": (lambda r, shape: r.poisson(0.0147, shape), 0.0147),
    "rare and negative": (lambda r, shape: -r.poisson(0.0147, shape), -0.0147),
    "nearly always one": (lambda r, shape: 1 + r.poisson(0.0147, shape), 1.0147),
}


@pytest.mark.parametrize(("groups", "size"), [(2, 1), (5, 1), (10, 1), (30, 1), (100, 1), (8, 40)])
@pytest.mark.parametrize("kind", COUNTS)
def test_the_mean_of_a_count(kind, groups, size):
    draw, truth = COUNTS[kind]
    samples = draw(np.random.default_rng(1), (500, groups, size)).sum(axis=2)
    assert covers([statistics.ratio_of_sums(s, [size] * groups)[1:3] for s in samples], truth)


@pytest.mark.parametrize("kind", ["attempts", "rare"])
def test_students_interval_alone_would_fail(kind):
    draw, truth = COUNTS[kind]
    samples = draw(np.random.default_rng(1), (500, 10))
    assert not covers([statistics.Mean.of(s).interval(0.05) for s in samples], truth)


@pytest.mark.parametrize("signatures", [2, 10, 100])
@pytest.mark.parametrize("chance", [0.003, 0.2, 0.97])
def test_a_share(chance, signatures):
    random = np.random.default_rng(2)
    trials = random.geometric(ACCEPT, (300, signatures))
    pairs = list(zip(random.binomial(trials, chance), trials, strict=True))
    assert covers([statistics.proportion(*pair)[1:3] for pair in pairs], chance)
    assert covers([statistics.Share(e.sum(), t.sum()).interval(0.05) for e, t in pairs], chance)


@pytest.mark.parametrize("size", [1, 10, 100])
@pytest.mark.parametrize("share", [0.5, 0.99])
def test_a_quantile(share, size):
    samples = np.sort(np.random.default_rng(3).random((300, size)))
    quantiles = (statistics.Quantile(tuple(sample), (1,) * size, share) for sample in samples)
    assert covers([quantile.interval(0.05) for quantile in quantiles], share)


@pytest.mark.parametrize("shape", [(3, 4, 1), (1, 4, 25), (3, 4, 84)])  # process, round, operation
def test_times(shape):
    pairs = 1 + np.random.default_rng(4).exponential(4, (300, 2, *shape))
    runs = [Timings({"a": a, "b": 2 * b}) for a, b in pairs]
    assert covers([run.mean("a")[1:3] for run in runs], 5)
    assert covers([run.ratio("b", "a")[1:3] for run in runs], 2)
    assert covers([run.difference("b", "a")[1:3] for run in runs], 5)
    rounds = ([statistics.Rounds(run.rounds(label), 0) for label in "ba"] for run in runs)
    assert covers([statistics.ratio(*pair).interval(0.05) for pair in rounds], 2)
    for percent in (50, 90, 99):
        if math.prod(shape) * (100 - percent) >= 1000:  # or else none is reported
            truth = 1 - 4 * math.log(1 - percent / 100)
            assert covers([run.percentile("a", percent)[1:3] for run in runs], truth)


@pytest.mark.parametrize(
    "signatures", [10, *(pytest.param(n, marks=pytest.mark.slow) for n in (3, 100))]
)
def test_real_signatures_against_the_model(signatures):
    model = dl.theory.loop("ML-DSA-44")
    truths = {
        "attempts": model.mean_attempts,
        "p_z": model.p_z,
        "share_accept": 1 / model.mean_attempts,
        "lifetime_0": 1,
        **{f"rejected_{check}": mean for check, mean in model.rejections.items()},
    }
    runs = [dl.simulate("ML-DSA-44", signatures, seed=s, progress=False) for s in range(200)]
    for name, truth in truths.items():
        assert covers([run.estimate(name)[1:3] for run in runs], truth), name
    assert covers([run.cdf(1)[1:3] for run in runs], 1 - model.sf(1))


def test_only_what_the_strategy_fixes_has_no_width():
    fresh = dl.simulate("ML-DSA-44", 10, seed=1, progress=False)
    widths = fresh.to_frame().eval("high - low")
    fixed = {"redrawn_per_attempt", "aes_blocks", *(f"lifetime_{j}" for j in range(4))}
    assert fixed <= set(widths.index[widths == 0]) <= fixed | {"table_passes"}
    assert fresh.estimate("rejected_ct0").value == 0 < fresh.estimate("rejected_ct0").high
    reused = dl.simulate("ML-DSA-44", 2, "tail-reuse", seed=1, progress=False)
    assert all(reused.lifetimes.eval("high > low"))


def test_the_mean_cost_on_a_microcontroller_from_the_fewest_signatures():
    sizes = np.array([2] * 36 + [1] * 28)  # 100 signatures under 64 keys
    sums = sizes + np.random.default_rng(5).negative_binomial(sizes, ACCEPT, (20_000, 64))
    means = sums.sum(axis=1) / 100
    errors = np.sqrt(((sums - np.outer(means, sizes)) ** 2).sum(axis=1) * 64 / 63) / 100
    assert errors[0] == pytest.approx(statistics.ratio_of_sums(sums[0], sizes).error)
    for reach, enough in ((REACH, True), (1.96, False)):
        limits = np.transpose([means - reach * errors, means + reach * errors])
        assert covers(limits, 1 / ACCEPT) == enough


@pytest.mark.parametrize("expected", [0.1, 1, 3, 30])
def test_a_poisson_count(expected):
    counts = np.random.default_rng(6).poisson(expected, 2000)
    assert covers([statistics.poisson(count)[1:3] for count in counts], expected)


def test_the_edge_bias_of_a_few_signatures_has_its_counts_exact_limits():
    result = dl.leakage("ML-DSA-44", 10, "reference", seed=1, progress=False)
    facts, row = result.to_dict(), result.to_frame().loc["edge_bias"]
    _, low, high, _ = statistics.poisson(facts["edge_count"])
    assert (1 + row["high"]) * facts["edge_expected"] == pytest.approx(high)
    assert (1 + row["low"]) * facts["edge_expected"] <= low + 1e-9
