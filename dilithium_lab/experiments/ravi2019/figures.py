"""The figures of Ravi et al. Each function's docstring is its caption."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab.experiments.figures import Frames, first_table, printed
from dilithium_lab.results import style


def work(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Early exit and checking r0 first each spare products with c, and the two add up."""
    table = first_table(frames)
    fig, (ax,) = style.figure(height=3.0)
    for index, (label, part) in enumerate(table.groupby("checks", sort=False)):
        places = np.arange(len(part)) + 0.2 * (index - 1.5)
        ax.bar(places, part["model"], 0.2, label=label, **style.bars(index))
        ax.errorbar(places, part["measured"], style.reach(part), label="measured", **style.DOTS)
    ax.set_xticks(range(len(part)), part["scheme"])
    style.label(ax, y="Products with c per attempt", title="Bars are the model's")
    return style.finish(fig, columns=3)


def buffers(frames: Frames, claims: pd.DataFrame) -> Figure:
    """A pool of attempts takes several times the memory of the expanded key (Scenario 2). The
    paper's packed pools lie below our bars: their fields are too narrow."""
    table = first_table(frames)
    fig, axes = style.figure(1, 2)
    for ax, storage in zip(axes, ("unpacked", "packed"), strict=True):
        for index, (scheme, part) in enumerate(table.groupby("scheme")):
            places = np.arange(len(part)) + 0.2 * (index - 1.5)
            ax.bar(places, part[storage], 0.2, label=scheme, **style.bars(index))
            theirs = printed(claims, [(scheme, f"{case}, {storage}") for case in part["case"]])
            ax.plot(places, theirs, label="paper", **style.published())
        ax.set_xticks(range(len(part)), part["case"].str.replace(", ", "\n"))
        style.label(ax, y="Memory (KiB)", title=storage.capitalize())
    return style.finish(fig, columns=5)


def repetitions(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The number of attempts is geometric: on a logarithmic scale, the tail is straight."""
    fig, (left, right) = style.figure(1, 2)
    for index, (scheme, part) in enumerate(frames["cdf"].groupby("scheme")):
        left.plot(part["attempts"], part["model"], **style.line(index))
        right.plot(part["attempts"], 100 - part["model"], **style.line(index))
        # Two of the sets overlap, so each marks every other point.
        seen = part[(part["measured"] < 100) & (part["attempts"] % 2 == (index + 1) % 2)]
        look, reach = style.points(index), style.reach(seen)
        left.errorbar(seen["attempts"], seen["measured"], reach, label=scheme, **look)
        right.errorbar(seen["attempts"], 100 - seen["measured"], reach[::-1], **look)
    right.set_yscale("log")
    attempts = "Precomputed attempts"
    style.label(left, attempts, "Signatures finished (%)", "Lines: model. Points: measured, 95%")
    style.label(right, attempts, "Signatures not finished (%)", "The tail")
    return style.finish(fig)


def causes(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The checks of r0 and z cause nearly every rejection. Note the scale for the hints."""
    table = first_table(frames)
    fig, (left, right) = style.figure(1, 2, height=2.8, width_ratios=(2, 1))
    for ax, checks in ((left, ["r0", "z"]), (right, ["hint"])):
        for index, (scheme, rows) in enumerate(table.groupby("scheme")):
            part = rows.set_index("check").loc[checks]
            places = np.arange(len(part)) + 0.2 * (index - 1.5)
            ax.bar(places, part["model"], 0.2, label=scheme, **style.bars(index))
            reach = style.reach(part)
            ax.errorbar(places, part["measured"], reach, label="measured, 95%", **style.DOTS)
        ax.set_xticks(range(len(checks)), [f"{check} check" for check in checks])
        style.label(ax, y="Share of rejections (%)")
    left.set_title("Bars are the model's", fontsize=style.FONT_SIZE, loc="left")
    return style.finish(fig, columns=5)
