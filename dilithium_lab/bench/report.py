"""What `dilithium-lab bench` prints."""

from collections import defaultdict
from typing import Any

import numpy as np

from dilithium_lab.bench.peers import BASELINE
from dilithium_lab.bench.settings import Row, Settings
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain, plus_minus
from dilithium_lab.timing.machine import machine

SECTIONS = {
    "targets": "Main ratios (those to peers are geometric means over ML-DSA-44, 65 and 87)",
    "operations": f"Operations in C, single ones with key expansion; × faster than {BASELINE}",
    "peers": "From Python, on a key that is kept; × faster than cryptography",
    "strategies": "Techniques: one signature, and × faster than reference",
    "kernels": "Kernels: one call",
    "stages": "Signing time by stage",
    "lanes": "Keccak lanes in use (counted; portable C has one)",
    "attempts": "One attempt, on one thread; × the cost in simulate",
}
_PANELS = {  # the columns that name a line, the ending of those that are drawn, and the axis
    "targets": ("target unit", "measured", "measured"),
    "operations": ("scheme strategy operation", "mean_us", "mean time (µs)"),
    "peers": ("scheme operation", "mean_us", "mean time (µs)"),
    "strategies": ("scheme technique", "_gain", "times faster than reference"),
    "kernels": ("scheme kernel", "_ns", "time of a call (ns)"),
    "stages": ("scheme operation strategy backend", "_percent", "share of the signing time (%)"),
    "lanes": ("scheme strategy backend", "_percent", "Keccak lanes in use (%)"),
    "attempts": ("scheme way", "cost", "times the cost in simulate"),
}
_FIXED_COLOURS = ("avx512", "avx2", "ref")
_INCHES_PER_LINE = 0.17
_TOO_DISTURBED = 0.02


class Report(Result):
    """The rows of each section that has been measured."""

    def __init__(self, settings: Settings) -> None:
        self.sections: dict[str, list[Row]] = {}
        self._settings, self._machine = settings, machine()

    def _with(self, section: str, interval: Any) -> list[Row]:
        """The rows, with each estimate as `interval(value, low, high)`."""
        return [
            {name: interval(*x[:3]) if isinstance(x, tuple) else x for name, x in row.items()}
            for row in self.sections[section]
        ]

    def _tables(self) -> dict[str, Table]:
        tables = {}
        for name in self.sections:
            rows = self._with(name, plus_minus)
            used = {column for row in rows for column, cell in row.items() if cell is not None}
            shown = ({column: row[column] for column in row if column in used} for row in rows)
            tables[name] = Table(shown, SECTIONS[name], provenance=())
        return tables

    def _data(self) -> dict[str, Any]:
        def limits(value: float, low: float, high: float) -> dict[str, float]:
            return {"value": value, "low": low, "high": high}

        run = self._settings
        about = {"machine": self._machine, "messages": run.operations, "processes": run.processes}
        about |= {"seed": run.seed, "disturbed": run.disturbed}
        return about | {name: plain(self._with(name, limits)) for name in self.sections}

    def _records(self) -> Table:
        data = self._data()
        return Table({"section": name} | row for name in self.sections for row in data[name])

    def _caption(self) -> str:
        host = "{cpu}, {cores} cores; {compiler}; Python {python}.".format(**self._machine)
        run = self._settings
        return f"{host}\n{run.operations} messages in {run.processes} processes; 95% intervals."

    def _remarks(self) -> list[str]:
        return [
            f"Nothing to measure in {name}." for name, rows in self.sections.items() if not rows
        ]

    def _caveats(self) -> list[str]:
        found = [f"{name}: {text}" for name in self._settings.schemes for text in caveats(name)]
        if (share := self._settings.disturbed) > _TOO_DISTURBED:
            found.append(
                f"Up to {share:.0%} of the batches lost the CPU. Their means are corrected, but "
                "trust no percentile or thread ratio: run this on an idle machine."
            )
        return found

    def _draw(self, main: Axes | None) -> Figure:
        """A panel for each section that has rows."""
        drawn = {name: _lines(name, rows) for name, rows in self.sections.items() if rows}
        if not drawn:
            raise ValueError("nothing was measured, so there is nothing to plot")
        heights = [_INCHES_PER_LINE * max(len(set(lines)), 7) for lines in drawn.values()]
        height = sum(heights) + 0.75 * len(heights) + 0.3
        fig, axes = style.figure(
            len(drawn), width=9, height=height, height_ratios=heights, main=main
        )
        for ax, (name, lines) in zip(axes, drawn.items(), strict=True):
            _panel(ax, name, lines, self.sections[name])
        fig.suptitle(style.literal(self._caption()), fontsize=style.FONT_SIZE)
        return fig

    def to_markdown(self) -> str:
        """What it prints, as a page."""
        caption, tables, sentences = self._shown()
        lines = [caption]
        for table in filter(len, tables):
            cells = table.text()
            rows = [cells, ["---"] * len(cells), *zip(*cells.values(), strict=True)]
            lines += [f"\n### {table.title}\n", *(f"| {' | '.join(row)} |" for row in rows)]
        return "\n".join([*lines, "", *sentences, ""])


def _lines(section: str, rows: list[Row]) -> list[str]:
    """The label of the line that each row is drawn on, without what all rows share."""
    *optional, last = _PANELS[section][0].split()
    shown = [name for name in optional if len({row[name] for row in rows}) > 1]
    return [", ".join(row[name] for name in (*shown, last)) for row in rows]


def _panel(ax: Axes, section: str, lines: list[str], rows: list[Row]) -> None:
    """A drawn column gives its series the start of its name, or else the row's library."""
    (_, ending, axis), labels = _PANELS[section], list(dict.fromkeys(lines))
    series: dict[str, dict[int, tuple[float, ...]]] = defaultdict(dict)  # by name, then by line
    for place, row in zip(map(labels.index, lines), rows, strict=True):
        for column, cell in row.items():
            if column.endswith(ending) and cell is not None:
                name = column.removesuffix(ending) or row.get("library") or row["backend"]
                series[name][place] = cell[:3] if isinstance(cell, tuple) else (cell,) * 3
    styled = list(dict.fromkeys([*_FIXED_COLOURS, *series]))
    for name, values in series.items():
        middle, low, high = np.array(list(values.values())).T
        reach, look = (middle - low, high - middle), style.points(styled.index(name))
        ax.errorbar(middle, list(values), xerr=reach, label=style.literal(name), **look)
    if section not in ("targets", "stages", "lanes"):  # those may reach zero
        style.logarithmic(ax, "x")
    style.label(ax, axis, title=section.capitalize())
    ax.set_yticks(range(len(labels)), [style.literal(label) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=style.FONT_SIZE - 1)
