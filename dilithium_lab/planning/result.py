"""What `dl.plan` returns."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import Table
from dilithium_lab.theory import LoopModel
from dilithium_lab.theory.latency import Latency

LEAKS = "This strategy leaks the private key."
_POINTS = 400


@dataclass(frozen=True)
class Answer:
    """The plan for one kind of key. `miss` is 0.0 if it is too small for a float."""

    keys: str
    mean_attempts: float
    miss: float
    log2_miss: float
    attempts: int
    time: float | None
    mean_time: float | None


@dataclass(frozen=True)
class OrderCost:
    """The mean time with one of the checks first."""

    order: str
    kind: str
    mean_time: float


@dataclass(frozen=True, repr=False)
class Plan(Result, Answer):
    """A budget of attempts, time and memory, and the rate at which it is missed.

    Times are estimates in `unit`, and None if there were no costs. `message_time` is the part of
    each that hashes a long message. On a target, `longest_slice` bounds one call of the firmware's
    dl_lowmem_sign_slice, and signing in slices adds `slicing_time` to each attempt.

    `spread` repeats the plan for fast and slow keys. `best_order` is the order of checks with
    the lower mean time, or "either" if they tie within the noise. Tail reuse always gets "r0",
    since with z first it leaks the key.
    """

    scheme: str
    strategy: str
    kind: str
    pool_bytes: int | None
    packed: bool
    key_bytes: int | None
    spread: list[Answer]
    notes: list[str]
    _curves: list[tuple[str, LoopModel, Latency | None]] = field(compare=False)
    unit: str | None = None
    time_source: str | None = None
    backend: str | None = None
    costs: dict[str, float] | None = None
    orders: list[OrderCost] = field(default_factory=list)
    best_order: str | None = None
    message_time: float | None = None
    longest_slice: float | None = None
    slicing_time: float | None = None

    def _data(self) -> dict[str, Any]:
        result = dataclasses.asdict(dataclasses.replace(self, _curves=[]))
        del result["_curves"]
        return {"scheme": self.scheme, "strategy": self.strategy} | result

    def _draw(self, main: Axes | None) -> Figure:
        """The miss rate against attempts and against time, for fast and slow keys too."""
        fig, axes = style.figure(1, 1 if self.time is None else 2, sharey=True, main=main)
        lowest = min(1.15 * self.log2_miss * math.log10(2), -3)
        log_lowest = lowest * math.log(10)
        for index, (name, model, latency) in enumerate(self._curves):
            look = style.line(index)
            look.update(label=name, zorder=2 if index else 3)
            attempts = np.unique(
                np.linspace(0, model._attempts.budget(log_lowest), _POINTS).round()
            )
            axes[0].plot(attempts, model._attempts.log_sf(attempts) / math.log(10), **look)
            if latency:
                times = np.linspace(0, latency.deadline(log_lowest), _POINTS)
                axes[1].plot(
                    times, [latency.log_miss(time) / math.log(10) for time in times], **look
                )
        _finish(axes[0], self.attempts, self, lowest)
        style.label(axes[0], "attempts", "miss rate", "Attempts (model)")
        if self.time is not None:
            _finish(axes[1], self.time, self, lowest)
            style.label(axes[1], style.literal(f"deadline ({self.unit})"), title="Time (estimate)")
        return style.finish(fig, f"{self.scheme}, {self.strategy}", columns=3)

    def to_frame(self) -> DataFrame:
        """A row for the plan itself, and one for each kind of key in its spread."""
        names = [field.name for field in dataclasses.fields(Answer)]
        return frame([{n: getattr(row, n) for n in names} for row in (self, *self.spread)], "keys")

    def _caption(self) -> str:
        return f"{self.scheme}, {self.strategy} ({self.kind}): modelled, {self.keys}"

    def _row(self, answer: Answer) -> dict[str, Any]:
        """A rate may be too small for a float, so its logarithm stands beside it."""
        row = {"miss rate": answer.miss or None, "log2 miss rate": answer.log2_miss}
        row |= {"attempts": answer.attempts, "mean attempts": answer.mean_attempts}
        if self.unit:
            row |= {
                f"time ({self.unit})": answer.time,
                f"mean time ({self.unit})": answer.mean_time,
            }
        return row

    def _tables(self) -> dict[str, Table]:
        form = "packed" if self.packed else "unpacked"
        facts = self._row(self) | {
            f"of each, hashing the message ({self.unit})": self.message_time or None,
            f"longest slice ({self.unit})": self.longest_slice,
            f"slices add to each attempt ({self.unit})": self.slicing_time,
            "best order of the checks": self.best_order,
            **{f"mean time, {o.order} first ({self.unit})": o.mean_time for o in self.orders},
            f"offline pool (bytes, {form})": self.pool_bytes,
            "expanded key beside it (bytes)": self.key_bytes,
        }
        return {
            "plan": Table.of_facts({name: x for name, x in facts.items() if x is not None}),
            "keys": Table({"keys": row.keys} | self._row(row) for row in self.spread),
        }

    def _records(self) -> Table:
        return Table([{name: x for name, x in self._data().items() if not isinstance(x, list)}])

    def _remarks(self) -> list[str]:
        source = [f"Times are estimated from {self.time_source}."] if self.unit else []
        said = self._caveats()
        return source + [note for note in self.notes if note not in said]

    def _caveats(self) -> list[str]:
        return [LEAKS] * (LEAKS in self.notes) + caveats(self._curves[0][1].scheme)


def _finish(ax: Axes, at: float, plan: Plan, lowest: float) -> None:
    """The axis holds logarithms, since a miss rate may be too small for a float."""
    level = plan.log2_miss * math.log10(2)
    ax.plot(at, level, "o", color=style.BLACK, markerfacecolor="none", label="this plan", zorder=4)
    ax.axhline(level, color=style.GREY, linewidth=0.6)
    ax.set(ylim=(lowest, -0.02 * lowest), xlim=(0, None))
    ax.locator_params("y", integer=True)
    ax.yaxis.set_major_formatter(lambda power, _: f"$10^{{{round(power)}}}$")
