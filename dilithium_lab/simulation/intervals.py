"""Confidence intervals from independent groups of signatures.

Signatures under one key are not independent: the key's t0 sets its rate of hint rejections.
So the unit of sampling is a group that holds whole keys, and the error of a ratio of sums comes
from the spread between groups (the linearised, cluster-robust variance).
"""

import math
import numbers
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


class Estimate(NamedTuple):
    """A measured value, its confidence interval and its standard error.

    The last three are NaN if there was only one signature to go by.
    """

    value: float
    low: float
    high: float
    error: float


def _tail(confidence: float) -> float:
    if not isinstance(confidence, numbers.Real) or not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, as 0.95 is; got {confidence!r}")
    return (1 - confidence) / 2


def ratio(numerators: ArrayLike, denominators: ArrayLike, confidence: float = 0.95) -> Estimate:
    """sum(numerators) / sum(denominators), from one pair for each group, with a t interval.

    >>> [round(x, 2) for x in ratio([38, 42, 40, 44], [10, 10, 10, 10])]
    [4.1, 3.69, 4.51, 0.13]
    """
    tail = _tail(confidence)
    above, below = np.asarray(numerators, float), np.asarray(denominators, float)
    # fsum rounds once, so the result does not depend on how a CPU's vector unit adds.
    groups, total = len(below), math.fsum(below)
    value = math.fsum(above) / total if total else math.nan
    if groups < 2 or not total:
        return Estimate(value, math.nan, math.nan, math.nan)
    error = math.sqrt(math.fsum((above - value * below) ** 2) * groups / (groups - 1)) / total
    margin = -float(special.stdtrit(groups - 1, tail)) * error
    return Estimate(value, value - margin, value + margin, error)


def of_counts(above: ArrayLike, below: ArrayLike, confidence: float = 0.95) -> Estimate:
    """`ratio` for what cannot be negative, so that its interval stops at zero."""
    estimate = ratio(above, below, confidence)
    return estimate._replace(low=0.0) if estimate.low < 0 else estimate


def proportion(events: ArrayLike, trials: ArrayLike, confidence: float = 0.95) -> Estimate:
    """A ratio that is a probability. Its interval has width even if nothing happened.

    This is Korn and Graubard's interval: Clopper and Pearson's, for the number of independent
    trials that would be as precise.

    >>> round(proportion([0, 0], [500, 500]).high, 4)
    0.0037
    """
    value, _, _, error = ratio(events, trials, confidence)
    if math.isnan(error):
        return Estimate(value, math.nan, math.nan, math.nan)
    count = effective = float(np.sum(np.asarray(trials)))
    if error > 0:
        tail, groups = _tail(confidence), np.size(trials)
        widening = float(special.stdtrit(groups - 1, tail) / special.ndtri(tail))
        effective = min(count, value * (1 - value) / (error * widening) ** 2)
    return binomial(value, effective, confidence)._replace(error=error)


def binomial(value: float, trials: float, confidence: float = 0.95) -> Estimate:
    """Clopper and Pearson's interval for a share of independent trials."""
    tail, hits, misses = _tail(confidence), value * trials, (1 - value) * trials
    low = float(special.betaincinv(hits, misses + 1, tail)) if hits else 0.0
    high = float(special.betainccinv(hits + 1, misses, tail)) if misses else 1.0
    return Estimate(value, low, high, math.sqrt(value * (1 - value) / trials))
