"""The figures of Ravi's slides. Each function's docstring is its caption."""

import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab.experiments.figures import Frames, first_table, grouped_bars
from dilithium_lab.results import style

_SETTINGS = {"p": "Edge weight p of U", "sigma": "Edge width σ of D (values of |y|)"}


def work(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Early evaluation does no work beyond the polynomial that fails."""
    fig, axes = style.figure(1, 2, height=2.8)
    for ax, column in zip(axes, ("products", "coefficients"), strict=True):
        for index, (label, part) in enumerate(first_table(frames).groupby("checking")):
            positions = part["first failing polynomial"]
            look = style.points(index) | style.line(index)
            ax.plot(positions, part[column], label=label, **look)
        ax.set_xticks(positions)
        ax.set_ylim(bottom=0)
        style.label(ax, "First polynomial of z that fails", f"Mean {column} formed")
    return style.finish(fig)


def densities(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The masks that the signer draws follow the intended weights beyond γ1 − β."""
    fig, axes = style.figure(1, 2, height=2.8, sharey=True)
    for ax, (mask, curve) in zip(axes, frames["weights"].groupby("mask"), strict=True):
        bins = frames["bins"][frames["bins"]["mask"] == mask]
        middles, reach = (bins["from"] + bins["to"]) / 2, style.reach(bins)
        ax.plot(curve["depth"], curve["weight"], label="intended weight", **style.line(0))
        ax.errorbar(middles, bins["measured"], reach, label="drawn, 95%", **style.points(1))
        title = str(mask).replace("sigma=", "D, σ = ").replace("p=", "U, p = ")
        style.label(ax, "|y| − (γ1 − β)", title=title)
    axes[0].set(ylabel="Density (inner values = 1)", ylim=(0, None))
    return style.finish(fig)


def iterations(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The thinner the edge (to the left), the fewer attempts a signature takes."""
    table, model = first_table(frames), frames["model"]
    fig, axes = style.figure(1, 2, sharey=True)
    for ax, parameter in zip(axes, _SETTINGS, strict=True):
        for index, (scheme, part) in enumerate(_of(table, parameter).groupby("scheme")):
            curve = _of(model[model["scheme"] == scheme], parameter)
            ax.plot(curve["setting"], curve["model"], **style.line(index))
            look, reach = style.points(index), style.reach(part)
            ax.errorbar(part["setting"], part["measured"], reach, label=scheme, **look)
        style.label(ax, _SETTINGS[parameter])
    title = "Lines: model. Points: measured, 95%"
    style.label(axes[0], _SETTINGS["p"], "Mean attempts per signature", title)
    return style.finish(fig)


def time(frames: Frames, claims: pd.DataFrame) -> Figure:
    """The time follows the attempts. At p = 1 none is saved, and the sampler costs time."""
    fig, axes = style.figure(1, 2, sharey=True)
    for ax, (parameter, rows) in zip(axes, first_table(frames).groupby("parameter"), strict=True):
        ax.axhline(0, color=style.GREY, linewidth=0.8)
        for index, (scheme, part) in enumerate(rows.groupby("scheme")):
            look, reach = style.points(index) | style.line(index), style.reach(part, "saved (%)")
            ax.errorbar(part["setting"], part["saved (%)"], reach, label=scheme, **look)
        style.label(ax, _SETTINGS[str(parameter)])
    style.label(axes[0], _SETTINGS["p"], "Time saved against Ref (%)", "Measured, 95%")
    return style.finish(fig)


def speedup(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Only the most skewed mask comes near the slides' 38%, which is the upper line."""
    table = first_table(frames)
    fig, (ax,) = style.figure()
    places = grouped_bars(ax, table, "technique", "scheme", "saved (%)")
    reach = style.reach(table, "saved (%)")
    ax.errorbar(places, table["saved (%)"], reach, fmt="none", color=style.BLACK)
    for value in claims["published"].dropna():
        ax.axhline(value, color=style.BLACK, ls="--", lw=0.8, label="the slides' claims")
    style.label(ax, y="Time saved against Ref (%)", title="Measured, 95%")
    return style.finish(fig, columns=3)


def leakage(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Every setting leaks, and within each family, the one that saves more leaks sooner."""
    fig, (ax,) = style.figure()
    for index, (parameter, family) in enumerate((("p", "U"), ("sigma", "D"))):
        part = _of(first_table(frames), parameter)
        saved, needed = part["attempts saved (%)"], part["signatures to see the skew"]
        symbol, look = parameter.replace("sigma", "σ"), style.points(index) | style.line(index)
        ax.plot(saved, needed, label=f"{family}({symbol})", **look)
        for setting, x, y in zip(part["setting"], saved, needed, strict=True):
            text = f"{symbol} = {setting:g}"
            ax.annotate(text, (x, y), (4, 4), textcoords="offset points", fontsize=7)
    ax.set_yscale("log")
    ax.margins(0.08)
    style.label(ax, "Attempts saved (%)", "Signatures until the skew reaches 5σ", "Modelled")
    return style.finish(fig)


def _of(frame: pd.DataFrame, parameter: str) -> pd.DataFrame:
    return frame[frame["parameter"] == parameter]
