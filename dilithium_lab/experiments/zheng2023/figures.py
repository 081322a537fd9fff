"""The figures of Zheng et al."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab.experiments.figures import Frames, beside, first_table, printed
from dilithium_lab.results import style


def chances(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The chance of passing each check, and the distance of each value from the model's."""
    table = first_table(frames)
    theirs = printed(claims, zip(table["scheme"], table["check"] + " passes", strict=True))
    fig, (left, right) = style.figure(1, 2, height=2.8, sharey=True)
    places = np.arange(len(table))
    left.barh(places, table["model"], 0.6, label="model", color=style.SKY)
    left.plot(theirs, places, label="paper", **style.published())
    left.set_yticks(places, table["scheme"] + ", " + table["check"])
    left.invert_yaxis()
    style.label(left, "Chance that the check passes")
    right.axvline(0, color=style.SKY)
    right.plot(theirs - table["model"], places, **style.published())
    distance = table["measured"] - table["model"]
    right.errorbar(distance, places, xerr=style.reach(table), label="measured", **style.points(1))
    style.label(right, "Distance from the model")
    return style.finish(fig)


def profile(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Each function's share of each operation."""
    fig, axes = style.figure(1, 3, height=2.5, sharex=True, sharey=True)
    for ax, (name, part) in zip(
        axes, first_table(frames).groupby("operation", sort=False), strict=True
    ):
        cells = [(claims["scheme"].iloc[0], f"{name}: {function}") for function in part["function"]]
        beside(ax, part["function"], part["measured"], printed(claims, cells), style.reach(part))
        style.label(ax, "Share of the time (%)", title=str(name))
    return style.finish(fig)


def products(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Each method's time as a share of the NTT's on AVX2."""
    fig, axes = style.figure(1, 2, height=2.3, sharex=True, sharey=True)
    cells = claims.set_index("quantity")
    methods = ["NTT AVX2", "PSPM AVX2", "NTT AVX-512", "PSPM AVX-512"]
    for ax, product in zip(axes, ("c·s1", "c·s2"), strict=True):
        part = cells.loc[[f"{product} {method}" for method in methods]]
        ours = part[["measured", "low", "high"]] / part["measured"].iloc[0]
        theirs = part["published"] / part["published"].iloc[0]
        beside(ax, methods, ours["measured"], theirs, style.reach(ours))
        style.label(ax, "Time ÷ that of the NTT on AVX2", title=product)
    return style.finish(fig)


def speed_ups(frames: Frames, claims: pd.DataFrame) -> Figure:
    """How many times faster than C each vector kernel is."""
    names = first_table(frames)["kernel"]
    fig, axes = style.figure(1, 2, height=3.6, sharex=True, sharey=True)
    for ax, column in zip(axes, ("AVX2", "AVX-512"), strict=True):
        part = claims.set_index("quantity").reindex(names + f" {column} speed-up")
        places = range(len(names))
        ax.axvline(1, color=style.GREY, linewidth=0.8)
        ax.plot(part["published"], places, label="paper", **style.published())
        ax.errorbar(
            part["measured"], places, xerr=style.reach(part), label="ours", **style.points(0)
        )
        style.logarithmic(ax, "x")
        ax.set_yticks(places, names)
        style.label(ax, "Times faster than C", title=column)
    axes[0].invert_yaxis()
    return style.finish(fig)


def whole(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Our time on each back end, and what AVX-512 saves over AVX2 beside the paper's figure."""
    table = first_table(frames)
    fig, (left, right) = style.figure(1, 2, height=3.3, sharey=True)
    places = np.arange(len(table))
    for index, column in enumerate(name for name in table.columns if name.endswith(" (µs)")):
        if table[column].notna().any():
            left.plot(table[column], places, label=column[:-5], **style.points(index))
    style.logarithmic(left, "x")
    left.set_yticks(places, table["scheme"] + " " + table["operation"])
    left.invert_yaxis()
    style.label(left, "Our mean time (µs)")
    theirs = printed(
        claims, zip(table["scheme"], table["operation"] + " saving over AVX2", strict=True)
    )
    right.plot(theirs, places, label="paper", **style.published())
    if "saved (%)" in table:
        limits = style.reach(table, "saved (%)")
        right.errorbar(table["saved (%)"], places, xerr=limits, **style.points(2))
    right.axvline(0, color=style.GREY, linewidth=0.8)
    style.label(right, "Saved by AVX-512 over AVX2 (%)")
    return style.finish(fig, columns=5)


def lanes(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The bits that a vector's lanes take, against the size of a word."""
    table = first_table(frames)
    fig, (ax,) = style.figure(height=2.9)
    for index, (product, part) in enumerate(table.groupby("product", sort=False)):
        places = np.arange(len(part)) + 0.2 * (index - 1.5)
        ax.bar(places, part["bits for r lanes"], 0.2, label=product, **style.bars(index))
    for index, bits in enumerate((32, 64)):
        dashes = style.LINES[index + 1]
        ax.axhline(bits, label=f"{bits}-bit word", color=style.BLACK, linestyle=dashes, linewidth=1)
    ax.set_xticks(range(len(part)), part["scheme"])
    style.label(ax, y="Bits for r lanes")
    return style.finish(fig, columns=6)


def reach(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The results of the tailored reduction, within the proposition's bounds."""
    results = frames["results"]
    fig, (ax,) = style.figure(height=2.8)
    ax.plot(results["z"] / 2**40, results["r"] / 2**31, label="the kernel", **style.line(0))
    for bound in claims.loc[claims["quantity"].str.endswith(" r"), "published"]:
        ax.axhline(bound / 2**31, color=style.BLACK, linestyle="--", label="the paper's bounds")
    style.label(ax, "Input z / $2^{40}$", "Result r / $2^{31}$")
    return style.finish(fig)


def faults(frames: Frames, claims: pd.DataFrame) -> Figure:
    """How often each listing goes wrong in our copy."""
    table = first_table(frames)
    fig, (ax,) = style.figure(height=2.6)
    for index, (method, part) in enumerate(table.groupby("method", sort=False)):
        ax.plot(part["as printed (%)"], part.index, label=method, **style.points(index))
    style.logarithmic(ax, "x")
    ax.set_yticks(table.index, table["fault"])
    ax.invert_yaxis()
    style.label(ax, "In our copy (%)")
    return style.finish(fig)
