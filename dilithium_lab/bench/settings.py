"""What a run of the benchmark covers."""

from collections.abc import Iterable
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
Row = dict[str, Any]  # names, numbers and Estimates, with None where nothing was measured


class Settings:
    """Checked names. Where `schemes` or `strategies` is empty, each table has its own choice."""

    def __init__(
        self,
        schemes: Iterable[str] = (),
        strategies: Iterable[str] = (),
        backends: Iterable[str] = (),
        kernels: Iterable[str] = (),
        operations: int = 4000,
        processes: int = 5,
        seed: int = 0,
    ) -> None:
        self.schemes = _unique(known_schemes.scheme(name).name for name in schemes)
        self.strategies = _unique(as_strategy(name).name for name in strategies)
        for scheme in self.schemes or peers.SCHEMES:
            for strategy in self.strategies:
                resolve(strategy, known_schemes.scheme(scheme))
        wanted = [known_backends.choose_backend(name) for name in backends]
        self.backends = _unique(n for n in known_backends.backends() if n in wanted or not wanted)
        self.kernels = _unique(choose(name, kernel_names(), "kernel") for name in kernels)
        self.operations = whole_number(operations, "the number of operations", 1, MOST_OPERATIONS)
        self.processes = whole_number(processes, "the number of processes", 1, 100)
        self.seed, self.baseline = seed, peers.baseline_path()
        self.python_peers = peers.python_peers()
        self.disturbed = 0.0  # the most of any measurement so far

    def measure(
        self, tasks: Iterable[Task], share: float = 1.0, rounds: int | None = None
    ) -> Timings:
        """Times the tasks, which are their own labels, on that share of the usual operations."""
        labelled, count = {task: task for task in tasks}, max(1, round(self.operations * share))
        timings = measure(labelled, count, processes=self.processes, rounds=rounds, seed=self.seed)
        self.disturbed = max(self.disturbed, timings.disturbed)
        return timings

    def baseline_for(self, name: str, scheme: str) -> peers.Baseline | None:
        """What an operation is compared with. The baseline has no batches, and only ML-DSA."""
        if self.baseline is None or scheme not in peers.SCHEMES:
            return None
        return peers.Baseline(name.removesuffix("_many"), scheme, self.baseline)


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
