"""Checks on probabilities, which may be far too close to 0 or 1 for a float."""

import math
import numbers
from fractions import Fraction

Probability = float | Fraction


def checked(value: object, what: str) -> Fraction:
    """`value` exactly, if it lies strictly between 0 and 1."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{what} must be a number, not {type(value).__name__}")
    if not 0 < value < 1:  # type: ignore[operator]
        raise ValueError(f"{what} must be above 0 and below 1, got {value}")
    return value if isinstance(value, Fraction) else Fraction(float(value))


def logarithm(value: Fraction) -> float:
    """The natural logarithm, to full relative precision at both ends."""
    if value > 0.5:
        return math.log1p(value - 1)
    return math.log(value.numerator) - math.log(value.denominator)
