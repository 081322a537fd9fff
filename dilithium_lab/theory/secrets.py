"""What the model knows of a key: the laws of the coefficients of c s1, c s2 and c t0.

A coefficient of c a is a sum of tau coefficients of a with random signs, so its law follows from
the histogram of |a|. Averaged over keys that histogram is flat, and the terms are independent.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.primitives.encodings import private_parts

Floats = NDArray[np.float64]

# t0 is binned to this many steps on each side of zero before it is convolved.
_T0_STEPS = 32


@dataclass(frozen=True, eq=False)
class Law:
    """A symmetric law on evenly spaced values."""

    values: Floats
    weights: Floats

    def mean(self, of: Floats) -> float:
        """The mean of a function, given at each of the values."""
        return float(self.weights @ of)

    def moment(self, order: int) -> float:
        """An even one."""
        return self.mean(np.abs(self.values) ** order)


@dataclass(frozen=True, eq=False)
class Secrets:
    """The laws of one coefficient of each product with the challenge."""

    cs1: Law
    cs2: Law
    ct0: tuple[Law, ...]  # one for each row, or one for them all
    energy_variance: float  # of |c t0|^2, over its squared mean


def _symmetric(magnitudes: Floats) -> Floats:
    """Weights from -top to top, given those of the magnitudes 0 to top."""
    weights = np.concatenate([magnitudes[:0:-1], [2 * magnitudes[0]], magnitudes[1:]])
    return np.asarray(weights / weights.sum())


def _sum_of(weights: Floats, terms: int) -> Floats:
    """The weights of a sum of independent terms. Unlike an FFT, this keeps the far tails exact."""
    total = weights
    for bit in f"{terms:b}"[1:]:
        total = np.convolve(total, total)
        if bit == "1":
            total = np.convolve(total, weights)
    return total


def _small_product(magnitudes: Floats, tau: int) -> Law:
    top = (len(magnitudes) - 1) * tau
    return Law(np.arange(-top, top + 1.0), _sum_of(_symmetric(magnitudes), tau))


def _large_product(magnitudes: Floats, tau: int, *, one_polynomial: bool) -> Law:
    """The law of a coefficient of c t0, on a coarse grid that keeps its variance."""
    sizes = np.arange(len(magnitudes), dtype=float)
    term = Law(sizes, magnitudes / magnitudes.sum())
    second, fourth = term.moment(2), term.moment(4)
    if second == 0:
        return Law(np.arange(-1.0, 2), np.array([0.0, 1.0, 0.0]))
    present = np.flatnonzero(magnitudes)
    below, share = np.divmod(present * _T0_STEPS / present[-1], 1)
    bins = np.zeros(_T0_STEPS + 2)
    np.add.at(bins, below.astype(int), magnitudes[present] * (1 - share))
    np.add.at(bins, below.astype(int) + 1, magnitudes[present] * share)
    weights = _sum_of(_symmetric(bins[:-1]), tau)
    steps = np.arange(-_T0_STEPS * tau, _T0_STEPS * tau + 1.0)
    if one_polynomial:
        # The terms are drawn without replacement, which lowers the kurtosis by this much.
        kurtosis = 3 * (1 - 1 / tau) * (fourth / second**2 - 1) / (N - 1)
        square = steps**2 / (weights @ steps**2)
        weights = weights * np.exp(-kurtosis * (square**2 - 6 * square + 3) / 24)
        weights /= weights.sum()
    return Law(steps * math.sqrt(tau * second / (weights @ steps**2)), weights)


def _flat_t0(d: int) -> Floats:
    """The histogram of |t0|, for t0 uniform in (-2^(d-1), 2^(d-1)]."""
    magnitudes = np.full(2 ** (d - 1) + 1, 2.0)
    magnitudes[[0, -1]] = 1
    return magnitudes


@lru_cache(maxsize=64)
def averaged_cs(eta: int, tau: int) -> Law:
    """That of c s1 or c s2, when the key is random too."""
    return _small_product(np.array([1.0] + [2.0] * eta), tau)


@lru_cache(maxsize=64)
def averaged_ct0(d: int, tau: int) -> Law:
    """That of c t0, when the key is random too."""
    return _large_product(_flat_t0(d), tau, one_polynomial=False)


def _variance_over_challenges(k: int, tau: int, correlation: float | None = None) -> float:
    """Of |c t0|^2, given the mean square of t0's autocorrelation or else for a typical key."""
    if correlation is None:
        correlation = (N - 2) / (N - 1) / (N * k)
    return 2 * (1 - 1 / tau) * correlation


def averaged(scheme: Scheme) -> Secrets:
    """The laws when the key is random too."""
    small, ct0 = averaged_cs(scheme.eta, scheme.tau), averaged_ct0(scheme.d, scheme.tau)
    return Secrets(small, small, (ct0,), averaged_energy_variance(scheme.k, scheme.tau))


def averaged_energy_variance(k: int, tau: int) -> float:
    """Over keys, where a uniform t0 has a fourth moment of 9/5 sigma^4, and over challenges."""
    return 0.8 / (N * k) + _variance_over_challenges(k, tau)


def at_quantile(scheme: Scheme, quantile: float) -> Secrets:
    """The laws for a typical key among those whose |t0| is at that quantile."""
    flat = _flat_t0(scheme.d)
    square = np.linspace(0, 1, len(flat)) ** 2
    # Such a key's histogram is tilted by exp(theta t^2), and t^2 has variance 4/45 on [0, 1].
    theta = NormalDist().inv_cdf(quantile) / math.sqrt(4 / 45 * N * scheme.k)
    ct0 = _large_product(flat * np.exp(theta * square), scheme.tau, one_polynomial=True)
    small = averaged_cs(scheme.eta, scheme.tau)
    return Secrets(small, small, (ct0,), _variance_over_challenges(scheme.k, scheme.tau))


def _histogram(coefficients: NDArray[np.int32], top: int) -> Floats:
    return np.bincount(np.abs(coefficients).ravel(), minlength=top + 1).astype(float)


def of_key(scheme: Scheme, expanded: bytes) -> Secrets:
    """The laws for one expanded private key."""
    *_, s1, s2, t0 = private_parts(scheme, expanded)
    top = 2 ** (scheme.d - 1)

    power = (np.abs(np.fft.fft(t0 * np.exp(1j * np.pi * np.arange(N) / N))) ** 2).sum(axis=0)
    lags = np.abs(np.fft.ifft(power))  # the negacyclic autocorrelation, but for signs
    correlation = float(np.mean((lags[1:] / lags[0]) ** 2)) if lags[0] else 0.0
    return Secrets(
        _small_product(_histogram(s1, scheme.eta), scheme.tau),
        _small_product(_histogram(s2, scheme.eta), scheme.tau),
        tuple(_large_product(_histogram(row, top), scheme.tau, one_polynomial=True) for row in t0),
        _variance_over_challenges(scheme.k, scheme.tau, correlation),
    )
