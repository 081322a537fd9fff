"""What an attempt costs in `dl.attempts` and in a variant, beside `dl.simulate`."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from dilithium_lab.bench.peers import SCHEMES
from dilithium_lab.bench.settings import Settings, Table
from dilithium_lab.core.choices.variant import Variant
from dilithium_lab.core.loop.batch import Array, Batch
from dilithium_lab.core.probes.stopwatch import Times
from dilithium_lab.simulation.bulk import attempts
from dilithium_lab.simulation.counting import simulate
from dilithium_lab.timing import tasks
from dilithium_lab.timing.inputs import split

_CALLS = 3  # of each way, in each process
_WAYS = ("simulate", "attempts with y, c and z", "a variant with its own accept")


def _loose(a: Batch) -> Array:
    """Reads every norm, and accepts about half, each of which is then verified."""
    s = a.scheme
    within = (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2)
    return within & (a["norm_ct0"] < s.gamma2) & (a["hint_weight"] <= s.omega)


@dataclass(frozen=True)
class PerAttempt:
    """One whole call on one thread, divided by its attempts."""

    way: str
    scheme: str
    backend: str
    batch: int
    threads = 1

    def _attempts(self, signatures: int, seed: int) -> float:
        how: dict[str, Any] = {"seed": seed, "backend": self.backend}
        if self.way == _WAYS[1]:
            return sum(map(len, attempts(self.scheme, signatures, fields=("y", "c", "z"), **how)))
        rule = Variant("loose r0", accept=_loose) if self.way == _WAYS[2] else None
        run = simulate(self.scheme, signatures, rule, workers=1, progress=False, **how)
        return run.mean_attempts * signatures

    def start(self, seed: int) -> tasks.Batch:
        def run(joined: bytes) -> Times:
            count, start = len(split(joined)), time.perf_counter_ns()
            made = self._attempts(count, seed)
            return np.full(count, (time.perf_counter_ns() - start) / made)

        return run


def table(settings: Settings) -> Table:
    """On the best of the chosen back ends."""
    backend, size, rows = settings.backends[0], settings.operations, []
    for scheme in settings.schemes or SCHEMES:
        ways = [PerAttempt(way, scheme, backend, size) for way in _WAYS]
        timings = settings.measure(ways, share=_CALLS, rounds=_CALLS)
        for task in ways:
            row: dict[str, Any] = {"scheme": scheme, "way": task.way, "backend": backend}
            rows.append(row | {"mean_us": timings.mean(task), "cost": timings.ratio(task, ways[0])})
    return Table("attempts", "One attempt, on one thread; × the cost in simulate", rows)
