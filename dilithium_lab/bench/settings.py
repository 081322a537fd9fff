"""What a run of the benchmark covers, and the tables that it gives."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose
from dilithium_lab.bench import peers
from dilithium_lab.core.binding import backends as known_backends
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import as_strategy
from dilithium_lab.core.operations import schemes as known_schemes
from dilithium_lab.core.probes.stopwatch import kernel_names
from dilithium_lab.timing.contest import Timings, measure
from dilithium_lab.timing.tasks import Task

MOST_OPERATIONS = 10**6


@dataclass(frozen=True)
class Table:
    """Rows of names, numbers and Intervals, with None where nothing was measured."""

    name: str
    title: str
    rows: list[dict[str, Any]]


@dataclass(frozen=True)
class Settings:
    """Checked names. Where `schemes` or `strategies` is empty, each table has its own choice."""

    schemes: tuple[str, ...]
    strategies: tuple[str, ...]
    backends: tuple[str, ...]  # best first
    kernels: tuple[str, ...]
    operations: int
    processes: int
    seed: int
    baseline: str | None  # the path of its driver
    python_peers: dict[str, str]  # their versions
    disturbances: list[float] = field(default_factory=list)  # of each measurement so far

    @classmethod
    def of(
        cls,
        schemes: Iterable[str] = (),
        strategies: Iterable[str] = (),
        backends: Iterable[str] = (),
        kernels: Iterable[str] = (),
        operations: int = 4000,
        processes: int = 5,
        seed: int = 0,
    ) -> Settings:
        """Raises ValueError, before anything is timed, for a name or a combination that is bad."""
        scheme_names = _unique(known_schemes.scheme(name).name for name in schemes)
        strategy_names = _unique(as_strategy(name).name for name in strategies)
        for scheme in scheme_names or peers.SCHEMES:
            for strategy in strategy_names:
                resolve(strategy, known_schemes.scheme(scheme))
        wanted = [known_backends.choose_backend(name) for name in backends]
        return cls(
            scheme_names,
            strategy_names,
            tuple(name for name in known_backends.backends() if name in wanted or not wanted),
            _unique(choose(name, kernel_names(), "kernel") for name in kernels),
            whole_number(operations, "the number of operations", 1, MOST_OPERATIONS),
            whole_number(processes, "the number of processes", 1, 100),
            seed,
            peers.baseline_path(),
            peers.python_peers(),
        )

    def measure(
        self, tasks: Iterable[Task], share: float = 1.0, rounds: int | None = None
    ) -> Timings:
        """Times the tasks, which are their own labels, on that share of the usual operations."""
        if not (labelled := {task: task for task in tasks}):
            return Timings({})
        count = max(1, round(self.operations * share))
        timings = measure(labelled, count, processes=self.processes, rounds=rounds, seed=self.seed)
        self.disturbances.append(timings.disturbed)
        return timings


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
