"""A plan's target and costs, from numbers or from text as people type it."""

import math
import numbers
import re
from collections.abc import Mapping
from contextlib import suppress

from dilithium_lab._names import choose
from dilithium_lab._numbers import parse_whole
from dilithium_lab.theory.latency import COSTS

RAREST_MISS = 2.0**-256
_LARGEST = 1e30  # of any amount, which keeps every product finite

_NUMBER = r"[-+]?(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_QUANTITY = re.compile(
    rf"\s*(?P<base>{_NUMBER})\s*(?:(?:\^|\*\*)\s*[({{]?(?P<power>{_NUMBER})[)}}]?)?"
    r"\s*(?P<unit>%|[^\W\d_]+)?\s*"
)
_AMOUNTS = "1500, 2.5e6 or 3ms"
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0}
_HERTZ = {"Hz": 1, "kHz": 10**3, "MHz": 10**6, "GHz": 10**9}
_BYTES = {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
_BYTES["K"] = _BYTES["KiB"]  # as in a linker script


def _quantity(value: object, what: str, example: str) -> tuple[float, str]:
    """A number and its unit, which may be empty."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real | str):
        raise TypeError(f"{what} must be a number or text, not {type(value).__name__}")
    try:
        if not isinstance(value, str):
            return float(value), ""
        if len(value) < 100 and (typed := _QUANTITY.fullmatch(value.replace("−", "-"))):
            base, power = float(typed["base"]), float(typed["power"] or 1)
            return math.copysign(math.pow(abs(base), power), base), typed["unit"] or ""
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be a number such as {example}, got {str(value)[:40]!r}")


def _within_limits(number: float, what: str, typed: object) -> float:
    if not 0 <= number <= _LARGEST:
        raise ValueError(f"{what} must be from 0 to {_LARGEST:g}, got {typed}")
    return number


def miss_rate(value: object) -> float:
    """A probability.

    >>> miss_rate("2^-256") == 2**-256, miss_rate("1%")
    (True, 0.01)
    """
    number, unit = _quantity(value, "miss", "1e-9, 2^-128 or 0.1%")
    if unit not in ("", "%"):
        raise ValueError(f"miss must be a probability or a percentage, got {value!r}")
    number /= 100 if unit else 1
    if not RAREST_MISS <= number < 1:
        raise ValueError(f"miss must be at least 2^-256 and below 1, got {value}")
    return number


def amount(value: object, what: str, unit: str) -> float:
    """A cost or a deadline in `unit`. One unit of time is converted to another.

    >>> amount("2 ms", "deadline", "µs"), amount("5e6 cycles", "deadline", "cycles")
    (2000.0, 5000000.0)
    """
    number, typed = _quantity(value, what, _AMOUNTS)
    if typed in _SECONDS and unit in _SECONDS:
        number = float(f"{number * _SECONDS[typed] / _SECONDS[unit]:.15g}")
    elif typed not in ("", unit):
        known = "ns, us, ms or s" if unit in _SECONDS else unit
        raise ValueError(f"{what} is in {typed!r}, but the plan's unit is {unit!r}; use {known}")
    return _within_limits(number, what, value)


def size(value: object, what: str) -> int:
    """A number of bytes.

    >>> [size(typed, "memory") for typed in ("64 KiB", "64K", "64kB", 4096, "0x2000", "8,192")]
    [65536, 65536, 64000, 4096, 8192, 8192]
    """
    with suppress(ValueError):
        return parse_whole(str(value))
    number, unit = _quantity(value, what, "65536 or 64KiB")
    if unit:
        number *= _BYTES[choose(unit, _BYTES, f"unit of {what}")]
    return round(_within_limits(number, what, value))


def megahertz(value: object) -> float:
    """A clock rate.

    >>> megahertz("168"), megahertz("32.768 kHz"), megahertz("1GHz")
    (168.0, 0.032768, 1000.0)
    """
    number, unit = _quantity(value, "clock", "168 or 168MHz")
    number = number * _HERTZ[choose(unit or "MHz", _HERTZ, "unit of the clock")] / 1e6
    if not 1e-3 <= number <= 1e4:
        raise ValueError(f"clock is in MHz, from 0.001 to 10,000; got {value}")
    return number


def costs(given: Mapping[str, object], unit: str | None) -> tuple[str, dict[str, float]]:
    """A unit, and the user's cost for each operation in it. By default it is the first one typed.

    >>> costs({"keccak": "2us", "ntt": "900 ns"}, None), costs({"NTT": 8000}, None)
    (('us', {'keccak': 2.0, 'ntt': 0.9}), ('cycles', {'ntt': 8000.0}))
    """
    units = (_quantity(value, f"the cost of {name}", _AMOUNTS)[1] for name, value in given.items())
    unit, checked = unit or next(filter(None, units), "cycles"), {}
    for typed, value in given.items():
        name = choose(typed, COSTS, "operation")
        if name in checked:
            raise ValueError(f"the cost of {name} is given twice")
        checked[name] = amount(value, f"the cost of {name}", unit)
    return unit, checked
