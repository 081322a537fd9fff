"""Checks on probabilities, which may be far too close to 0 or 1 for a float."""

import math
from fractions import Fraction

from dilithium_lab._checks import real_number

Probability = float | Fraction


def checked(value: object, what: str) -> Fraction:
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
