"""Figures of one simulation, and of strategies side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dilithium_lab import theory
from dilithium_lab.results import style

if TYPE_CHECKING:
    from dilithium_lab.simulation import Simulation

_MEASURED = "measured, 95% interval"
_MOST_POINTS = 40
_KINDS = ("standard", "compatible", "biased")


def _tail(ax: Axes, run: Simulation, model: theory.LoopModel) -> None:
    table = run.attempts
    steps = np.arange(1, len(table) + 1)
    ax.plot(steps, model.sf(steps), label="model, over all keys", **style.line(1))
    seen = table[table["cdf"] < 1].iloc[:: len(table) // _MOST_POINTS + 1]
    beyond = 1 - seen["cdf"]
    bars = style.reach(seen, "cdf")[::-1]
    ax.errorbar(seen["attempts"], beyond, bars, label=_MEASURED, **style.points(0))
    ax.set_yscale("log")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    style.label(ax, "attempts n", "share of signatures that need more", "Attempts")


def _beside_model(ax: Axes, table: pd.DataFrame, column: str, modelled: list[float]) -> None:
    places = np.arange(len(table))
    ax.hlines(modelled, places - 0.35, places + 0.35, color=style.line(1)["color"], linewidth=1.3)
    bars = style.reach(table, column)
    ax.errorbar(places, table[column], bars, **style.points(0))
    ax.set_xticks(places, [str(name) for name in table.index])


def draw_simulation(run: Simulation) -> Figure:
    """The tail of the attempts, their outcomes and the masks' lifetimes, each beside the model."""
    model = theory.loop(run.scheme, run.strategy)
    fig, (tail, outcomes, lifetimes) = style.figure(1, 3, width_ratios=(3, 2.2, 2))
    _tail(tail, run, model)
    shares = [count / model.mean_attempts for count in (1, *model.rejections.values())]
    _beside_model(outcomes, run.outcomes, "share", shares)
    style.label(outcomes, "outcome", "share of attempts", "Outcomes")
    _beside_model(lifetimes, run.lifetimes, "mean", model.lifetimes)
    lifetimes.set_ylim(0, 1.1 * lifetimes.get_ylim()[1])
    style.label(lifetimes, "polynomial of y", "attempts served by one draw", "Mask lifetimes")
    title = f"{run.scheme.name}, {run.strategy.name}: {run.signatures:,} signatures"
    fig.suptitle(style.literal(title), fontsize=style.FONT_SIZE)
    style.legend(fig)
    return fig


def draw_comparison(table: pd.DataFrame, title: str) -> Figure:
    """A panel for each cost, with a bar for each strategy in the colour of its kind."""
    stream = "aes_blocks" if table["aes_blocks"].any() else "keccak"
    panels = {
        "attempts": "attempts",
        stream: "AES blocks" if stream == "aes_blocks" else "Keccak permutations",
        "inverse_ntt": "inverse NTTs",
        "products": "products with c",
        "time_us": "time (µs)",
        "memory_kib": "key and workspace (KiB)",
    }
    memory = table["memory_bytes"] / 1024
    table = table.assign(memory_kib=memory, memory_kib_low=memory, memory_kib_high=memory)
    fig, axes = style.figure(2, 3, height=2 + 0.4 * len(table), sharey=True)
    places = np.arange(len(table))
    for ax, (name, label) in zip(axes, panels.items(), strict=True):
        value = table[name].to_numpy()
        bars = np.array(
            style.reach(table.assign(low=table[f"{name}_low"], high=table[f"{name}_high"]), name)
        )
        for index, kind in enumerate(_KINDS):
            if (rows := (table["kind"] == kind).to_numpy()).any():
                look = style.bars((0, 2, 1)[index])
                ax.barh(places[rows], value[rows], xerr=bars[:, rows], label=kind, **look)
        if value.min() > 0 and value.max() > 10 * value.min():
            ax.set_xscale("log")
            ax.set_xlim(left=10 ** np.floor(np.log10(value.min() / 1.5)))
        style.label(ax, label)
    mixed = table["backend"].nunique() > 1
    names = table.index + " (" + table["backend"] + ")" if mixed else table.index
    axes[0].set_yticks(places, [style.literal(name) for name in names])
    axes[0].invert_yaxis()
    where = "" if mixed else f", on {table['backend'].iloc[0]}"
    fig.suptitle(style.literal(f"{title}: one signature{where}"), fontsize=style.FONT_SIZE)
    style.legend(fig)
    return fig
