"""A study's quantities across its cells."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dilithium_lab._names import choose
from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure

_MOST_NAMED_CELLS = 60
_COLUMNS = 3
_DIGITS_ACROSS = 18  # of the narrowest panel
_UNITS = {
    "mask_polynomials": "mask polynomials",
    "keccak": "Keccak permutations",
    "ntt": "NTTs",
    "inverse_ntt": "inverse NTTs",
    "edge_sigma": "edge count (σ)",
    "correlation_sigma": "correlation with c·s1 (σ)",
    "s2_sigma": "correlation with c·s2 (σ)",
}


def _names(rows: pd.DataFrame, swept: list[str]) -> pd.Series[str]:
    """Each row's scheme and strategy as the study lists them, and its values of `swept`."""
    bases = [f"base_{part}" if f"base_{part}" in rows else part for part in ("scheme", "strategy")]
    varying = [column for column in bases if rows[column].nunique() > 1]
    parts = [rows[column] for column in varying]
    parts += [f"{column}=" + rows[column].astype(str) for column in swept]
    parts = parts or [rows[column] for column in bases]
    return pd.Series([", ".join(words) for words in zip(*parts, strict=True)], index=rows.index)


def _against(ax: Axes, rows: pd.DataFrame, x: str, others: list[str]) -> None:
    for index, (name, series) in enumerate(rows.groupby(_names(rows, others), sort=False)):
        series = series.sort_values(x)
        look = style.points(index) | style.line(index)
        ax.errorbar(
            series[x],
            series["value"],
            style.reach(series, "value"),
            label=style.literal(name),
            **look,
        )


def _mark(ax: Axes, values: NDArray[np.float64]) -> None:
    """Choose the scale that spreads the swept values best, and label those that have room."""
    places = _shares(values)
    if values[0] > 0 and np.diff(_shares(np.log(values))).min() > np.diff(places).min():
        places = _shares(np.log(values))
        ax.set_xscale("log")
    powers = values[0] >= 256 and np.all(np.log2(values) % 1 == 0)
    labels = [f"$2^{{{math.log2(v):.0f}}}$" if powers else f"{v:.7g}" for v in values]
    room = ((3 if powers else max(map(len, labels))) + 1) / _DIGITS_ACROSS
    kept = [0]
    for index, place in enumerate(places):
        if place - places[kept[-1]] >= room:
            kept.append(index)
    ax.set_xticks(values[kept], [labels[index] for index in kept])
    ax.set_xticks([], minor=True)


def _shares(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where ascending values lie on their axis, from 0 to 1."""
    shares: NDArray[np.float64] = (values - values[0]) / (values[-1] - values[0])
    return shares


def _listed(ax: Axes, rows: pd.DataFrame, swept: list[str]) -> None:
    places = np.arange(len(rows)) + 1
    ax.errorbar(rows["value"], places, xerr=style.reach(rows, "value"), **style.points(0))
    ax.set_ylim(len(rows) + 0.7, 0.3)
    ax.locator_params(axis="x", nbins=4)
    if len(rows) <= _MOST_NAMED_CELLS:
        ax.set_yticks(places, _names(rows, swept).map(style.literal))
    elif (place := ax.get_subplotspec()) is None or place.is_first_col():
        ax.set_ylabel("cell, in the order of results.csv")


def _axis(cells: pd.DataFrame, swept: list[str]) -> str | None:
    """The swept number with the most values, if the rest make few enough curves to tell apart."""
    numeric = [name for name in swept if pd.api.types.is_numeric_dtype(cells[name])]
    x = max(numeric, key=lambda name: cells[name].nunique(), default=None)
    if x is None or cells[x].nunique() < 2 or len(cells) > len(style.COLOURS) * cells[x].nunique():
        return None
    return x


def draw_study(
    results: pd.DataFrame, quantities: list[str], swept: list[str], main: Axes | None
) -> Figure:
    """A panel for each quantity: curves over a swept number, or else a row for each cell."""
    known = list(results["quantity"].unique())
    quantities = [name if name in known else choose(name, known, "quantity") for name in quantities]
    cells = results[results["quantity"] == "attempts"]
    x = _axis(cells, swept)
    columns = min(len(quantities), _COLUMNS)
    lines = math.ceil(len(quantities) / columns)
    named = x is None and len(cells) <= _MOST_NAMED_CELLS
    height = 2.3 if x else 0.9 + 0.17 * len(cells) if named else 4.5
    width = max(style.WIDTH, 5.5 + 0.065 * _names(cells, swept).str.len().max() * named)
    size = {"width": width, "height": 0.5 + lines * height}
    fig, axes = style.figure(lines, columns, sharey=x is None, main=main, **size)
    for ax, quantity in zip(axes, quantities, strict=False):
        rows = results[results["quantity"] == quantity]
        unit = _UNITS.get(quantity, style.literal(quantity))
        if x:
            _against(ax, rows, x, [name for name in swept if name != x])
            _mark(ax, np.unique(cells[x].to_numpy(float)))
            style.label(ax, x, unit)
        else:
            _listed(ax, rows, swept)
            ax.set_xlabel(unit)
    for ax in axes[len(quantities) :]:
        ax.remove()
    signatures = cells["signatures"].iloc[0]
    title = f"Measured over {signatures:,} signatures a cell: counts per signature, 95% intervals"
    return style.finish(fig, title, columns=3)
