"""What `dl.plan` returns."""

from __future__ import annotations

import dataclasses
import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dilithium_lab.theory import LoopModel
    from dilithium_lab.theory.latency import Latency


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
class Plan(Answer):
    """A budget of attempts, time and memory, and the rate at which it is missed.

    Times are estimates in `unit`, and None if there were no costs.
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

    def to_dict(self) -> dict[str, Any]:
        """What `dilithium-lab plan --format json` prints."""
        result = dataclasses.asdict(dataclasses.replace(self, _curves=[]))
        del result["_curves"]
        return {"scheme": self.scheme, "strategy": self.strategy} | result

    def plot(self) -> Figure:
        """The miss rate against attempts and against time, for fast and slow keys too."""
        from dilithium_lab.planning.figure import draw_plan

        return draw_plan(self)

    def _summary(self) -> dict[str, str]:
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

    def _spread_table(self) -> list[str]:
        columns: dict[str, Callable[[Answer], str]] = {
            "mean attempts": lambda row: f"{row.mean_attempts:.3f}",
            "miss rate": _rate,
            "attempts": lambda row: str(row.attempts),
        }
        if self.time is not None:
            columns[f"time, {self.unit}"] = lambda row: _amount(row.time)
        lines = [f"{name:<20}" for name in ["keys", *(row.keys for row in self.spread)]]
        for heading, show in columns.items():
            cells = [heading, *map(show, self.spread)]
            width = max(map(len, cells)) + 2
            lines = [line + cell.rjust(width) for line, cell in zip(lines, cells, strict=True)]
        return lines

    def __repr__(self) -> str:
        lines = [f"{self.scheme}, {self.strategy} ({self.kind}): modelled, {self.keys}"]
        lines += [f"{name:<18}{text}" for name, text in self._summary().items()]
        lines += ["", *self._spread_table(), ""]
        lines += [textwrap.fill(note, 100) for note in self.notes]
        return "\n".join(lines).rstrip()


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
