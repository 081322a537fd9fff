"""Our quantiles are scipy's, from a fraction of an event to 10^12 trials, and in far tails."""

from itertools import product

import pytest
from scipy import special

from dilithium_lab.results import quantiles

TAILS = (0.4, 0.25, 0.025, 1e-4, 1e-12)
SIZES = (1, 1.5, 7, 39.9, 40, 3000, 1e6)


def close(value):
    return pytest.approx(value, rel=1e-8, abs=1e-300)


def test_student_and_normal():
    for freedom, tail in product((1, 2, 3, 30, 255, 10**4, 10**8), TAILS):
        assert quantiles.student(freedom, tail) == close(-special.stdtrit(freedom, tail))
        assert quantiles.normal(tail) == close(-special.ndtri(tail))


def test_gamma():
    for shape, tail in product((*SIZES, 1e12), TAILS):
        assert quantiles.gamma(shape, tail) == close(special.gammainccinv(shape, tail))
        if shape < 1e6:  # beyond that, scipy's far lower tail is the less exact
            assert quantiles.gamma(shape, tail, lower=True) == close(
                special.gammaincinv(shape, tail)
            )


def test_beta():
    for a, b, tail in product((*SIZES, 1e8), (1e-20, 1e-3, 0.3, *SIZES), TAILS):
        upper, lower = quantiles.beta(a, b, tail)
        assert upper == close(special.betainccinv(a, b, tail))
        assert lower == close(special.betaincinv(b, a, tail))


def test_no_event_in_very_many_trials():
    for tail in TAILS:
        assert quantiles.beta(1, 1e12, tail)[0] == close(-special.expm1(special.xlogy(1e-12, tail)))
