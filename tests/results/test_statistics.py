import numpy as np
import pytest
from scipy import stats

from dilithium_lab.results import statistics


def test_large_equal_groups_give_nearly_students_interval():
    sums = np.array([41_000, 41_700, 40_900, 42_200, 41_400])
    low, high = stats.ttest_1samp(sums / 10_000, 0).confidence_interval(0.9)
    ours = statistics.ratio_of_sums(sums, [10_000] * 5, 0.9)
    assert ours.low < low < high < ours.high
    assert ours.high - ours.low < 1.01 * (high - low)


@pytest.mark.parametrize("estimator", [statistics.ratio_of_sums, statistics.proportion])
def test_intervals_cover_the_mean_when_keys_differ(estimator):
    random = np.random.default_rng(1)
    trials = np.full(32, 5000)
    covered = naive = 0
    for _ in range(600):
        events = random.binomial(trials, random.normal(0.2, 0.03, 32))
        value, low, high, _ = estimator(events, trials)
        covered += low < 0.2 < high
        _, low, high, _ = statistics.binomial(value, trials.sum())
        naive += low < 0.2 < high
    assert 0.92 < covered / 600 < 0.98
    assert naive / 600 < 0.5


def test_a_share_of_nothing_or_of_everything_has_an_interval():
    bound = 1 - 0.025 ** (1 / 1000)
    assert statistics.proportion([0, 0], [500, 500])[:3] == pytest.approx((0, 0, bound))
    assert statistics.proportion([500, 500], [500, 500])[:3] == pytest.approx((1, 1 - bound, 1))


@pytest.mark.parametrize("confidence", [0, 1, 95, "0.95"])
def test_confidence_is_a_probability(confidence):
    with pytest.raises(ValueError, match="confidence must be between 0 and 1"):
        statistics.ratio_of_sums([1, 2], [1, 1], confidence)
