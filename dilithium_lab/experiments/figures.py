"""What the papers' figures share, and the figure of an artifact that has none of its own."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure

Frames = Mapping[str, pd.DataFrame]  # an artifact's tables and curves, by name

_SERIES = {"reproduced": 2, "erratum": 1, "same-trend": 0, "differs": 3, "failed": 6}
_SERIES |= {"direction-only": 4, "inconclusive": 5}
_MOST_NAMED = 40  # beyond this the rows are too many to name, and become a scatter plot


def first_table(frames: Frames) -> pd.DataFrame:
    """The artifact's main table."""
    return next(iter(frames.values()))


def printed(claims: pd.DataFrame, cells: Iterable[tuple[Any, str]]) -> list[float]:
    """The paper's value for each scheme and quantity, or NaN."""
    values = claims.set_index(["scheme", "quantity"])["published"]
    return [values.get(cell, np.nan) for cell in cells]


def beside(ax: Axes, names: Iterable[str], ours: Any, theirs: Any, reach: Any = None) -> None:
    """Our values as bars, from the top down, and the paper's as diamonds."""
    places = np.arange(len(ours))
    ax.barh(places, ours, 0.6, xerr=reach, label="ours", color=style.SKY)
    ax.plot(theirs, places, label="paper", **style.published())
    ax.set_yticks(places, list(names))
    ax.set_ylim(len(ours) - 0.5, -0.5)


def beside_published(claims: pd.DataFrame) -> Figure | None:
    """Ratios if the artifact compares any, else values; None if nothing can be compared."""
    judged = claims[claims.verdict.isin(_SERIES) & claims.published.notna()]
    ratios = judged[judged.measured_ratio > 0]
    if len(ratios):
        rows = ratios.assign(
            theirs=ratios.published_ratio,
            ours=ratios.measured_ratio,
            low=ratios.ratio_low,
            high=ratios.ratio_high,
        )
        # A cost and the gain that the paper derives from it are one comparison.
        size = np.log(rows.ours.astype(float)).round(9)
        rows = rows[~rows.assign(size=abs(size)).duplicated(["scheme", "size"])]
        return _draw(rows, "Ratio to the baseline (1 = no change), with 95% limits")
    ours = judged.corrected.fillna(judged.model).fillna(judged.measured) / judged.published
    sampled = judged.model.isna() & judged.corrected.isna()
    rows = judged.assign(
        theirs=1.0,
        ours=ours,
        low=(judged.low / judged.published).where(sampled, ours),
        high=(judged.high / judged.published).where(sampled, ours),
    )
    rows = rows[np.isfinite(rows.ours) & (rows.ours > 0)]
    if len(rows) > _MOST_NAMED:
        rows = rows.loc[np.log(rows.ours).abs().nlargest(_MOST_NAMED).index.sort_values()]
        return _draw(rows, f"Our value ÷ the paper's (the {_MOST_NAMED} furthest from 1)")
    return _draw(rows, "Our value ÷ the paper's") if len(rows) else None


def _draw(rows: pd.DataFrame, measure: str) -> Figure:
    if len(rows) > _MOST_NAMED:
        fig, (ax,) = style.figure(height=4.2)
        _scatter(ax, rows, measure)
    else:
        fig, (ax,) = style.figure(height=1.1 + 0.18 * len(rows))
        _named(ax, rows.reset_index(drop=True), measure)
    return style.finish(fig, columns=4)


def _named(ax: Axes, rows: pd.DataFrame, measure: str) -> None:
    ax.axvline(1, color=style.GREY, linewidth=0.8)
    ax.plot(rows.theirs, rows.index, label="paper", **style.published())
    for verdict, part in rows.groupby("verdict"):
        look = style.points(_SERIES[str(verdict)])
        ax.errorbar(
            part.ours, part.index, xerr=style.reach(part, "ours"), label=f"ours: {verdict}", **look
        )
    names = (rows.scheme + " " + rows.quantity).str.strip()
    ax.set_yticks(rows.index, [style.literal(name) for name in names], fontsize=7)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    values = pd.concat([rows.ours, rows.theirs]).dropna()
    if values.max() > 5 * values.min():
        style.logarithmic(ax, "x")
    else:
        low, high = ax.get_xlim()
        ax.set_xlim(min(low, 0.98), max(high, 1.02))
    style.label(ax, measure)


def _scatter(ax: Axes, rows: pd.DataFrame, measure: str) -> None:
    for verdict, part in rows.groupby("verdict"):
        look = style.points(_SERIES[str(verdict)])
        ax.errorbar(part.theirs, part.ours, style.reach(part, "ours"), label=str(verdict), **look)
    ends = [rows.theirs.min(), rows.theirs.max()]
    ax.plot(ends, ends, color=style.GREY, linewidth=0.8, label="equal ratios")
    style.logarithmic(ax, "x")
    style.logarithmic(ax, "y")
    style.label(ax, "The paper's ratio", "Our ratio", measure)
