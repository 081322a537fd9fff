"""What the timed artifacts share: one interleaved measurement of many cells, and its findings."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab import theory
from dilithium_lab.core.choices.strategies import FASTEST, Strategy
from dilithium_lab.experiments.claims.findings import Finding, Row, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.load import Load
from dilithium_lab.results.statistics import Measurement, Rounds, saving
from dilithium_lab.timing.contest import Timings, attempts_of, measure
from dilithium_lab.timing.tasks import Kernel, Operation

Cells = Mapping[tuple[str, str], Operation | Kernel | str]
"""By scheme and quantity: what to time, or the remedy if it cannot run."""

STEPS = "What each step saves of the cost before it"  # the caption of their table


def operation(
    lab: Lab, name: str, scheme: str, strategy: Strategy | str, backend: str
) -> Operation | str:
    """A cell that times "keygen", "sign" or "verify"."""
    return lab.lacking(backend) or Operation(name, scheme, strategy, backend)


class Times:
    """Microseconds for each cell that could run, as `rounds` of so many `samples` in all.

    With `steady`, times of signing are corrected to the model's mean attempts, by their own slope.
    That is for cells that draw different masks, whose luck would not cancel. `luck` then has the
    attempts of the timed signatures, less the model's mean.
    """

    def __init__(
        self, lab: Lab, cells: Cells, operations: int, batch: int = 1, *, steady: bool = False
    ) -> None:
        tasks = {cell: task for cell, task in cells.items() if not isinstance(task, str)}
        load, distinct = Load(), {task: task for task in tasks.values()}
        timings = measure(distinct, operations, batch=batch, seed=lab.seed, progress=lab.progress)
        self.cells, self.busy, self.samples = cells, load.complaint(timings.disturbed), 0
        self.rounds: dict[tuple[str, str], Rounds] = {}
        self.luck: dict[tuple[str, str], NDArray[np.float64]] = {}
        for cell, task in tasks.items():
            each = timings.latencies(task)
            if steady and isinstance(task, Operation):
                luck = self.luck[cell] = _luck(lab, task, timings)
                each = each - np.polyfit(luck, each, 1)[0] * luck
            means = each.reshape(len(timings.rounds(task)), -1).mean(axis=1)
            self.rounds[cell], self.samples = Rounds(tuple(means.tolist()), len(each)), len(each)

    def finding(self, scheme: str, quantity: str, reason: str, **more: Any) -> Finding:
        """Of one cell. `more` are further fields."""
        task, time = self.cells[scheme, quantity], self.rounds.get((scheme, quantity))
        more |= {"missing": task} if isinstance(task, str) else {"backend": task.backend}
        return timed(scheme, quantity, measured=time, reason=reason, busy=self.busy, **more)

    def against(self, scheme: str, new: str, old: str) -> Row:
        """The time of `new`, and the per cent of `old` that it saves, if both could run."""
        cost, baseline = self.rounds.get((scheme, new)), self.rounds.get((scheme, old))
        return {"time (µs)": cost.value, **saving(cost, baseline)} if cost and baseline else {}


def _luck(lab: Lab, task: Operation, timings: Timings) -> NDArray[np.float64]:
    """By how much each timed signature's attempts exceeded the model's mean."""
    own = task.configuration().strategy
    quick = FASTEST.replace(mask=own.mask, nonce=own.nonce, order=own.order)  # the same attempts
    attempts = attempts_of(
        Operation("sign", task.scheme, quick, lab.backend), timings, task, seed=lab.seed
    )
    return np.asarray(attempts - theory.loop(task.scheme, quick).mean_attempts)


def step_by_step(costs: Mapping[str, Measurement | None], **labels: Any) -> tuple[list[Row], str]:
    """The gain of a whole program, taken apart into steps that each change one thing.

    Each cost is named for what it adds to the one before. Returns a row for each but the first,
    and those rows as a sentence for `Finding.computed`.
    """
    steps = [
        {**labels, "step": step, **saving(after, before)}
        for (_, before), (step, after) in pairwise(costs.items())
        if before and after
    ]
    parts = ", ".join(f"{step['step']} {step['saved (%)']:.1f}%" for step in steps)
    return steps, parts and f"Each step saves this much of the cost before it: {parts}."
