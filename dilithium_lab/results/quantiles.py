"""The quantiles behind confidence intervals, each with the chance `tail` (at most 1/2) above it.

scipy has them, and the tests compare with it. But it takes twice as long to load as numpy, and
every command that prints an interval would wait for that. All of these are cases of the beta law.
"""

import math
from functools import lru_cache
from statistics import NormalDist

# The trapezoidal rule for an integral from 0 to infinity, after x = exp(t - exp(-t)).
_STEP = 0.1
_NODES = [
    (x := math.exp(t - math.exp(-t)), _STEP * x * (1 + math.exp(-t)))
    for t in (_STEP * n for n in range(-34, 64))
]


def normal(tail: float) -> float:
    """Of the standard normal law."""
    return -NormalDist().inv_cdf(tail)


def student(freedom: float, tail: float) -> float:
    """Of Student's law. NaN if there is no degree of freedom."""
    if freedom <= 0:
        return math.nan
    return math.sqrt(freedom) * math.sinh(_log_odds(freedom / 2, freedom / 2, tail) / 2)


def beta(a: float, b: float, tail: float) -> tuple[float, float]:
    """Of the beta law, and 1 less that, which is a lower quantile of the law with b and a."""
    inverse_odds = b / a * math.exp(-_log_odds(a, b, tail))
    return 1 / (1 + inverse_odds), inverse_odds / (1 + inverse_odds)


def gamma(shape: float, tail: float, *, lower: bool = False) -> float:
    """Of the gamma law, the limit of b times the beta law. If `lower`, the tail is below it."""
    b = 1e20 * shape
    return shape * math.exp(-_log_odds(b, shape, tail) if lower else _log_odds(shape, b, tail))


def _log_mix(p: float, q: float, u: float) -> float:
    """ln(q + p e^u) for p + q = 1, without cancellation or overflow."""
    if u > 700:
        return u + math.log(p)
    rise = p * math.expm1(u)
    return math.log1p(rise) if rise > -0.5 else math.log(q + p * math.exp(u))


def _beyond_stirling(x: float) -> float:
    """ln Gamma(x), less Stirling's formula."""
    if x < 40:
        return math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(2 * math.pi) / 2
    return (1 / 12 - (1 / 360 - 1 / 1260 / x**2) / x**2) / x


@lru_cache(maxsize=1024)
def _log_odds(a: float, b: float, tail: float) -> float:
    """The quantile of u = ln(x / (1 - x)) - ln(a / b), for x of the beta law.

    The density of u is smooth and log-concave, with its peak at 0. So a fixed rule integrates its
    tail, and Newton's method converges on the logarithm of that.
    """
    p, q, spread = a / (a + b), b / (a + b), math.sqrt(1 / a + 1 / b)
    peak = _beyond_stirling(a + b) - _beyond_stirling(a) - _beyond_stirling(b)
    peak -= math.log(spread * math.sqrt(2 * math.pi))

    def log_density(u: float) -> float:
        return peak - a * _log_mix(q, p, -u) - b * _log_mix(p, q, u)

    u = math.log1p(normal(tail) * spread) if b >= 1 else -math.log(tail) / b
    for _ in range(200):
        x, rest = p * math.exp(-_log_mix(q, p, -u)), q * math.exp(-_log_mix(p, q, u))
        fall, here = b * x - a * rest, log_density(u)
        scale = 1 / (max(fall, 0) + math.sqrt((a + b) * x * rest) / 2)
        beyond = 0.0  # the tail, over the density at u
        for node, weight in _NODES:
            beyond += (term := scale * weight * math.exp(log_density(u + scale * node) - here))
            if term < 1e-15 * beyond:
                break
        miss = here + math.log(beyond / tail)
        # Near the root, the second derivative saves a step or two.
        u += miss * beyond / (1 + miss * (1 - fall * beyond) / 2 * (abs(miss) < 1))
        if abs(miss) < 1e-4:
            break
    return u
