"""The costs behind a plan's times: the user's own, measured on this machine, or emulated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab.core.choices.strategies import CHOICES
from dilithium_lab.microcontroller import cycles, measuring
from dilithium_lab.theory import LoopModel
from dilithium_lab.timing.singly import attempts_of, measure_singly
from dilithium_lab.timing.tasks import Operation

ORDERS = CHOICES["order"]
MEASURED_UNIT = "µs"

_ATTEMPTS_TIMED = {"full": 8000, "low": 1000, "minimal": 300}  # by the strategy's memory
_FEWEST_SIGNATURES = 20


@dataclass(frozen=True)
class Costs:
    """The cost of each operation, under each order of the checks."""

    by_order: Mapping[str, Mapping[str, float]]
    unit: str
    source: str  # in words
    backend: str | None = None
    target: str | None = None  # the core, if they are emulated
    noise: float = 1e-9  # the relative difference between the orders that means nothing


def _median(values: ArrayLike, weights: ArrayLike) -> float:
    order = np.argsort(values)
    cumulative = np.cumsum(np.asarray(weights)[order])
    return float(np.asarray(values)[order][np.searchsorted(cumulative, cumulative[-1] / 2)])


def fit(attempts: ArrayLike, times: ArrayLike) -> dict[str, float]:
    """The line time = signature + attempt * attempts, with neither cost below zero.

    It is made of medians throughout, so that interrupted signatures hardly move it.

    >>> fit([1, 1, 1, 2, 5], [13, 13, 900, 23, 53])
    {'signature': 3.0, 'attempt': 10.0}
    """
    attempts, times = np.asarray(attempts, float), np.asarray(times, float)
    lengths, counts = np.unique(attempts, return_counts=True)
    medians = np.array([np.median(times[attempts == length]) for length in lengths])
    if len(lengths) > 1:
        first, second = np.triu_indices(len(lengths), 1)
        gaps = lengths[second] - lengths[first]
        weights = gaps * np.sqrt(counts[first] * counts[second])
        slope = _median((medians[second] - medians[first]) / gaps, weights)
        fixed = _median(medians - slope * lengths, counts)
        if slope > 0 and fixed >= 0:
            return {"signature": fixed, "attempt": slope}
    return {"signature": 0.0, "attempt": _median(medians / lengths, counts)}


def _fit_by_rank(model: LoopModel, times: ArrayLike) -> dict[str, float]:
    """For a pool, whose attempts cannot be counted afterwards: the slower took more.

    The slowest tenth is left out, since it holds the interrupted ones.
    """
    ordered = np.sort(times)
    ranks = (np.arange(len(ordered) * 9 // 10) + 0.5) / len(ordered)
    lengths = np.arange(1, model.quantile(0.9) + 1)
    return fit(lengths[np.searchsorted(model.cdf(lengths), ranks)], ordered[: len(ranks)])


def measured(model: LoopModel, backend: str | None, scenario: int) -> Costs:
    """Times single signatures under both orders, inside the C core."""
    tasks = {
        order: Operation(
            "sign", model.scheme, model.strategy.replace(order=order), backend, scenario=scenario
        )
        for order in ORDERS
    }
    signatures = math.ceil(_ATTEMPTS_TIMED[model.strategy.memory] / model.mean_attempts)
    timings = measure_singly(tasks, max(signatures, _FEWEST_SIGNATURES))
    by_order = {
        order: _fit_by_rank(model, timings.latencies(order))
        if task.pool
        else fit(attempts_of(task, timings, order), timings.latencies(order))
        for order, task in tasks.items()
    }
    ratio = timings.ratio("z", "r0")
    used = tasks["z"].configuration().backend
    source = f"a line fitted to {timings.samples('z')} signatures timed here on {used}"
    return Costs(
        by_order, MEASURED_UNIT, source, used, noise=max(ratio.high / ratio.value - 1, 0.02)
    )


def emulated(
    model: LoopModel, target: str, clock: float | None, scenario: int, **settings: Any
) -> Costs:
    """Modelled cycles on that core, or µs at a `clock` in MHz. See `footprint` for the settings."""
    by_order = {}
    for order in ORDERS:
        strategy = model.strategy.replace(order=order)
        case = measuring.checked_case(model.scheme, strategy, target, scenario=scenario, **settings)
        prices = measuring.cycle_prices(case)
        by_order[order] = {name: price / (clock or 1) for name, price in prices.items()}
    target = case.build.target
    source = f"modelled cycles of an emulated {target}, {case.build.kernels} kernels"
    source += f", at {clock:g} MHz" if clock else ""
    return Costs(by_order, MEASURED_UNIT if clock else "cycles", source, target=target, noise=0.005)


def core_note(target: str) -> str:
    """What an emulated time rests on."""
    rule = cycles.RULES[target]
    return f"Cycles are {rule}. Flash wait states and interrupts would add to them."
