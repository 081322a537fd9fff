"""The ct0 check and the hint check, for an attempt that has passed z and r0."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.theory.secrets import Floats, Law


def _inside(law: Law, bound: int) -> Floats:
    """The share of each grid cell whose values x have |x| < bound."""
    step = law.values[1] - law.values[0]
    return np.asarray(np.clip((bound - 0.5 - np.abs(law.values)) / step + 0.5, 0, 1))


def _hint_chance(scheme: Scheme, x: Floats) -> Floats:
    """The chance that a coefficient x of c t0 sets a hint. w0 - c s2 is uniform in its window,
    and a sum of exactly -gamma2 sets one unless w1 is 0."""
    tie = (x < 0) * (1 - 2 * scheme.gamma2 / (Q - 1))
    count = np.maximum(np.abs(x) - scheme.beta - 1 + tie, 0)
    return np.asarray(count / (2 * (scheme.gamma2 - scheme.beta) - 1))


class Row(NamedTuple):
    """What the two checks make of a coefficient of c t0 in one row. k does not change it."""

    ct0_failure: float  # the chance that it reaches gamma2
    hint: float  # the chance that it sets a hint, if it does not
    response: float  # of that chance, to a relative change of the energy |c t0|^2
    square: float  # its mean square
    square_variance: float

    @classmethod
    def of(cls, scheme: Scheme, law: Law) -> "Row":
        kept = _inside(law, scheme.gamma2)
        can_fail = scheme.tau * 2 ** (scheme.d - 1) >= scheme.gamma2
        failure = law.mean(1 - kept) if can_fail else 0.0
        kept /= law.mean(kept) or 1.0
        chance = _hint_chance(scheme, law.values)
        stretched = _hint_chance(scheme, law.values * math.sqrt(1.001))
        response, square = law.mean(kept * (stretched - chance)) / 0.001, law.moment(2)
        return cls(failure, law.mean(kept * chance), response, square, law.moment(4) - square**2)


def _weight_moments(k: int, rows: Sequence[Row], energy_variance: float) -> tuple[float, float]:
    """The mean and variance of the number of hints, once the ct0 check has passed.

    The hints are independent but for the energy |c t0|^2, which they share. So the variance is
    binomial, plus the mean's squared response to that energy times the part of the energy's
    variance that independent coefficients would not have.
    """
    count = N * k / len(rows)
    _, mean, response, energy, independent = (count * sum(x) for x in zip(*rows, strict=True))
    variance = count * sum(row.hint * (1 - row.hint) for row in rows)
    if energy:
        variance += response**2 * (energy_variance - independent / energy**2)
    return mean, variance


def weight_pmf(k: int, rows: Sequence[Row], energy_variance: float) -> Floats:
    """P(0 hints), P(1), ...: the binomial or negative binomial law with those two moments."""
    mean, variance = _weight_moments(k, rows, energy_variance)
    pmf = np.zeros(N * k + 1)
    if mean == 0:
        pmf[0] = 1
        return pmf
    # Both laws have P(j) / P(j - 1) = a + b / j.
    a = 1 - mean / variance
    ratios = a + (mean * (1 - a) - a) / np.arange(1, N * k + 1)
    logs = np.concatenate([[0], np.cumsum(np.log(ratios[ratios > 0]))])
    pmf[: len(logs)] = np.exp(logs - logs.max())
    return np.asarray(pmf / pmf.sum())
