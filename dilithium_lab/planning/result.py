"""What `dl.plan` returns."""

import dataclasses
import math
import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dilithium_lab.results import style
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.theory import LoopModel
from dilithium_lab.theory.latency import Latency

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
class Plan(Answer, Result):
    """A budget of attempts, time and memory, and the rate at which it is missed.

    Times are estimates in `unit`, and None if there were no costs.

    `spread` repeats the plan for fast and slow keys. `best_order` is the order of checks with
    the lower mean time, or "either" if they tie within the noise. Tail reuse always gets "r0",
    since with z first it leaks the key.
    """

    scheme: str
    strategy: str
    kind: str
    unit: str | None
    time_source: str | None
    backend: str | None
    costs: dict[str, float] | None
    pool_bytes: int | None
    packed: bool
    key_bytes: int | None
    spread: list[Answer]
    orders: list[OrderCost]
    best_order: str | None
    notes: list[str]
    _curves: list[tuple[str, LoopModel, Latency | None]] = field(compare=False)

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

    def _headlines(self) -> dict[str, str]:
        lines = {"miss rate": _rate(self), "attempts": f"{self.attempts}"}
        lines["attempts"] += f" (mean {self.mean_attempts:.3f})"
        if self.time is not None:
            lines["time, estimated"] = (
                f"{_amount(self.time)} {self.unit} (mean {_amount(self.mean_time)}), "
                f"from {self.time_source}"
            )
            means = ", ".join(f"{o.order} first {_amount(o.mean_time)}" for o in self.orders)
            lines["best check order"] = f"{self.best_order} (mean {self.unit}: {means})"
        if self.pool_bytes is not None:
            form = "packed" if self.packed else "unpacked"
            lines["offline pool"] = (
                f"{self.pool_bytes:,} bytes {form}, beside {self.key_bytes:,} of expanded key"
            )
        return lines

    def to_frame(self) -> DataFrame:
        """A row for the plan itself, and one for each kind of key in its spread."""
        names = [field.name for field in dataclasses.fields(Answer)]
        return frame([{n: getattr(row, n) for n in names} for row in (self, *self.spread)], "keys")

    def _caption(self) -> str:
        return f"{self.scheme}, {self.strategy} ({self.kind}): modelled, {self.keys}"

    def _summary(self) -> DataFrame:
        return frame(
            {"keys": row.keys, "mean attempts": f"{row.mean_attempts:.3f}"}
            | {"miss rate": _rate(row), "attempts": row.attempts}
            | ({} if self.time is None else {f"time, {self.unit}": _amount(row.time)})
            for row in (self, *self.spread)
        )

    def _remarks(self) -> list[str]:
        return [*(f"{name}: {text}" for name, text in self._headlines().items()), *self.notes]

    def __repr__(self) -> str:
        lines = [
            self._caption(),
            *(f"{name:<18}{text}" for name, text in self._headlines().items()),
        ]
        table = self._summary()[1:].astype(str)
        rows = [list(table.columns), *table.to_numpy().tolist()]
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)][1:]
        lines += ["", *(f"{k:<20}" + "".join(map(str.rjust, row, widths)) for k, *row in rows), ""]
        return "\n".join(lines + [textwrap.fill(note, 100) for note in self.notes]).rstrip()


def _rate(answer: Answer) -> str:
    power = f"2^{answer.log2_miss:.1f}"
    if answer.miss > 1e-3:
        return f"{answer.miss:.3g}"
    return f"{answer.miss:.3g} = {power}" if answer.miss > 1e-300 else power


def _amount(value: float | None) -> str:
    """Four digits, which is more than an estimate has."""
    if not value:
        return "0"
    decimals = 3 - math.floor(math.log10(value))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def _finish(ax: Axes, at: float, plan: Plan, lowest: float) -> None:
    """The axis holds logarithms, since a miss rate may be too small for a float."""
    level = plan.log2_miss * math.log10(2)
    ax.plot(at, level, "o", color=style.BLACK, markerfacecolor="none", label="this plan", zorder=4)
    ax.axhline(level, color=style.GREY, linewidth=0.6)
    ax.set(ylim=(lowest, -0.02 * lowest), xlim=(0, None))
    ax.locator_params("y", integer=True)
    ax.yaxis.set_major_formatter(lambda power, _: f"$10^{{{round(power)}}}$")
