"""What the timed artifacts share: one interleaved measurement of many cells, and its findings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab import theory
from dilithium_lab.core.choices.strategies import FASTEST, Strategy
from dilithium_lab.experiments.claims.findings import Finding, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.load import Load
from dilithium_lab.results.statistics import Rounds, saving
from dilithium_lab.timing.contest import Timings, measure
from dilithium_lab.timing.singly import attempts_of
from dilithium_lab.timing.tasks import Kernel, Operation

Cells = Mapping[tuple[str, str], Operation | Kernel | str]
"""By scheme and quantity: what to time, or the back end that it would need."""


def operation(
    lab: Lab, name: str, scheme: str, strategy: Strategy | str, backend: str
) -> Operation | str:
    """A cell that times "keygen", "sign" or "verify"."""
    return Operation(name, scheme, strategy, backend) if lab.has(backend) else backend


def kernel(lab: Lab, name: str, scheme: str, backend: str, *more: Any) -> Kernel | str:
    """A cell that times a kernel."""
    return Kernel(name, scheme, backend, *more) if lab.has(backend) else backend


@dataclass(frozen=True)
class Times:
    """Microseconds for each cell that could run."""

    lab: Lab
    cells: Cells
    rounds: dict[tuple[str, str], Rounds]
    busy: str
    luck: dict[tuple[str, str], NDArray[np.float64]]
    """If they are `steady`: the attempts of the timed signatures, less the model's mean."""

    @classmethod
    def of(
        cls, lab: Lab, cells: Cells, operations: int, batch: int = 1, *, steady: bool = False
    ) -> "Times":
        """With `steady`, times of signing are corrected to the model's mean attempts, by their own
        slope. That is for cells that draw different masks, whose luck would not cancel."""
        tasks = {task: task for task in cells.values() if not isinstance(task, str)}
        load, show = Load(), lab.scale == "paper"
        timings = Timings({})
        if tasks:
            timings = measure(tasks, operations, batch=batch, seed=lab.seed, progress=show)
        times = cls(lab, cells, {}, load.complaint(timings.disturbed), {})
        for cell, task in cells.items():
            if isinstance(task, str):
                continue
            each = timings.latencies(task)
            if steady and isinstance(task, Operation):
                luck = _luck(lab, task, timings)
                each, times.luck[cell] = each - np.polyfit(luck, each, 1)[0] * luck, luck
            means = each.reshape(len(timings.rounds(task)), -1).mean(axis=1)
            times.rounds[cell] = Rounds(tuple(means.tolist()), len(each))
        return times

    @property
    def samples(self) -> int:
        """Of each cell."""
        return next((time.samples for time in self.rounds.values()), 0)

    def value(self, scheme: str, quantity: str) -> float | None:
        """The mean, if the cell could run."""
        time = self.rounds.get((scheme, quantity))
        return None if time is None else time.value

    def finding(self, scheme: str, quantity: str, reason: str, **more: Any) -> Finding:
        """Of one cell. `more` are further fields."""
        task = self.cells[scheme, quantity]
        backend = task if isinstance(task, str) else str(task.backend)
        more |= {"backend": backend, "missing": self.lab.lacking(backend), "busy": self.busy}
        time = self.rounds.get((scheme, quantity))
        return timed(scheme, quantity, measured=time, reason=reason, **more)

    def saving(self, scheme: str, new: str, old: str) -> dict[str, float]:
        """The per cent of `old` that `new` saves, with 95% limits, as columns."""
        if (scheme, new) not in self.rounds or (scheme, old) not in self.rounds:
            return {}
        return saving(self.rounds[scheme, new], self.rounds[scheme, old])


def _luck(lab: Lab, task: Operation, timings: Timings) -> NDArray[np.float64]:
    """By how much each timed signature's attempts exceeded the model's mean."""
    own = task.configuration().strategy
    quick = FASTEST.replace(mask=own.mask, nonce=own.nonce, order=own.order)  # the same attempts
    attempts = attempts_of(
        Operation("sign", task.scheme, quick, lab.backend), timings, task, seed=lab.seed
    )
    return np.asarray(attempts - theory.loop(task.scheme, quick).mean_attempts)
