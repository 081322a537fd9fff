"""Figures for Sprenkels and Westerbaan 2020. Each function's docstring is its caption."""

from typing import Any

import pandas as pd

from dilithium_lab.experiments.figures import Frames, first_table, grouped_bars, printed
from dilithium_lab.results import style
from dilithium_lab.results.hints import Figure

# Filled, so that it shows on a bar.
_PAPER: dict[str, Any] = style.published() | {"markerfacecolor": "white", "markersize": 4}


def table1(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Reusing the mask's tail (Alg. 2) about halves the polynomials drawn, and spares their hashing
    and NTTs. The paper's counts meet ours, but for Keccak."""
    table = first_table(frames)
    fig, axes = style.figure(2, 2, height=4.8)
    for ax, (operation, rows) in zip(axes, table.groupby("operation", sort=False), strict=True):
        places = grouped_bars(ax, rows.assign(bar=rows["algorithm"] + ", model"), "bar", "scheme")
        ax.errorbar(
            places, rows["measured"], style.reach(rows), label="simulated, 95%", **style.DOTS
        )
        theirs = printed(claims, rows["scheme"], rows["algorithm"] + f" {operation}")
        ax.plot(places, theirs, label="paper", **_PAPER)
        style.label(ax, y="count per run", title=str(operation))
    return style.finish(fig, columns=5)


def fig1(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Reuse makes each further attempt cheaper, so the slowest signatures gain most."""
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
