"""What the papers' figures share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure

Frames = Mapping[str, pd.DataFrame]  # an artifact's tables and curves, by name


def first_table(frames: Frames) -> pd.DataFrame:
    """The artifact's main table."""
    return next(iter(frames.values()))


def printed(claims: pd.DataFrame, schemes: Iterable[str], quantities: Iterable[str]) -> list[float]:
    """The paper's value for each scheme and quantity, or NaN."""
    values = claims.set_index(["scheme", "quantity"])["published"]
    return [values.get(cell, np.nan) for cell in zip(schemes, quantities, strict=True)]


def grouped_bars(
    ax: Axes, rows: pd.DataFrame, series: str, ticks: str, value: str = "model"
) -> Any:
    """A group of bars for each value in the column `ticks`, and in it a bar for each in `series`.

    Returns the place of each row's bar, for marks to be drawn over it.
    """
    (groups, names), (members, labels) = rows[ticks].factorize(), rows[series].factorize()
    width = round(0.8 / len(labels), 2)
    places = groups + width * (members - (len(labels) - 1) / 2)
    for index, label in enumerate(labels):
        own = members == index
        ax.bar(places[own], rows[value][own], width, label=label, **style.bars(index))
    ax.set_xticks(range(len(names)), names)
    return places


def beside(ax: Axes, rows: pd.DataFrame, names: list[str]) -> None:
    """The paper's values as diamonds and ours as points, from the top down in the order of `names`.

    `rows` has the columns row, published, measured, low and high.
    """
    places = rows["row"].map(names.index)
    ax.plot(rows["published"], places, label="paper", **style.published())
    reach = style.reach(rows)
    ax.errorbar(rows["measured"], places, xerr=reach, label="ours, 95%", **style.points(0))
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)


def gains(frames: Frames, claims: pd.DataFrame) -> Figure:
    """A panel for each column of gains or shares in the paper's table.

    If it prints only costs, they become the per cent of their baselines that is saved.
    """
    cells = claims[claims["column"] != ""]
    rows = cells[cells["unit"].isin(["%", "×"])]
    if rows.empty:
        rows = cells[cells["measured_ratio"].notna()]
        ratios = rows[["published_ratio", "measured_ratio", "ratio_high", "ratio_low"]]
        saved = 100 * (1 - ratios.set_axis(["published", "measured", "low", "high"], axis=1))
        rows = saved.assign(row=rows["row"], column="Cost saved (%)")
    names, panels = list(rows["row"].unique()), rows.groupby("column", sort=False)
    height = 1.3 + 0.2 * len(names)
    fig, axes = style.figure(1, max(len(panels), 1), height=height, sharex=True, sharey=True)
    for ax, (column, part) in zip(axes, panels, strict=False):
        beside(ax, part, names)
        is_factor = "×" in str(column)
        ax.axvline(int(is_factor), color=style.GREY, linewidth=0.8)
        if is_factor:
            style.logarithmic(ax, "x")
        style.label(ax, str(column))
    return style.finish(fig)
