"""Checks on arguments, with errors that name the argument."""

import math
import numbers
import operator
from typing import Any


def whole_number(value: Any, what: str, low: int, high: int | None = None) -> int:
    """`value` as an int within the limits. A float counts if it is whole, as 1e6 is."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{what} must be a whole number, not {type(value).__name__}")
    if isinstance(value, numbers.Integral):
        number = operator.index(value)
    elif float(value).is_integer():
        number = int(float(value))
    else:
        raise ValueError(f"{what} must be a whole number, got {value}")
    if number < low or (high is not None and number > high):
        limits = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{what} must be {limits}, got {number}")
    return number


def real_number(value: Any, what: str) -> float:
    """`value` as a float, which is infinite if it is too large for one."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{what} must be a number, not {type(value).__name__}")
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def flag(value: Any, what: str) -> bool:
    """`value` as a bool. Other values are refused, since the text "False" would count as true."""
    if value is True or value is False:
        return value
    if getattr(value, "dtype", None) != "bool":
        raise TypeError(f"{what} must be True or False, not {type(value).__name__}")
    return bool(value)


def as_bytes(value: Any, what: str, length: int | None = None) -> bytes:
    """The bytes of a buffer of single-byte items, such as bytes, bytearray or a uint8 array."""
    if type(value) is bytes:
        data = value
    else:
        try:
            view = memoryview(value)
        except TypeError:
            raise TypeError(f"{what} must be bytes, not {type(value).__name__}") from None
        if view.itemsize != 1:
            raise TypeError(f"{what} must be bytes, not an array of {view.itemsize}-byte items")
        data = view.tobytes()
    if length is not None and len(data) != length:
        raise ValueError(f"{what} must be {length} bytes long, got {len(data)}")
    return data
