"""Measured values that can give an interval at any confidence.

The confidence is chosen late, by the comparison, because it depends on the number of claims.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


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

    inner: "Estimate"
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
    value = top.value / bottom.value
    tops, bottoms = (part.values if isinstance(part, Rounds) else () for part in (top, bottom))
    if tops and len(tops) == len(bottoms):
        residual = Mean.of((np.array(tops) - value * np.array(bottoms)) / bottom.value)
        return Mean(value, residual.error, samples, len(tops))
    error = math.hypot(_error(top), value * _error(bottom)) / abs(bottom.value)
    return Mean(value, error, samples)


def limits(estimate: Estimate) -> dict[str, float]:
    """The value and its own 95% limits, as columns of a table."""
    low, high = estimate.interval(0.05)
    return {"measured": estimate.value, "low": low, "high": high}


def _error(estimate: Estimate) -> float:
    low, high = estimate.interval(0.05)
    return (high - low) / 2 / deviations(0.05)
