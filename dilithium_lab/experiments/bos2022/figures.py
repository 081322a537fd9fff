"""The figures of bos2022. Each function's docstring is its caption."""

import pandas as pd

from dilithium_lab.experiments.figures import Frames, beside
from dilithium_lab.microcontroller import memory_figures as memory
from dilithium_lab.results import style
from dilithium_lab.results.hints import Figure

_OPERATIONS = {"K": "keygen", "S": "sign", "V": "verify"}


def table2(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Streaming brings every operation down to about 8 KiB or less (left), and makes it up to a few
    times as slow as the full-memory code (right)."""
    fig, (left, right) = style.figure(1, 2, sharey=True)
    own = claims[claims["row"].str.startswith("This work")]
    own = own.assign(row=own["scheme"] + ", " + own["row"].str[-1].map(_OPERATIONS))
    names = list(own["row"].unique())
    beside(left, own[own["unit"] == "KiB"], names)
    left.axvline(8, color=style.GREY, linewidth=0.8, linestyle=":")
    style.label(left, "RAM (KiB)")
    # The paper has no full-memory figures for Dilithium5.
    work = own[(own["unit"] != "KiB") & (own["scheme"] != "Dilithium5")]
    ratios = work[["row", "published_ratio", "measured_ratio", "ratio_low", "ratio_high"]]
    beside(right, ratios.set_axis(["row", "published", "measured", "low", "high"], axis=1), names)
    right.axvline(1, color=style.GREY, linewidth=0.8, linestyle=":")
    style.label(right, "Cost ÷ that of the full-memory code")
    for ax in (left, right):
        ax.set_xlim(left=0)
    return style.finish(fig)


def maps(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Each slot of the workspace holds several values in turn, as the steps go from the top
    down."""
    steps, lifetimes = frames["steps"], frames["lifetimes"]
    return memory.draw_maps(
        [
            (title, steps[steps["map"] == title], lifetimes[lifetimes["map"] == title])
            for title in steps["map"].unique()
        ]
    )


def tail(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The paper's 14% for Dilithium3 lies one step above the share at twice the mean."""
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
    """The streaming signers take about a tenth of the RAM, and pay for it in instructions."""
    return memory.draw_tradeoff(frames["points"], "Dilithium3 on an emulated cortex-m4")
