"""The distribution of the number of attempts, in logarithms, so that far tails stay accurate."""

import math
from fractions import Fraction

import numpy as np

from dilithium_lab._checks import real_number
from dilithium_lab.theory.secrets import Floats

Probability = float | Fraction  # it may be far too close to 0 or 1 for a float
_LONGEST_TABLE = 2000


def probability(value: object, what: str) -> Fraction:
    """`value` exactly, if it lies strictly between 0 and 1."""
    number = value if isinstance(value, Fraction) else real_number(value, what)
    if not 0 < number < 1:
        raise ValueError(f"{what} must be above 0 and below 1, got {value}")
    return Fraction(number)


def logarithm(value: Fraction) -> float:
    """The natural logarithm, to full relative precision at both ends."""
    if value > 0.5:
        return math.log1p(value - 1)
    return math.log(value.numerator) - math.log(value.denominator)


class Attempts:
    """A table of the first attempts' acceptance rates, and the geometric tail that follows.

    The rate changes only while kept mask polynomials age, and settles as the chain mixes.
    """

    def __init__(self, transitions: Floats) -> None:
        moves, accepts = transitions[:, :-1], transitions[:, -1]
        where = np.eye(len(accepts))[0]
        rates = [accepts[0]]
        while np.ptp(accepts) > 1e-14 * accepts[0] and len(rates) < _LONGEST_TABLE:
            before, where = where, where @ moves
            where /= where.sum()
            rates.append(where @ accepts)
            if np.abs(where - before).sum() < 1e-14:
                break
        self._rates = np.array(rates)
        self._steps = np.log1p(-self._rates)
        self._log_sf = np.concatenate([[0], np.cumsum(self._steps)])

    def log_sf(self, attempts: Floats) -> Floats:
        """ln P(N > attempts)."""
        whole = np.maximum(np.floor(attempts), 0)
        tabled = np.minimum(whole, len(self._rates)).astype(int)
        return np.asarray(self._log_sf[tabled] + (whole - tabled) * self._steps[-1])

    def pmf(self, attempts: Floats) -> Floats:
        """P(N = attempts)."""
        rate = self._rates[np.clip(attempts - 1, 0, len(self._rates) - 1).astype(int)]
        possible = (attempts >= 1) & (attempts == np.floor(attempts))
        return np.asarray(possible * rate * np.exp(self.log_sf(attempts - 1)))

    def budget(self, log_miss: float) -> int:
        """The least n >= 1 with ln P(N > n) <= log_miss."""
        log_miss *= 1 - 1e-12  # so that budget(sf(n)) is n, despite rounding
        if log_miss >= self._log_sf[-1]:
            return max(int(np.argmax(self._log_sf <= log_miss)), 1)
        return len(self._rates) + math.ceil(float((log_miss - self._log_sf[-1]) / self._steps[-1]))
