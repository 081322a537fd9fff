"""The figures of Ravi et al. Each function's docstring is its caption."""

import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab.experiments.figures import Frames, first_table, grouped_bars, printed
from dilithium_lab.results import style


def work(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Early exit and checking r0 first each spare products with c, and the two add up."""
    table = first_table(frames)
    fig, (ax,) = style.figure(height=3.0)
    places = grouped_bars(ax, table, "checks", "scheme")
    ax.errorbar(places, table["measured"], style.reach(table), label="measured", **style.DOTS)
    style.label(ax, y="Products with c per attempt", title="Bars are the model's")
    return style.finish(fig, columns=3)


def buffers(frames: Frames, claims: pd.DataFrame) -> Figure:
    """A pool of attempts takes several times the memory of the expanded key (Scenario 2). The
    paper's packed pools lie below our bars: their fields are too narrow."""
    table = first_table(frames)
    rows = table.assign(tick=table["case"].str.replace(", ", "\n"))
    fig, axes = style.figure(1, 2)
    for ax, storage in zip(axes, ("unpacked", "packed"), strict=True):
        places = grouped_bars(ax, rows, "scheme", "tick", storage)
        theirs = printed(claims, rows["scheme"], rows["case"] + f", {storage}")
        ax.plot(places, theirs, label="paper", **style.published())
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
        rows = table[table["check"].isin(checks)].sort_values("check", kind="stable")
        places = grouped_bars(ax, rows.assign(tick=rows["check"] + " check"), "scheme", "tick")
        ax.errorbar(
            places, rows["measured"], style.reach(rows), label="measured, 95%", **style.DOTS
        )
        style.label(ax, y="Share of rejections (%)")
    left.set_title("Bars are the model's", fontsize=style.FONT_SIZE, loc="left")
    return style.finish(fig, columns=5)
