"""Estimates and their confidence intervals.

Signatures under one key are not independent: the key's t0 sets its rate of hint rejections.
So the unit of sampling is a group that holds whole keys, and the error of a ratio of sums comes
from the spread between groups (the linearised, cluster-robust variance).

An `Estimate` has its limits. A `Measurement` can give them at any confidence, for when that is
chosen late: a reproduction's depends on its number of claims.
"""

import math
import numbers
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dilithium_lab.results import quantiles


class Estimate(NamedTuple):
    """A measured value, its confidence interval and its standard error.

    What is not known is NaN, as the last three are if there was only one signature to go by.
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    error: float = math.nan


def _tail(confidence: float) -> float:
    if not isinstance(confidence, numbers.Real) or not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, as 0.95 is; got {confidence!r}")
    return (1 - confidence) / 2


def _ratio_and_error(above: NDArray[np.float64], below: NDArray[np.float64]) -> tuple[float, float]:
    # fsum rounds once, so the result does not depend on how a CPU's vector unit adds.
    groups, total = len(below), math.fsum(below)
    value = math.fsum(above) / total if total else math.nan
    if groups < 2 or not total:
        return value, math.nan
    return value, math.sqrt(math.fsum((above - value * below) ** 2) * groups / (groups - 1)) / total


def ratio_of_sums(
    numerators: ArrayLike, denominators: ArrayLike, confidence: float = 0.95
) -> Estimate:
    """sum(numerators) / sum(denominators), from one pair of whole numbers for each group.

    The interval is Student's, widened for what a small sample may have missed. It has width even
    if all groups agree: a share 1 - tail^(1/n) of the n trials could still differ, by about the
    value itself or by one.

    >>> [round(x, 2) for x in ratio_of_sums([3800, 4200, 4000, 4400], [1000] * 4)]
    [4.1, 3.68, 4.53, 0.13]
    >>> round(ratio_of_sums([0, 0], [500, 500]).high, 4)
    0.0037
    """
    tail = _tail(confidence)
    above, below = np.asarray(numerators, float), np.asarray(denominators, float)
    value, error = _ratio_and_error(above, below)
    if math.isnan(error):
        return Estimate(value)
    groups, total = len(below), math.fsum(below)
    margin = quantiles.student(groups - 1, tail) * error
    unseen = max(abs(value), 1) * math.expm1(-math.log(tail) / total)
    each, size = above[below > 0] / below[below > 0], total / groups
    down, up = (
        math.hypot(unseen, _skewed(margin, sign * value, float(min(sign * each)), size, tail))
        for sign in (-1, 1)
    )
    return Estimate(value, value - down, value + up, error)


def _skewed(margin: float, value: float, lowest: float, size: float, tail: float) -> float:
    """Student's upper margin, allowing for a long tail. `lowest` is the least mean of a group.

    A sample that missed such a tail has both a low mean and a low spread. So what lies above the
    least single trial is taken for a Poisson count that is as precise, which has an exact limit.
    At 95% that widens the margin 2.3 times for one event, and hardly at all for many.
    """
    if not margin:
        return 0
    excess = (value - lowest) * math.sqrt(max(size, 1))  # trials spread more than their means
    if lowest >= 0:
        excess = min(excess, value)
    normal = quantiles.normal(tail)
    events = min(max(normal * excess / margin, 1), 1e6) ** 2  # beyond that, rounding takes over
    exact = quantiles.gamma(events + 1, tail) - events
    return margin * exact / (normal * math.sqrt(events))


def of_counts(above: ArrayLike, below: ArrayLike, confidence: float = 0.95) -> Estimate:
    """`ratio_of_sums` for what cannot be negative, so that its interval stops at zero."""
    estimate = ratio_of_sums(above, below, confidence)
    return estimate._replace(low=0.0) if estimate.low < 0 else estimate


def proportion(events: ArrayLike, trials: ArrayLike, confidence: float = 0.95) -> Estimate:
    """A ratio that is a probability. Its interval has width even if nothing happened.

    This is Korn and Graubard's interval: Clopper and Pearson's, for the number of independent
    trials that would be as precise.

    >>> round(proportion([0, 0], [500, 500]).high, 4)
    0.0037
    """
    tail, below = _tail(confidence), np.asarray(trials, float)
    value, error = _ratio_and_error(np.asarray(events, float), below)
    if math.isnan(error):
        return Estimate(value)
    count = effective = math.fsum(below)
    if error > 0:
        widening = quantiles.student(len(below) - 1, tail) / quantiles.normal(tail)
        effective = min(count, value * (1 - value) / (error * widening) ** 2)
    return binomial(value, effective, confidence)._replace(error=error)


def binomial(value: float, trials: float, confidence: float = 0.95) -> Estimate:
    """Clopper and Pearson's interval for a share of independent trials."""
    low, high = _clopper_pearson(value * trials, (1 - value) * trials, _tail(confidence))
    return Estimate(value, low, high, math.sqrt(value * (1 - value) / trials))


def _clopper_pearson(hits: float, misses: float, tail: float) -> tuple[float, float]:
    low = quantiles.beta(misses + 1, hits, tail)[1] if hits else 0.0
    return low, quantiles.beta(hits + 1, misses, tail)[0] if misses else 1.0


def poisson(count: int, confidence: float = 0.95) -> Estimate:
    """Garwood's exact interval for the expected number of independent events."""
    tail = _tail(confidence)
    low = quantiles.gamma(count, tail, lower=True) if count else 0.0
    return Estimate(count, low, quantiles.gamma(count + 1, tail), math.sqrt(count))


@dataclass(frozen=True)
class Mean:
    """A nearly normal estimate. `groups` counts the keys or runs that its error comes from."""

    value: float
    error: float  # one standard error
    samples: int
    groups: int | None = None

    @classmethod
    def of(cls, sample: ArrayLike) -> "Mean":
        """The mean of independent observations."""
        values = np.asarray(sample, dtype=float)
        error = values.std(ddof=1) / math.sqrt(values.size)
        return cls(float(values.mean()), float(error), values.size, values.size)

    def interval(self, alpha: float) -> tuple[float, float]:
        """Limits that miss the true value with probability `alpha`."""
        reach = self.error * deviations(alpha, self.groups)
        return self.value - reach, self.value + reach


@dataclass(frozen=True)
class Share:
    """`count` events in `samples` independent trials, times `scale` (100 for per cent)."""

    count: int
    samples: int
    scale: float = 1.0

    @property
    def value(self) -> float:
        """The observed share."""
        return self.scale * self.count / self.samples

    def interval(self, alpha: float) -> tuple[float, float]:
        """Clopper and Pearson's limits, which hold for rare events too."""
        low, high = _clopper_pearson(self.count, self.samples - self.count, alpha / 2)
        return self.scale * low, self.scale * high


@dataclass(frozen=True)
class Quantile:
    """The `share` quantile of a sample in which `values[i]` occurs `counts[i]` times."""

    values: tuple[float, ...]  # ascending
    counts: tuple[int, ...]
    share: float

    @property
    def samples(self) -> int:
        """The size of the sample."""
        return sum(self.counts)

    @property
    def value(self) -> float:
        """The least value that covers the share."""
        return self._ranked(math.ceil(self.share * self.samples))

    def interval(self, alpha: float) -> tuple[float, float]:
        """Limits from order statistics."""
        from scipy import special

        low, high = np.ceil(special.bdtrik([alpha / 2, 1 - alpha / 2], self.samples, self.share))
        return self._ranked(low), self._ranked(high + 1)

    def _ranked(self, rank: float) -> float:
        if not 1 <= rank <= self.samples:
            return math.copysign(math.inf, rank - 1)
        return self.values[int(np.searchsorted(np.cumsum(self.counts), rank))]


@dataclass(frozen=True)
class Rounds:
    """A positive cost, measured once in each round of an interleaved benchmark.

    Two of them from one benchmark are compared round by round, which cancels what the machine
    was doing at the time, and the luck of the messages if both signed the same ones.
    """

    values: tuple[float, ...]
    samples: int  # operations timed, in all rounds together

    @property
    def value(self) -> float:
        """The mean over the rounds."""
        return float(np.mean(self.values))

    def interval(self, alpha: float) -> tuple[float, float]:
        """Student's limits."""
        return Mean.of(self.values).interval(alpha)


@dataclass(frozen=True)
class Exact:
    """An observation without sampling error, such as a length or a count of instructions."""

    value: float
    samples: int = 1

    def interval(self, alpha: float) -> tuple[float, float]:
        """The value itself."""
        return self.value, self.value


@dataclass(frozen=True)
class Mapped:
    """offset + factor * x**power, where x is another estimate."""

    inner: "Measurement"
    factor: float = 1.0
    offset: float = 0.0
    power: int = 1  # or -1, for a positive x

    @property
    def samples(self) -> int:
        """The size of the sample."""
        return self.inner.samples

    @property
    def value(self) -> float:
        """The image of the inner value."""
        return self._image(self.inner.value)

    def interval(self, alpha: float) -> tuple[float, float]:
        """The images of the inner limits."""
        low, high = sorted(map(self._image, self.inner.interval(alpha)))
        return low, high

    def _image(self, x: float) -> float:
        if self.power < 0 and x <= 0:  # a wide interval may reach past zero
            return self.factor * math.inf
        return self.offset + self.factor * x**self.power


Measurement = Mean | Share | Quantile | Rounds | Exact | Mapped


def deviations(alpha: float, groups: int | None = None) -> float:
    """The standard errors on each side of an interval that misses with probability `alpha`.

    >>> round(deviations(0.05), 2)
    1.96
    """
    return (
        quantiles.normal(alpha / 2) if groups is None else quantiles.student(groups - 1, alpha / 2)
    )


def ratio(top: Measurement, bottom: Measurement) -> Measurement:
    """top / bottom: round by round if both have the same rounds, else as if independent."""
    samples = min(top.samples, bottom.samples)
    value = top.value / bottom.value
    tops, bottoms = (part.values if isinstance(part, Rounds) else () for part in (top, bottom))
    if tops and len(tops) == len(bottoms):
        residual = Mean.of((np.array(tops) - value * np.array(bottoms)) / bottom.value)
        return Mean(value, residual.error, samples, len(tops))
    error = math.hypot(_error(top), value * _error(bottom)) / abs(bottom.value)
    return Mean(value, error, samples)


def limits(estimate: Measurement) -> dict[str, float]:
    """The value and its own 95% limits, as columns of a table."""
    low, high = estimate.interval(0.05)
    return {"measured": estimate.value, "low": low, "high": high}


def saving(cost: Measurement, baseline: Measurement, decimals: int = 1) -> dict[str, float]:
    """The per cent of the baseline that is saved, and its 95% limits, as columns of a table."""
    value, least, most = limits(ratio(cost, baseline)).values()
    shares = {"saved (%)": value, "low": most, "high": least}
    return {column: round(100 * (1 - share), decimals) for column, share in shares.items()}


def _error(estimate: Measurement) -> float:
    low, high = estimate.interval(0.05)
    return (high - low) / 2 / deviations(0.05)


def half_width(values: NDArray[np.float64], confidence: float) -> float:
    """That of the mean of a (process, round) array: the wider of Student's intervals over the
    rounds and over the processes, each of which has its own layout in memory."""
    processes, rounds = values.shape
    within = math.sqrt(values.var(axis=1, ddof=1).mean() / values.size)
    widths = [within * deviations(1 - confidence, processes * (rounds - 1) + 1)]
    if processes > 1:
        widths.append(Mean.of(values.mean(axis=1)).error * deviations(1 - confidence, processes))
    return max(widths)
