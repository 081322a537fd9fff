"""The ct0 check and the hint check, for an attempt that has passed z and r0."""

import math

import numpy as np

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.theory.secrets import Floats, Law, Secrets


def _inside(law: Law, bound: int) -> Floats:
    """The share of each grid cell whose values x have |x| < bound."""
    step = law.values[1] - law.values[0]
    return np.asarray(np.clip((bound - 0.5 - np.abs(law.values)) / step + 0.5, 0, 1))


def ct0_failure(scheme: Scheme, secrets: Secrets) -> float:
    """The chance that one coefficient of c t0 reaches gamma2."""
    if scheme.tau * 2 ** (scheme.d - 1) < scheme.gamma2:
        return 0.0
    return float(np.mean([law.mean(1 - _inside(law, scheme.gamma2)) for law in secrets.ct0]))


def _hint_chance(scheme: Scheme, x: Floats) -> Floats:
    """The chance that a coefficient x of c t0 sets a hint. w0 - c s2 is uniform in its window,
    and a sum of exactly -gamma2 sets one unless w1 is 0."""
    tie = (x < 0) * (1 - 2 * scheme.gamma2 / (Q - 1))
    count = np.maximum(np.abs(x) - scheme.beta - 1 + tie, 0)
    return np.asarray(count / (2 * (scheme.gamma2 - scheme.beta) - 1))


def weight_moments(scheme: Scheme, secrets: Secrets) -> tuple[float, float]:
    """The mean and variance of the number of hints, once the ct0 check has passed.

    The hints are independent but for the energy |c t0|^2, which they share. So the variance is
    binomial, plus the mean's squared response to that energy times the part of the energy's
    variance that independent coefficients would not have.
    """
    count = N * scheme.k / len(secrets.ct0)
    mean = variance = response = independent = energy = 0.0
    for law in secrets.ct0:
        kept = _inside(law, scheme.gamma2)
        kept /= law.mean(kept) or 1.0
        chance = _hint_chance(scheme, law.values)
        p = law.mean(kept * chance)
        mean += count * p
        variance += count * p * (1 - p)
        stretched = _hint_chance(scheme, law.values * math.sqrt(1.001))
        response += count * law.mean(kept * (stretched - chance)) / 0.001
        independent += count * (law.moment(4) - law.moment(2) ** 2)
        energy += count * law.moment(2)
    if energy:
        variance += response**2 * (secrets.energy_variance - independent / energy**2)
    return mean, variance


def weight_pmf(scheme: Scheme, secrets: Secrets) -> Floats:
    """P(0 hints), P(1), ...: the binomial or negative binomial law with those two moments."""
    mean, variance = weight_moments(scheme, secrets)
    pmf = np.zeros(N * scheme.k + 1)
    if mean == 0:
        pmf[0] = 1
        return pmf
    # Both laws have P(j) / P(j - 1) = a + b / j.
    a = 1 - mean / variance
    ratios = a + (mean * (1 - a) - a) / np.arange(1, N * scheme.k + 1)
    logs = np.concatenate([[0], np.cumsum(np.log(ratios[ratios > 0]))])
    pmf[: len(logs)] = np.exp(logs - logs.max())
    return np.asarray(pmf / pmf.sum())
