"""The costs behind a plan's times: the user's own, measured on this machine, or emulated.

The timers and the emulator are slow to import, so only the functions that need them do.
"""

import functools
import math
import timeit
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab._names import choose
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import CHOICES, Strategy
from dilithium_lab.planning import inputs
from dilithium_lab.theory import LoopModel
from dilithium_lab.theory.latency import Latency

ORDERS = CHOICES["order"]
_MEASURED_UNIT = "µs"
_ATTEMPTS_TIMED = {"full": 8000, "low": 1000, "minimal": 300}  # by the strategy's memory
_FEWEST_SIGNATURES = 20
_BLOCK_BYTES, _BLOCKS_TIMED = 136, 500  # of SHAKE256
_NO_TARGET = {"target": None, "kernels": None, "matrix": "stream", "from_seed": False}


@dataclass
class Costs:
    """The cost of each operation, under each order of the checks."""

    by_order: Mapping[str, Mapping[str, float]]
    source: str  # in words
    notes: list[str]
    strategy: Strategy  # as it runs
    hashing: float  # of the message's blocks after the first
    backend: str | None = None
    noise: float = 0  # the relative difference between timed orders that means nothing
    longest_slice: float | None = None
    slicing: float | None = None  # what a slice adds to its attempt

    def of(self, model: LoopModel) -> dict[str, float]:
        """The costs under the model's order. Those of "signature" include the hashing."""
        costs = dict(self.by_order[str(model.strategy.order)])
        if self.hashing:
            costs["signature"] = costs.get("signature", 0) + self.hashing
        return costs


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


def _measured(
    backend: str | None, packed: bool, model: LoopModel, scenario: int, blocks: int
) -> Costs:
    """Times single signatures under both orders, inside the C core."""
    from dilithium_lab.timing.contest import attempts_of, measure_singly
    from dilithium_lab.timing.tasks import Operation

    packed = packed and scenario > 1 and model.strategy.memory == "full"  # or nothing is kept
    sign = functools.partial(Operation, "sign", model.scheme, scenario=scenario, packed=packed)
    tasks = {order: sign(model.strategy.replace(order=order), backend) for order in ORDERS}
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
    noise = max(ratio.high / ratio.value - 1, 0.02)
    expansion = "" if scenario == 1 else "key expansion, "
    notes = [f"Times leave out {expansion}cold caches, interrupts and the call from Python."]
    hashing = blocks and blocks * _measured_block(model, backend)
    return Costs(by_order, source, notes, model.strategy, hashing, used, noise)


def _measured_block(model: LoopModel, backend: str | None) -> float:
    """µs to hash a block. Signing times vary with the message, so it is taken from verification."""
    key = model.scheme.keygen(backend=backend)
    verify = functools.partial(key.public_key().verify, strategy=model.strategy)
    signer, times = key.signer(model.strategy, experimental=True), []
    for message in (b"", bytes(_BLOCK_BYTES * _BLOCKS_TIMED)):
        call = functools.partial(verify, signer.sign(message), message)
        times.append(min(timeit.repeat(call, number=1, repeat=30)))
    return max(times[1] - times[0], 0) * 1e6 / _BLOCKS_TIMED


def _own(costs: Mapping[str, float], model: LoopModel, scenario: int, blocks: int) -> Costs:
    if blocks and "keccak" not in costs:
        raise ValueError("the time to hash the message needs a cost for keccak")
    free = Latency.unpriced(model, costs, scenario == 3)
    notes = [f"Counted as free, since they have no cost: {', '.join(free)}."] if free else []
    hashing = blocks * costs.get("keccak", 0)
    return Costs(dict.fromkeys(ORDERS, costs), "your costs", notes, model.strategy, hashing)


def _emulated(
    firmware: dict[str, Any], megahertz: float | None, model: LoopModel, scenario: int, blocks: int
) -> Costs:
    """Modelled cycles on a target, or µs if it has a clock."""
    from dilithium_lab.microcontroller import harness, measuring, weighting
    from dilithium_lab.microcontroller.job import Job

    clock, by_order = megahertz or 1, {}
    scenario = scenario if model.strategy.memory == "full" else 1
    for order in sorted(ORDERS, key=lambda order: order == model.strategy.order):  # its own last
        job = Job(model.scheme, model.strategy.replace(order=order), scenario=scenario, **firmware)
        if not (run := harness.emulate(job)).has_cycles:
            raise FileNotFoundError(f"cycles are {run.cycle_model}")
        prices = weighting.cycle_prices(run, job)
        by_order[order] = {name: price / clock for name, price in prices.items()}
    source = f"modelled cycles of an emulated {job.build.target}, {job.build.kernels} kernels"
    source += ", from the seed" if job.from_seed else ""
    source += f", at {megahertz:g} MHz" if megahertz else ""
    notes = [f"Cycles are {run.cycle_model}. Flash wait states and interrupts would add to them."]
    notes += ["Times leave out key expansion."] if scenario == 2 else []
    block = harness.block_cost(run, "cycles")
    costs = Costs(by_order, source, notes, job.strategy, blocks * block / clock, noise=0.005)
    if (longest := measuring.longest_slice(run, job)) and longest.cycles:
        first = run.first("slice")  # it has no progress to check, which takes two blocks
        attempt = prices["attempt"] + sum(x * first.get(name, 0) for name, x in prices.items())
        costs.longest_slice = longest.cycles / clock
        costs.slicing = (first["cycles"] - attempt + 2 * block) / clock
    return costs


def further_blocks(model: LoopModel, message_bytes: int | str) -> int:
    """The permutations that hashing a message takes, beyond the one of a short message."""
    before = model.scheme.tr_bytes + len(Configuration(model.scheme).empty_prefix)
    return (before + inputs.size(message_bytes, "message_bytes")) // _BLOCK_BYTES


def source(
    costs: object, unit: object, backend: str | None, packed: bool, clock: object, **firmware: Any
) -> tuple[str, Callable[[LoopModel, int, int], Costs] | None]:
    """From those arguments of `dl.plan`: the unit of time, and any function that gives the costs
    for a model, a scenario and `further_blocks`."""
    if not isinstance(costs, Mapping | str | None):
        raise TypeError(f"costs must be a mapping or 'measured', not {type(costs).__name__}")
    if not isinstance(unit, str | None):
        raise TypeError(f"unit must be a name, not {type(unit).__name__}")
    on_target = firmware["target"] is not None
    if not on_target and (clock is not None or firmware != _NO_TARGET):
        raise ValueError(
            "clock, kernels, matrix and from-seed describe a target, such as cortex-m4"
        )
    if on_target and (backend is not None or not isinstance(costs, str)):
        raise ValueError("a target gives the costs itself: give no costs, back end or no-time")
    if on_target and packed:
        raise ValueError("a target gives the costs itself, for an unpacked key and pool")
    choose_backend(backend)
    if isinstance(costs, Mapping):
        unit, checked = inputs.costs(costs, unit)
        return unit, functools.partial(_own, checked)
    if unit is not None:
        raise ValueError("unit is that of your own costs; measured times are in µs")
    if costs is None:
        return _MEASURED_UNIT, None
    choose(costs, ["measured"], "source of costs")
    if not on_target:
        return _MEASURED_UNIT, functools.partial(_measured, backend, packed)
    rate = None if clock is None else inputs.megahertz(clock)
    return _MEASURED_UNIT if rate else "cycles", functools.partial(_emulated, firmware, rate)
