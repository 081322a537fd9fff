"""Measured values that can give an interval at any confidence.

The confidence is chosen late, by the comparison, because it depends on the number of claims.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special, stats


@dataclass(frozen=True)
class Mean:
    """A nearly normal estimate. `groups` counts the keys or runs that its error comes from."""

    value: float
    error: float  # one standard error
    samples: int
    groups: int | None = None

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
        hits, misses = self.count, self.samples - self.count
        low = special.betaincinv(hits, misses + 1, alpha / 2) if hits else 0.0
        high = special.betaincinv(hits + 1, misses, 1 - alpha / 2) if misses else 1.0
        return self.scale * float(low), self.scale * float(high)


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
        low, high = stats.binom.interval(1 - alpha, self.samples, self.share)
        return self._ranked(low), self._ranked(high + 1)

    def _ranked(self, rank: float) -> float:
        if not 1 <= rank <= self.samples:
            return math.copysign(math.inf, rank - 1)
        return self.values[int(np.searchsorted(np.cumsum(self.counts), rank))]


@dataclass(frozen=True)
class Rounds:
    """A positive cost, measured once in each round of an interleaved benchmark.

    Its value is the median. Two of them from one benchmark are divided round by round, which
    cancels what the machine was doing at the time.
    """

    values: tuple[float, ...]
    samples: int  # operations timed, in all rounds together

    @property
    def value(self) -> float:
        """The median over the rounds."""
        return float(np.median(self.values))

    def interval(self, alpha: float) -> tuple[float, float]:
        """Limits from order statistics; with too few rounds for `alpha`, their whole range."""
        ordered = sorted(self.values)
        outside = max(int(stats.binom.ppf(alpha / 2, len(ordered), 0.5)) - 1, 0)
        return ordered[outside], ordered[-1 - outside]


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
    """A monotonic function of another estimate."""

    inner: "Estimate"
    function: Callable[[float], float]

    @property
    def samples(self) -> int:
        """The size of the sample."""
        return self.inner.samples

    @property
    def value(self) -> float:
        """The function of the inner value."""
        return self.function(self.inner.value)

    def interval(self, alpha: float) -> tuple[float, float]:
        """The function of the inner limits."""
        low, high = sorted(map(self.function, self.inner.interval(alpha)))
        return low, high


Estimate = Mean | Share | Quantile | Rounds | Exact | Mapped


def deviations(alpha: float, groups: int | None = None) -> float:
    """The standard errors on each side of an interval that misses with probability `alpha`.

    >>> round(deviations(0.05), 2)
    1.96
    """
    if groups is None:
        return -float(special.ndtri(alpha / 2))
    return -float(special.stdtrit(groups - 1, alpha / 2))


def ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """top / bottom: round by round if both have the same rounds, else as if independent."""
    samples = min(top.samples, bottom.samples)
    tops, bottoms = (part.values if isinstance(part, Rounds) else () for part in (top, bottom))
    if tops and len(tops) == len(bottoms):
        return Rounds(tuple(a / b for a, b in zip(tops, bottoms, strict=True)), samples)
    value = top.value / bottom.value
    error = math.hypot(_error(top), value * _error(bottom)) / abs(bottom.value)
    return Mean(value, error, samples)


def _error(estimate: Estimate) -> float:
    low, high = estimate.interval(0.05)
    return (high - low) / 2 / deviations(0.05)
