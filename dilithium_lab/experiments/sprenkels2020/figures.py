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


def table2(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The speed-up on each platform, ours as bars and the paper's as diamonds."""
    updated = claims[claims["quantity"].str.endswith(" updated") & claims["published"].notna()]
    fig, axes = style.figure(1, 3, sharey=True, width_ratios=[3, 3, 2])
    for ax, (quantity, rows) in zip(axes, updated.groupby("quantity", sort=False), strict=True):
        platform = str(quantity).removesuffix(" updated")
        (x,) = _places(ax, rows["scheme"], 1)
        gains = 100 * (1 / rows[["measured_ratio", "ratio_high", "ratio_low"]] - 1)
        gains.columns = pd.Index(["gain", "95% low", "95% high"])
        ax.bar(x, gains["gain"], 0.6, label="ours", color=style.SKY)
        _intervals(ax, x, gains, "gain", "95% interval")
        baselines = printed(claims, [(scheme, f"{platform} baseline") for scheme in rows["scheme"]])
        theirs = 100 * (np.array(baselines) / rows["published"] - 1)
        ax.plot(x, theirs, label="paper (cycles)", **_PAPER)
        how = "not run" if gains["gain"].isna().all() else rows["method"].iloc[0]
        ax.set_xlim(-0.6, len(rows) - 0.4)
        style.label(ax, title=f"{platform} ({how})")
    axes[0].set_ylabel("speed-up from tail reuse (%)")
    return style.finish(fig)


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


def entropy(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The bound, and the share of keys for which it says nothing."""
    (table,) = frames.values()
    fig, axes = style.figure(1, 2)
    panels = {
        "min-entropy": ("min-entropy (bits)", "bits, at least"),
        "log2 share of bad keys": ("log2 share of bad keys", "−log2 of their share"),
    }
    for ax, (quantity, (column, unit)) in zip(axes, panels.items(), strict=True):
        places = _places(ax, table["scheme"].str.replace("-", "\n"), 2)
        for n, (version, rows) in enumerate(table.groupby("version")):
            ax.bar(places[n], rows[column].abs(), 0.4, label=f"{version}, model", **style.bars(n))
            theirs = np.abs(printed(claims, [(s, f"{version} {quantity}") for s in rows["scheme"]]))
            ax.plot(places[n], theirs, label="paper", **_PAPER)
        style.label(ax, y=unit, title="Bad keys" if "keys" in quantity else "Min-entropy of w1")
    return style.finish(fig)
