"""Figures for Sprenkels and Westerbaan 2020."""

from typing import Any

import numpy as np
import pandas as pd

from dilithium_lab.experiments.figures import Frames, first_table, printed
from dilithium_lab.results import style
from dilithium_lab.results.hints import Axes, Figure

# Filled, so that it shows on a bar.
_PAPER: dict[str, Any] = style.published() | {"markerfacecolor": "white", "markersize": 4}


def _places(ax: Axes, groups: pd.Series, series: int) -> list[np.ndarray]:
    """Names the groups on the x axis, and returns where each series' bars go."""
    names = list(groups.unique())
    ax.set_xticks(range(len(names)), names)
    ax.grid(axis="x", visible=False)
    return [np.arange(len(names)) + (n - (series - 1) / 2) * 0.8 / series for n in range(series)]


def _intervals(ax: Axes, x: np.ndarray, rows: pd.DataFrame, column: str, label: str) -> None:
    reach = [rows[column] - rows["95% low"], rows["95% high"] - rows[column]]
    ax.errorbar(x, rows[column], reach, fmt=".", ms=3, color=style.BLACK, lw=0.8, label=label)


def table1(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Each operation's count under the three algorithms."""
    table = first_table(frames)
    fig, axes = style.figure(2, 2, height=4.8)
    for ax, (operation, panel) in zip(axes, table.groupby("operation", sort=False), strict=True):
        places = _places(ax, panel["scheme"], 3)
        for n, (algorithm, rows) in enumerate(panel.groupby("algorithm")):
            ax.bar(places[n], rows["model"], 0.8 / 3, label=f"{algorithm}, model", **style.bars(n))
            _intervals(ax, places[n], rows, "simulated", "simulated, 95% interval")
            theirs = printed(claims, [(s, f"{algorithm} {operation}") for s in rows["scheme"]])
            ax.plot(places[n], theirs, label="paper", **_PAPER)
        style.label(ax, y="count per run", title=str(operation))
    return style.finish(fig, columns=5)


def fig1(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The share of signatures done by each time, and the tail of that on a log scale."""
    fig, (done, tail) = style.figure(1, 2, sharex=True)
    summary = frames["The gain of tail reuse"].set_index("statistic")
    for n, (version, curve) in enumerate(frames["model"].groupby("version")):
        timed = frames["timed"][frames["timed"]["version"] == version]
        reach = style.reach(timed, "time")
        label = f"{version}, timed, 95% interval"
        for ax, origin in ((done, 0), (tail, 1)):
            modelled, shares = (curve["share"] - origin).abs(), (timed["share"] - origin).abs()
            ax.plot(curve["time"], modelled, label=f"{version}, model", **style.line(n))
            ax.errorbar(timed["time"], shares, xerr=reach, label=label, **style.points(n))
        mean = summary[f"{version} (µs)"]["mean"]
        done.axvline(mean, color=style.COLOURS[n], lw=0.8, ls=":", label=f"{version}, mean")
    for ax in (done, tail):
        ax.axvspan(0, curve["setup"].iloc[0], color=style.GREY, alpha=0.2, lw=0, label="set-up")
    done.set(xlim=(0, curve["time"].max()), ylim=(0, 1.02))
    tail.set(yscale="log", ylim=(0.004, 1.1))
    style.label(done, "latency (µs)", "share of signatures done", "Dilithium3 on AVX2")
    style.label(tail, "latency (µs)", "share not yet done", "The tail")
    return style.finish(fig, columns=3)
