"""A user's own function of the mask, as a decoy test.

Tallies must add up exactly in any order, and floats do not. So each difference is rounded to 4 bits
or more, and added as a whole number to those of about its size.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab.core.binding.arrays import Polys
from dilithium_lab.simulation.tallies import Tally
from dilithium_lab.simulation.user_code import UserCode
from dilithium_lab.theory.secrets import Floats

Statistic = Callable[[Polys], ArrayLike]
TABLE, SAMPLES = "statistic", "statistic_signatures"
MOST_ENTRIES = 4096
_LARGEST = 1e30
_UNITS = 2.0 ** np.arange(-108, 100, 8)  # a difference has 2^4 to 2^12 of its unit


def code_of(statistic: Statistic | None) -> UserCode | None:
    """The function as it is now, if there is one."""
    if statistic is not None and not callable(statistic):
        raise TypeError(f"statistic must be a function, not {type(statistic).__name__}")
    return None if statistic is None else UserCode("statistic", statistic).fix()


def _values(statistic: Statistic, y: Polys) -> Floats:
    values = np.asarray(statistic(y.copy()))
    if values.shape[:1] != y.shape[:1] or not 0 < values[0].size <= MOST_ENTRIES:
        raise ValueError(
            f"statistic gets the masks of many signatures, here of shape {y.shape}, and must give "
            f"a number or up to {MOST_ENTRIES:,} for each; it gave the shape {values.shape}"
        )
    if values.dtype.kind not in "biuf" or not np.abs(values.astype(float)).max() < _LARGEST:
        raise ValueError(f"statistic must give real numbers below {_LARGEST:g}, with no NaN")
    return values.reshape(len(y), -1).astype(float)


def tally_of(code: UserCode | None, masks: Polys) -> Tally:
    """For each entry and unit, the sums of f(y) - f(decoy) and of its square, over such pairs."""
    if code is None or not len(masks):
        return {}
    difference = _values(code.value, masks[:, 0]) - _values(code.value, masks[:, 1])
    size = np.searchsorted(_UNITS[1:] * 16, np.abs(difference))
    whole = np.rint(difference / _UNITS[size])
    shape = whole.shape[1], len(_UNITS)
    cells = (np.arange(shape[0]) * shape[1] + size).ravel()
    sums = [np.bincount(cells, whole.ravel() ** power, shape[0] * shape[1]) for power in (1, 2)]
    table = np.stack(sums, axis=-1).astype(np.int64).reshape(*shape, 2)
    return {TABLE: table, SAMPLES: np.array([np.count_nonzero(whole.any(axis=1))], np.int64)}


def sums(tally: Tally) -> Floats:
    """For each entry, the sum of the differences and that of their squares."""
    return np.asarray((tally[TABLE] * np.stack([_UNITS, _UNITS**2], axis=-1)).sum(axis=1))
