"""`dl.plan`: the attempts, time and memory for a miss rate, or the miss rate for one of those."""

import bisect
import math
from collections.abc import Iterator, Mapping
from statistics import NormalDist
from typing import Any

import numpy as np

from dilithium_lab import theory
from dilithium_lab._checks import flag, whole_number
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets import beta
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.planning import inputs
from dilithium_lab.planning.costs import ORDERS, Costs, further_blocks, source
from dilithium_lab.planning.result import LEAKS, Answer, OrderCost, Plan
from dilithium_lab.theory import LoopModel
from dilithium_lab.theory.latency import Latency

_KEYS = {
    "fastest 1 in 100": 0.01,
    "median": 0.5,
    "slowest 1 in 100": 0.99,
    "slowest 1 in 10^6": 1 - 1e-6,
}
_MASK_NONCES, _MOST_ATTEMPTS = 2**16, 2**53


def _log_miss(model: LoopModel, attempts: float) -> float:
    return float(model._attempts.log_sf(np.array(attempts, float)))


def _answer(
    keys: str, model: LoopModel, latency: Latency | None, goal: str, value: float
) -> Answer:
    if goal == "attempts":
        attempts, log_miss = int(value), _log_miss(model, value)
    else:
        log_miss = latency.log_miss(value) if latency and goal == "deadline" else math.log(value)
        if log_miss < _log_miss(model, _MOST_ATTEMPTS):
            raise ValueError("that deadline allows more than 2^53 attempts; check its unit")
        attempts = model._attempts.budget(log_miss) if log_miss else 0
    time = mean_time = None
    if latency:
        time, mean_time = value if goal == "deadline" else latency.deadline(log_miss), latency.mean
    miss, log2_miss = value if goal == "miss" else math.exp(log_miss), log_miss / math.log(2)
    return Answer(keys, model.mean_attempts, miss, log2_miss, attempts, time, mean_time)


def _goal(model: LoopModel, unit: str, packed: bool, **given: object) -> tuple[str, float]:
    """Which of "miss", "attempts" and "deadline" is given, and its value."""
    named = [name for name, value in given.items() if value is not None]
    if len(named) != 1:
        got = " and ".join(named) or "none"
        raise ValueError(f"give exactly one of miss, deadline, memory and attempts; got {got}")
    name, value = named[0], given[named[0]]
    if name == "miss":
        return name, inputs.miss_rate(value)
    if name == "deadline":
        return name, inputs.amount(value, name, unit)
    if name == "attempts":
        return name, whole_number(value, name, 1, _MOST_ATTEMPTS)
    if no_pool := scenarios.why_no_pool(model.strategy):
        raise ValueError(no_pool)
    entry = theory.pool_bytes(model.scheme, packed=packed)
    return "attempts", whole_number(inputs.size(value, name) // entry, "entries", 0, _MOST_ATTEMPTS)


def _times(model: LoopModel, key: PrivateKey | None, costs: Costs, online: bool) -> dict[str, Any]:
    """The fields that a plan has only if it has costs."""
    orders = []
    for order in ORDERS:
        other = theory.loop(model.scheme, model.strategy.replace(order=order), key)
        mean_time = Latency(other, costs.of(other), online).mean
        orders.append(OrderCost(order, beta.kind_on(model.scheme, other.strategy.kind), mean_time))
    return {
        "time_source": costs.source,
        "backend": costs.backend,
        "costs": costs.of(model),
        "orders": orders,
        "best_order": _best_order(model, orders, costs),
        "message_time": costs.hashing,
        "longest_slice": costs.longest_slice,
        "slicing_time": costs.slicing,
    }


def _best_order(model: LoopModel, orders: list[OrderCost], costs: Costs) -> str:
    if model.strategy.nonce == "tail":  # with z first it leaks the key, whatever it saves
        return "r0"
    if costs.noise and model.strategy.product == "auto" and model.strategy.nonce == "fresh":
        return "either"  # this signer takes the cheaper order by itself, so both ran the same code
    best, other = sorted(orders, key=lambda cost: cost.mean_time)
    return best.order if other.mean_time > best.mean_time * (1 + costs.noise + 1e-9) else "either"


def _slower_keys(model: LoopModel, answer: Answer) -> str:
    """Which share of the keys miss more often than `answer` says, with its attempts."""
    normal = NormalDist()

    def misses_more(deviations: float) -> bool:
        other = model.for_key_quantile(normal.cdf(deviations))
        return _log_miss(other, answer.attempts) / math.log(2) > answer.log2_miss * (1 - 1e-12)

    grid = np.linspace(-4.75, 4.75, 191).tolist()  # as far as one key in 10^6
    first = bisect.bisect_left(grid, True, key=misses_more)
    if first == len(grid):
        return f"Fewer than one key in 10^6 needs more than {answer.attempts} attempts."
    share = normal.cdf(-grid[first])
    some = f"{share:.0%}" if share >= 0.02 else f"one in {float(f'{1 / share:.1g}'):,.0f}"
    return (
        f"Some keys need more: about {some} of them, those with the largest t0, need over "
        f"{answer.attempts} attempts for this miss rate."
    )


def _notes(model: LoopModel, answer: Answer, costs: Costs | None, scenario: int) -> Iterator[str]:
    if answer.attempts:
        yield _slower_keys(model, answer)
    if answer.attempts > (cap := _MASK_NONCES // model.scheme.l):
        yield f"The 16-bit mask counter stops the signer at {cap} attempts, short of this budget."
    if model.strategy.kind == "biased":
        yield LEAKS
    yield from caveats(model.scheme)
    if reason := scenarios.why_no_pool(model.strategy):
        yield f"{reason.capitalize()}."
    if costs and scenario == 3:
        yield "Times cover only the online part of signing from a pool that does not run out."
    yield from costs.notes if costs else ()


def plan(
    scheme: Scheme | str,
    miss: float | str | None = None,
    strategy: Strategy | str | None = None,
    *,
    deadline: float | str | None = None,
    memory: int | str | None = None,
    attempts: int | None = None,
    costs: Mapping[str, float | str] | str | None = "measured",
    unit: str | None = None,
    scenario: int = 2,
    packed: bool = False,
    key: PrivateKey | None = None,
    backend: str | None = None,
    target: str | None = None,
    clock: float | str | None = None,
    kernels: str | None = None,
    matrix: str = "stream",
    from_seed: bool = False,
    message_bytes: int | str = 0,
) -> Plan:
    """Budget one signature. Give one of `miss`, `deadline`, `memory` and `attempts`.

    `miss` goes down to 2^-256. `memory` is the bytes of an offline pool, `packed` or not.
    `costs` is "measured" (in µs, on `backend`), None for no times, or your own in `unit`
    (default: the first that is typed beside a cost, or cycles), for "signature", "attempt" and
    the operations that `dl.theory` counts.
    Times are those of `scenario` 1 (with the key's expansion, which among your own costs is part
    of "signature"), 2 (without; the default) or 3 (only what is left to do when signing from a
    pool). They include hashing a message of `message_bytes`.
    With a `key`, the plan is for that key and not for the mean acceptance rate.
    With a `target`, the costs are the modelled cycles of that emulated core, or µs if its `clock`
    is given in MHz. `target`, `kernels`, `matrix` and `from_seed` are as in `dl.footprint`.

    Amounts may be text: "2^-128" or "0.1%"; "200us" (ns, us, ms or s); "64 KiB" (kB is 1000).
    Nonce reuse and the streaming signers have no pool.

    >>> plan("ML-DSA-65", 1e-9, costs=None).attempts
    96
    >>> found = plan("ML-DSA-65", deadline=5e6, costs={"signature": 2e5, "attempt": 1e5})
    >>> found.attempts, f"{found.miss:.2g}"
    (48, '3.1e-05')
    """
    model = theory.loop(scheme, strategy, key)
    name, blocks = model.strategy_name, further_blocks(model, message_bytes)
    firmware = {"target": target, "kernels": kernels, "matrix": matrix, "from_seed": from_seed}
    packed = flag(packed, "packed")
    unit, price = source(costs, unit, backend, packed, clock, **firmware)
    if not price and (blocks or deadline is not None):
        raise ValueError("a deadline or a message's length needs costs: measured ones, or your own")
    given = {"miss": miss, "deadline": deadline, "memory": memory, "attempts": attempts}
    goal = _goal(model, unit, packed, **given)
    scenario = scenarios.checked(scenario, model.strategy)
    priced = price(model, scenario, blocks) if price else None
    if priced and priced.strategy != model.strategy:
        model = theory.loop(scheme, priced.strategy, key)

    online, no_pool = scenario == 3, scenarios.why_no_pool(model.strategy)
    models = {model.keys: model} | {keys: model.for_key_quantile(q) for keys, q in _KEYS.items()}
    curves = [
        (keys, each, Latency(each, priced.of(each), online) if priced else None)
        for keys, each in models.items()
    ]
    answer, *spread = (_answer(*curve, *goal) for curve in curves)
    return Plan(
        **vars(answer),
        scheme=model.scheme.name,
        strategy=name,
        kind=beta.kind_on(model.scheme, model.strategy.kind),
        pool_bytes=None if no_pool else theory.pool_bytes(scheme, answer.attempts, packed=packed),
        packed=packed,
        key_bytes=None if no_pool else theory.key_bytes(scheme, packed=packed),
        spread=spread,
        notes=list(_notes(model, answer, priced, scenario)),
        _curves=curves,
        unit=unit if priced else None,
        **(_times(model, key, priced, online) if priced else {}),
    )
