"""The figures of bos2022."""

import numpy as np
import pandas as pd

from dilithium_lab.experiments.figures import Frames, beside
from dilithium_lab.microcontroller import memory_figures as memory
from dilithium_lab.results import style
from dilithium_lab.results.hints import Figure

_OPERATIONS = {"K": "keygen", "S": "sign", "V": "verify"}


def table1(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Key and signature sizes."""
    fig, (ax,) = style.figure(height=2.8)
    rows = claims[claims["unit"] == "bytes"]
    beside(ax, rows["scheme"] + ", " + rows["quantity"], rows["measured"], rows["published"])
    style.label(ax, "Size (bytes)")
    return style.finish(fig)


def table2(frames: Frames, claims: pd.DataFrame) -> Figure:
    """RAM, and the slowdown against the full-memory code."""
    fig, (left, right) = style.figure(1, 2, sharey=True)
    cells = claims.set_index(["scheme", "quantity"])[["measured", "published"]]
    keys = [(s, letter) for letter in _OPERATIONS for s in sorted(set(claims["scheme"]))]
    names = [f"{scheme}, {_OPERATIONS[letter]}" for scheme, letter in keys]

    def column(row: str, unit: str) -> pd.DataFrame:
        wanted = [(scheme, f"{row} {letter} {unit}") for scheme, letter in keys]
        return cells.reindex(wanted).reset_index(drop=True)

    ram = column("This work", "KiB")
    beside(left, names, ram["measured"], ram["published"])
    left.axvline(8, color=style.GREY, linewidth=0.8, linestyle=":")
    style.label(left, "RAM (KiB)", title="Low-memory code")

    ours = frames["RAM and instructions"].set_index(["strategy", "scheme"])
    unit = "cycles" if "sign k cycles" in ours else "instructions"
    costs = [(scheme, f"{_OPERATIONS[letter]} k {unit}") for scheme, letter in keys]
    slowdown = column("This work", "kcc") / column("PQClean", "kcc")
    slowdown["measured"] = [
        ours[cost]["low-memory", scheme] / ours[cost]["reference", scheme] for scheme, cost in costs
    ]
    beside(right, names, slowdown["measured"], slowdown["published"])
    right.axvline(1, color=style.GREY, linewidth=0.8, linestyle=":")
    style.label(right, f"Ratio (ours: emulated {unit})", title="Against full memory")
    return style.finish(fig)


def table3(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Code size for the recommended set."""
    fig, (ax,) = style.figure(height=2.4)
    rows = claims[claims["scheme"] == "Dilithium3"].copy()
    rows.loc[rows["verdict"] == "external", "measured"] = np.nan  # other projects' code
    names = rows["quantity"].str.replace("This work", "Bos et al.")
    beside(ax, names, rows["measured"], rows["published"])
    style.label(ax, "Code without Keccak (bytes)", title="Dilithium3")
    return style.finish(fig)


def maps(frames: Frames, claims: pd.DataFrame) -> Figure:
    """One panel for each map."""
    steps, lifetimes = frames["steps"], frames["lifetimes"]
    return memory.draw_maps(
        [
            (title, steps[steps["map"] == title], lifetimes[lifetimes["map"] == title])
            for title in steps["map"].unique()
        ]
    )


def budgets(frames: Frames, claims: pd.DataFrame) -> Figure:
    """What each technique saves."""
    savings = claims[claims["quantity"].str.startswith("saved") & (claims["unit"] == "KiB")]
    fig, axes = style.figure(1, 3, height=2.4, sharex=True, sharey=True)
    for ax, (scheme, rows) in zip(axes, savings.groupby("scheme"), strict=True):
        beside(ax, rows["quantity"].str.removeprefix("saved by "), rows["model"], rows["published"])
        ax.set_xscale("log", base=2)
        ax.set_xticks([1, 4, 16, 64], ["1", "4", "16", "64"])
        ax.set_xlim(0.5, 100)
        style.label(ax, "Saved (KiB)", title=str(scheme))
    return style.finish(fig)


def tail(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The share of signatures that take longer, with the paper's one point."""
    fig, axes = style.figure(1, 3, height=2.8, sharey=True)
    for ax, (scheme, rows) in zip(axes, frames["survival"].groupby("scheme"), strict=True):
        x = rows["attempts"] / rows["mean"]
        shares = 100 * rows[["model", "measured", "low", "high"]]
        ax.step(x, shares["model"], where="post", label="model", **style.line(0))
        ax.errorbar(x, shares["measured"], style.reach(shares), label="measured", **style.points(1))
        theirs = claims.loc[claims["scheme"] == scheme, "published"].dropna()
        ax.plot([2] * len(theirs), theirs, label="paper", **style.published())
        ax.set(xlim=(0, 3.2), ylim=(2, 100), yscale="log")
        ax.set_yticks([3, 10, 30, 100], ["3", "10", "30", "100"])
        style.label(ax, "Attempts / mean", title=str(scheme))
    axes[0].set_ylabel("Signatures that take more (%)")
    return style.finish(fig)


def tradeoff(frames: Frames, claims: pd.DataFrame) -> Figure:
    """RAM against instructions."""
    return memory.draw_tradeoff(frames["points"], "Dilithium3 on an emulated cortex-m4")
