"""The benchmark's figure: a panel for each of its tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure

Rows = Sequence[Mapping[str, Any]]
Series = dict[str, dict[str, tuple[float, float, float]]]  # by name, then by the label of a line

_FIXED_COLOURS = ("avx512", "avx2", "ref")
_BACKENDS = (*_FIXED_COLOURS, "neon")
_INCHES_PER_LINE = 0.17


def _dots(ax: Axes, lines: list[str], series: Series, x_label: str) -> None:
    """A line for each label, with each series' value and interval on a logarithmic axis."""
    styled = list(dict.fromkeys([*_FIXED_COLOURS, *series]))
    for name, values in series.items():
        index = styled.index(name)
        middle, low, high = np.array(list(values.values())).T[:3]
        places = [lines.index(line) for line in values]
        reach = (middle - low, high - middle)
        ax.errorbar(middle, places, xerr=reach, label=style.literal(name), **style.points(index))
    style.logarithmic(ax, "x")
    ax.set_xlabel(x_label)
    _finish(ax, lines)


def _finish(ax: Axes, lines: list[str]) -> None:
    ax.set_yticks(range(len(lines)), [style.literal(line) for line in lines])
    ax.set_ylim(len(lines) - 0.4, -0.6)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=style.FONT_SIZE - 1)


def _line(row: Mapping[str, Any], rows: Rows, *columns: str) -> str:
    """The row's label, from its last column and from those in which the rows differ."""
    shown = [name for name in columns[:-1] if len({other[name] for other in rows}) > 1]
    return ", ".join(row[name] for name in (*shown, columns[-1]))


def _targets(ax: Axes, rows: Rows) -> None:
    series: Series = {}
    for row in rows:
        if row["measured"]:
            limit = row["at_least"] or row["at_most"]
            power = 1 if row["at_least"] else -1
            # A difference of times may reach zero, which a logarithmic axis cannot.
            floor = 0.1 if row["unit"] == "µs" else 0
            ratios = (max(value / limit, floor) for value in row["measured"][:3])
            low, middle, high = sorted(ratio**power for ratio in ratios)
            line = f"{row['target']} ({row['backend']})"
            series.setdefault(row["backend"], {})[line] = (middle, low, high)
    ax.axvline(1, color=style.BLACK, linewidth=0.8)
    lines = [line for values in series.values() for line in values]
    _dots(ax, lines, series, "times better than the target")


def _means(ax: Axes, rows: Rows) -> None:
    series: Series = {}
    for row in rows:
        name = row.get("library") or row["backend"]
        if row.get("strategy", "fastest") != "fastest":
            name = f"{row['strategy']} ({name})"
        series.setdefault(name, {})[_line(row, rows, "scheme", "operation")] = row["mean_us"]
    lines = list(dict.fromkeys(_line(row, rows, "scheme", "operation") for row in rows))
    _dots(ax, lines, series, "mean time (µs)")


def _by_backend(ax: Axes, rows: Rows, column: str, suffix: str, x_label: str) -> None:
    lines = [_line(row, rows, "scheme", column) for row in rows]
    series: Series = {}
    for line, row in zip(lines, rows, strict=True):
        for backend in _BACKENDS:
            if value := row.get(f"{backend}_{suffix}"):
                series.setdefault(backend, {})[line] = value
    _dots(ax, lines, series, x_label)


def _strategies(ax: Axes, rows: Rows) -> None:
    ax.axvline(1, color=style.BLACK, linewidth=0.8)
    _by_backend(ax, rows, "technique", "gain", "times faster than reference")


def _kernels(ax: Axes, rows: Rows) -> None:
    _by_backend(ax, rows, "kernel", "ns", "time of a call (ns)")


def _percentages(rows: Rows) -> dict[str, list[float]]:
    columns = [name for name in rows[0] if name.endswith("_percent")]
    return {name.removesuffix("_percent"): [row[name] or 0 for row in rows] for name in columns}


def _stages(ax: Axes, rows: Rows) -> None:
    left = np.zeros(len(rows))
    for index, (stage, shares) in enumerate(_percentages(rows).items()):
        ax.barh(range(len(rows)), shares, left=left, label=stage, **style.bars(index))
        left += shares
    ax.set(xlim=(0, 100), xlabel="share of the signing time (%)")
    _finish(ax, [_line(row, rows, "scheme", "operation", "strategy", "backend") for row in rows])


def _lanes(ax: Axes, rows: Rows) -> None:
    for index, (operation, shares) in enumerate(_percentages(rows).items()):
        ax.plot(shares, range(len(rows)), label=operation, **style.points(index + 3))
    ax.set(xlim=(0, 102), xlabel="Keccak lanes in use (%)")
    _finish(ax, [_line(row, rows, "scheme", "strategy", "backend") for row in rows])


def _attempts(ax: Axes, rows: Rows) -> None:
    costs = {_line(row, rows, "scheme", "way"): row["cost"] for row in rows}
    _dots(ax, list(costs), {rows[0]["backend"]: costs}, "times the cost in simulate")


_PANELS: dict[str, Callable[[Axes, Rows], None]] = {
    "targets": _targets,
    "operations": _means,
    "peers": _means,
    "strategies": _strategies,
    "kernels": _kernels,
    "stages": _stages,
    "lanes": _lanes,
    "attempts": _attempts,
}


def draw(tables: Mapping[str, Rows], caption: str) -> Figure:
    """The tables that have rows, by the names of `dilithium-lab bench`'s sections."""
    drawn = {name: rows for name, rows in tables.items() if rows}
    if not drawn:
        raise ValueError("nothing was measured, so there is nothing to plot")
    lines = [
        len({(row["scheme"], row["operation"]) for row in rows})
        if _PANELS[name] is _means
        else len(rows)
        for name, rows in drawn.items()
    ]
    heights = [_INCHES_PER_LINE * max(count, 7) for count in lines]
    height = sum(heights) + 0.75 * len(heights) + 0.3
    fig, axes = style.figure(len(drawn), width=9, height=height, height_ratios=heights)
    for ax, (name, rows) in zip(axes, drawn.items(), strict=True):
        _PANELS[name](ax, rows)
        ax.set_title(name.capitalize(), fontsize=style.FONT_SIZE, loc="left")
    fig.suptitle(style.literal(caption), fontsize=style.FONT_SIZE)
    return fig
