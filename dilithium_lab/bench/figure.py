"""The benchmark's figure: a panel for each of its tables."""

from collections import defaultdict

import numpy as np

from dilithium_lab.bench.settings import Row
from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure

Series = dict[str, dict[str, tuple[float, ...]]]  # by name, then by the label of a line

_FIXED_COLOURS = ("avx512", "avx2", "ref")
_INCHES_PER_LINE = 0.17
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


def _series(section: str, rows: list[Row]) -> tuple[list[str], Series]:
    """A drawn column gives its series the start of its name, or else the row's library."""
    columns, ending, _ = _PANELS[section]
    *optional, last = columns.split()
    shown = [name for name in optional if len({row[name] for row in rows}) > 1]
    lines = [", ".join(row[name] for name in (*shown, last)) for row in rows]
    series: Series = defaultdict(dict)
    for line, row in zip(lines, rows, strict=True):
        for column, cell in row.items():
            if column.endswith(ending) and cell is not None:
                name = column.removesuffix(ending) or row.get("library") or row["backend"]
                series[name][line] = cell[:3] if isinstance(cell, tuple) else (cell,) * 3
    return list(dict.fromkeys(lines)), series


def _dots(ax: Axes, section: str, lines: list[str], series: Series) -> None:
    styled = list(dict.fromkeys([*_FIXED_COLOURS, *series]))
    for name, values in series.items():
        middle, low, high = np.array(list(values.values())).T
        places, reach = list(map(lines.index, values)), (middle - low, high - middle)
        look = style.points(styled.index(name))
        ax.errorbar(middle, places, xerr=reach, label=style.literal(name), **look)
    if section not in ("targets", "stages", "lanes"):  # those may reach zero
        style.logarithmic(ax, "x")
    style.label(ax, _PANELS[section][2], title=section.capitalize())
    ax.set_yticks(range(len(lines)), [style.literal(line) for line in lines])
    ax.set_ylim(len(lines) - 0.4, -0.6)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=style.FONT_SIZE - 1)


def draw(sections: dict[str, list[Row]], caption: str, main: Axes | None) -> Figure:
    """Each value with its interval, for the sections that have rows."""
    panels = {name: _series(name, rows) for name, rows in sections.items() if rows}
    if not panels:
        raise ValueError("nothing was measured, so there is nothing to plot")
    heights = [_INCHES_PER_LINE * max(len(lines), 7) for lines, _ in panels.values()]
    height = sum(heights) + 0.75 * len(heights) + 0.3
    fig, axes = style.figure(len(panels), width=9, height=height, height_ratios=heights, main=main)
    for ax, (name, panel) in zip(axes, panels.items(), strict=True):
        _dots(ax, name, *panel)
    fig.suptitle(style.literal(caption), fontsize=style.FONT_SIZE)
    return fig
