"""What the timed tables share: one measurement of many cells, and its findings."""

from collections.abc import Mapping
from dataclasses import dataclass

from dilithium_lab.experiments.claims.findings import Finding, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.results.statistics import Rounds, saving
from dilithium_lab.timing.contest import measure
from dilithium_lab.timing.tasks import Kernel, Operation

ROUND3 = ("Dilithium2", "Dilithium3", "Dilithium5")
BACKENDS = {"C": "ref", "AVX2": "avx2", "AVX-512": "avx512"}  # by the paper's column

Cells = Mapping[tuple[str, str], Operation | Kernel | str]
"""By scheme and quantity: what to time, or the back end that it would need."""


@dataclass(frozen=True)
class Times:
    """Microseconds for each cell that could run."""

    lab: Lab
    cells: Cells
    rounds: Mapping[tuple[str, str], Rounds]

    @classmethod
    def of(cls, lab: Lab, cells: Cells, operations: int, batch: int) -> "Times":
        tasks = {task: task for task in cells.values() if not isinstance(task, str)}
        show = lab.scale == "paper"
        timings = measure(tasks, operations, batch=batch, seed=lab.seed, progress=show)
        rounds = {
            cell: Rounds(timings.rounds(task), timings.samples(task))
            for cell, task in cells.items()
            if not isinstance(task, str)
        }
        return cls(lab, cells, rounds)

    @property
    def samples(self) -> int:
        """Of each cell."""
        return next(iter(self.rounds.values())).samples

    def value(self, scheme: str, quantity: str) -> float | None:
        time = self.rounds.get((scheme, quantity))
        return None if time is None else time.value

    def finding(self, scheme: str, quantity: str, reason: str, computed: str = "") -> Finding:
        task = self.cells[scheme, quantity]
        backend = task if isinstance(task, str) else str(task.backend)
        time, missing = self.rounds.get((scheme, quantity)), self.lab.lacking(backend)
        return timed(
            scheme,
            quantity,
            measured=time,
            backend=backend,
            reason=reason,
            computed=computed,
            missing=missing,
        )

    def saving(self, scheme: str, new: str, old: str) -> dict[str, float]:
        """The per cent of `old` that `new` saves, with 95% limits, as columns."""
        if (scheme, new) not in self.rounds or (scheme, old) not in self.rounds:
            return {}
        return saving(self.rounds[scheme, new], self.rounds[scheme, old], decimals=15)
