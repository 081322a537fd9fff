"""What an experiment is given: the run's settings, and the work that experiments share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

from dilithium_lab.core.binding.backends import backends
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.experiments.claims.findings import NotRun
from dilithium_lab.results.statistics import Mean
from dilithium_lab.simulation.counting import simulate
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.run import RunOptions

SCALES = ("quick", "paper")
ROUND3 = ("Dilithium2", "Dilithium3", "Dilithium5")  # the sets of the later papers
T = TypeVar("T")


@dataclass(frozen=True)
class Lab:
    """One run of `reproduce`."""

    seed: int = 1
    scale: str = "quick"
    backend: str = field(default_factory=lambda: backends()[0])
    progress: bool = False
    """Whether single simulations and timings show a bar."""
    store: Path | None = None
    """Where simulations keep their chunks, so that an interrupted run can continue."""
    _results: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def options(self) -> RunOptions:
        """For a function that signs in bulk."""
        return RunOptions(
            seed=self.seed, backend=self.backend, checkpoint=self.store, progress=self.progress
        )

    def size(self, *, quick: T, paper: T) -> T:
        """The sample size, or any other setting, for this run's scale."""
        return quick if self.scale == "quick" else paper

    def once(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(lab, *arguments)`, done only once in a run, for artifacts that share work."""
        key = (compute, arguments)
        if key not in self._results:
            self._results[key] = compute(self, *arguments)
        return cast(T, self._results[key])

    def simulate(
        self, scheme: str, signatures: int, strategy: Strategy | str = "fastest"
    ) -> Simulation:
        """`dl.simulate` with this run's seed and back end, done only once."""
        return self.once(_simulate, scheme, signatures, as_strategy(strategy))

    def lacking(self, backend: str) -> str:
        """The remedy for `Finding.missing`, unless this run may use `backend`: the CPU runs it,
        and no slower one was asked for."""
        if backend not in (available := backends()):
            needs = f"needs the {backend} back end, on x86-64 with {backend.upper()}"
            return f"not run on this CPU: {needs}"
        if available.index(backend) < available.index(self.backend):
            return f"needs the {backend} back end: run without --backend {self.backend}"
        return ""

    def require(self, backend: str) -> None:
        """Raises NotRun, with the remedy, unless `backend` can be used."""
        if remedy := self.lacking(backend):
            raise NotRun(remedy)


def _simulate(lab: Lab, scheme: str, signatures: int, strategy: Strategy) -> Simulation:
    return simulate(scheme, signatures=signatures, strategy=strategy, **lab.options)


def simulated_mean(
    run: Simulation, counter: str, per: str | tuple[str, ...] = "signatures"
) -> Mean:
    """A counter per signature, or per a sum of counters, with the spread between keys."""
    estimate = run.ratio(counter, per)
    return Mean(estimate.value, estimate.error, run.signatures, run.keys)
