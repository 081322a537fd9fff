"""`dl.plan`: the attempts, time and memory for a miss rate, or the miss rate for one of those."""

import bisect
import math
from collections.abc import Iterator, Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dilithium_lab import theory
from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets import beta
from dilithium_lab.microcontroller.measuring import checked_case
from dilithium_lab.planning import costs as plan_costs
from dilithium_lab.planning import inputs
from dilithium_lab.planning.costs import ORDERS, Costs
from dilithium_lab.planning.result import Answer, OrderCost, Plan
from dilithium_lab.theory import LoopModel
from dilithium_lab.theory.hardness import caveats
from dilithium_lab.theory.latency import Latency

_KEYS = {
    "fastest 1 in 100": 0.01,
    "median": 0.5,
    "slowest 1 in 100": 0.99,
    "slowest 1 in 10^6": 1 - 1e-6,
}
_MASK_NONCES = 2**16


class _Goal(NamedTuple):
    """The one of "miss", "attempts" and "deadline" that is given."""

    name: str
    value: float


def _answer(keys: str, model: LoopModel, latency: Latency | None, goal: _Goal) -> Answer:
    time = None
    if goal.name == "deadline":
        assert latency is not None
        time, log_miss = goal.value, latency.log_miss(goal.value)
    elif goal.name == "attempts":
        log_miss = float(model._attempts.log_sf(np.array(goal.value)))
    else:
        log_miss = math.log(goal.value)
    if goal.name == "attempts":
        attempts = int(goal.value)
    else:
        attempts = model._attempts.budget(log_miss) if log_miss else 0
    if latency and time is None:
        time = latency.deadline(log_miss)
    miss = goal.value if goal.name == "miss" else math.exp(log_miss)
    mean_time = latency.mean if latency else None
    return Answer(
        keys, model.mean_attempts, miss, log_miss / math.log(2), attempts, time, mean_time
    )


def _goal(model: LoopModel, given: Mapping[str, object], unit: str, packed: bool) -> _Goal:
    named = [name for name, value in given.items() if value is not None]
    if len(named) != 1:
        got = " and ".join(named) or "none"
        raise ValueError(f"give exactly one of miss, deadline, memory and attempts; got {got}")
    name, value = named[0], given[named[0]]
    if name == "miss":
        return _Goal(name, inputs.miss_rate(value))
    if name == "deadline":
        return _Goal(name, inputs.amount(value, name, unit))
    if name == "attempts":
        return _Goal(name, whole_number(value, name, 1, 2**53))
    entry = theory.pool_bytes(model.scheme, packed=packed)
    return _Goal("attempts", inputs.size(value) // entry)


def _unit(costs: object, unit: str | None) -> str:
    if isinstance(costs, Mapping):
        if not isinstance(unit, str | None):
            raise TypeError(f"unit must be a name, not {type(unit).__name__}")
        return unit or inputs.unit_of(costs) or "cycles"
    if costs is not None:
        if not isinstance(costs, str):
            raise TypeError(f"costs must be a mapping or 'measured', not {type(costs).__name__}")
        choose(costs, ["measured"], "source of costs")
    if unit is not None:
        raise ValueError("unit is that of your own costs; measured times are in µs")
    return plan_costs.MEASURED_UNIT


def _orders(
    model: LoopModel, key: PrivateKey | None, costs: Costs, online: bool
) -> list[OrderCost]:
    models = {o: theory.loop(model.scheme, model.strategy.replace(order=o), key) for o in ORDERS}
    return [
        OrderCost(
            order,
            beta.kind_on(other.scheme, other.strategy.kind),
            Latency(other, costs.by_order[order], online).mean,
        )
        for order, other in models.items()
    ]


def _best_order(model: LoopModel, orders: list[OrderCost], costs: Costs) -> str:
    if model.strategy.nonce == "tail":  # with z first it leaks the key, whatever it saves
        return "r0"
    ran = costs.backend or costs.target
    if ran and model.strategy.product == "auto" and model.strategy.nonce == "fresh":
        return "either"  # this signer takes the cheaper order by itself, so both ran the same code
    best, other = sorted(orders, key=lambda cost: cost.mean_time)
    return best.order if other.mean_time > best.mean_time * (1 + costs.noise) else "either"


def _slower_keys(model: LoopModel, answer: Answer) -> str:
    """Which share of the keys miss more often than `answer` says, with its attempts."""
    attempts, normal = np.array(float(answer.attempts)), NormalDist()

    def misses_more(deviations: float) -> bool:
        other = model.for_key_quantile(normal.cdf(deviations))
        return bool(other._attempts.log_sf(attempts) / math.log(2) > answer.log2_miss * (1 - 1e-12))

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
        yield "This strategy leaks the private key."
    yield from caveats(model.scheme)
    if reason := scenarios.why_no_pool(model.strategy):
        yield f"{reason.capitalize()}."
    if costs is None:
        return
    if online := scenario == 3:
        yield "Times cover only the online part of signing from a pool that does not run out."
    if costs.target:
        yield plan_costs.core_note(costs.target)
        if scenario == 2 and model.strategy.memory == "full":
            yield "Times leave out key expansion."
    elif costs.backend:
        expansion = "" if scenario == 1 else "key expansion, "
        yield f"Times leave out {expansion}cold caches, interrupts and the call from Python."
    elif free := Latency.unpriced(model, costs.by_order["z"], online):
        yield f"Counted as free, since they have no cost: {', '.join(free)}."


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
    scenario: int | None = None,
    packed: bool = False,
    online: bool = False,
    key: PrivateKey | None = None,
    backend: str | None = None,
    target: str | None = None,
    clock: float | str | None = None,
    kernels: str | None = None,
    matrix: str = "stream",
) -> Plan:
    """Budget one signature. Give one of `miss`, `deadline`, `memory` and `attempts`.

    `miss` goes down to 2^-256. `memory` is the bytes of an offline pool, `packed` or not.
    `costs` is "measured" (in µs, on `backend`), None for no times, or your own in `unit`
    (default: the first that is typed beside a cost, or cycles), for "signature", "attempt" and
    the operations that `dl.theory` counts.
    Times are those of `scenario` 1 (with the key's expansion, which among your own costs is part
    of "signature"), 2 (without; the default) or 3 (only what is left to do when signing from a
    pool). `online=True` is the older spelling of 3. With a `key`, the plan is for that key and
    not for the mean acceptance rate.
    With a `target`, the costs are the modelled cycles of that emulated core, or µs if its `clock`
    is given in MHz. `target`, `kernels` and `matrix` are as in `dl.footprint`.

    Amounts may be text: "2^-128" or "0.1%"; "200us" (ns, us, ms or s); "64 KiB" (kB is 1000).
    Nonce reuse and the streaming signers have no pool.

    >>> plan("ML-DSA-65", 1e-9, costs=None).attempts
    96
    >>> found = plan("ML-DSA-65", deadline=5e6, costs={"signature": 2e5, "attempt": 1e5})
    >>> found.attempts, f"{found.miss:.2g}"
    (48, '3.1e-05')
    """
    model = theory.loop(scheme, strategy, key)
    name, unit = model.strategy_name, _unit(costs, unit)
    megahertz = None if clock is None else inputs.megahertz(clock)
    if target is not None:
        if costs is None or isinstance(costs, Mapping) or backend is not None or packed:
            raise ValueError(
                "a target gives the costs itself, for an unpacked key and pool: "
                "leave out your own costs, the back end, packed and no-time"
            )
        running = checked_case(scheme, model.strategy, target, kernels=kernels).strategy
        model = theory.loop(scheme, running, key)
        unit = unit if megahertz else "cycles"
    elif (clock, kernels, matrix) != (None, None, "stream"):
        raise ValueError("clock, kernels and matrix describe a target, such as cortex-m4; give one")
    order = str(model.strategy.order)
    given = {"miss": miss, "deadline": deadline, "memory": memory, "attempts": attempts}
    goal = _goal(model, given, unit, packed)
    if online and scenario not in (None, 3):
        raise ValueError(f"online is the older spelling of scenario 3, not of {scenario}")
    scenario = scenarios.checked(
        3 if online else 2 if scenario is None else scenario, model.strategy
    )
    online, no_pool = scenario == 3, scenarios.why_no_pool(model.strategy)
    if no_pool and memory is not None:
        raise ValueError(no_pool)
    if backend is not None:
        choose_backend(backend)

    priced = None
    if target is not None:
        streams = model.strategy.memory != "full"  # and so has no key to expand
        priced = plan_costs.emulated(
            model, target, megahertz, 1 if streams else scenario, kernels=kernels, matrix=matrix
        )
    elif isinstance(costs, Mapping):
        own = inputs.costs(costs.items(), unit)
        priced = Costs(dict.fromkeys(ORDERS, own), unit, "your costs")
    elif costs is not None:
        priced = plan_costs.measured(model, backend, scenario)
    elif goal.name == "deadline":
        raise ValueError("a deadline needs costs: measured ones, or your own")

    models = {model.keys: model} | {keys: model.for_key_quantile(q) for keys, q in _KEYS.items()}
    curves = [
        (keys, each, Latency(each, priced.by_order[order], online) if priced else None)
        for keys, each in models.items()
    ]
    answer, *spread = (_answer(*curve, goal) for curve in curves)
    orders = _orders(model, key, priced, online) if priced else []
    return Plan(
        **vars(answer),
        scheme=model.scheme.name,
        strategy=name,
        kind=beta.kind_on(model.scheme, model.strategy.kind),
        unit=priced.unit if priced else None,
        time_source=priced.source if priced else None,
        backend=priced.backend if priced else None,
        costs=dict(priced.by_order[order]) if priced else None,
        pool_bytes=None if no_pool else theory.pool_bytes(scheme, answer.attempts, packed=packed),
        packed=bool(packed),
        key_bytes=None if no_pool else theory.key_bytes(scheme, packed=packed),
        spread=spread,
        orders=orders,
        best_order=_best_order(model, orders, priced) if priced else None,
        notes=list(_notes(model, answer, priced, scenario)),
        _curves=curves,
    )
