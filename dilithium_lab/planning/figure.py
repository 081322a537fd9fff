"""A plan: the miss rate against attempts and against time."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from dilithium_lab.planning.result import Plan
from dilithium_lab.results import style

_POINTS = 400


def _finish(ax: Axes, at: float, plan: Plan, lowest: float) -> None:
    """The axis holds logarithms, since a miss rate may be too small for a float."""
    level = plan.log2_miss * math.log10(2)
    ax.plot(at, level, "o", color=style.BLACK, markerfacecolor="none", label="this plan", zorder=4)
    ax.axhline(level, color=style.GREY, linewidth=0.6)
    ax.set(ylim=(lowest, -0.02 * lowest), xlim=(0, None))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"$10^{{{round(power)}}}$"))


def draw_plan(plan: Plan) -> Figure:
    """A curve for the plan's own key, and one for each kind of key in its spread."""
    fig, axes = style.figure(1, 1 if plan.time is None else 2, sharey=True)
    lowest = min(1.15 * plan.log2_miss * math.log10(2), -3)
    log_lowest = lowest * math.log(10)
    for index, (name, model, latency) in enumerate(plan._curves):
        look = style.line(index)
        look.update(label=name, zorder=2 if index else 3)
        attempts = np.unique(np.linspace(0, model._attempts.budget(log_lowest), _POINTS).round())
        axes[0].plot(attempts, model._attempts.log_sf(attempts) / math.log(10), **look)
        if latency:
            times = np.linspace(0, latency.deadline(log_lowest), _POINTS)
            axes[1].plot(times, [latency.log_miss(time) / math.log(10) for time in times], **look)
    _finish(axes[0], plan.attempts, plan, lowest)
    style.label(axes[0], "attempts", "miss rate", "Attempts (model)")
    if plan.time is not None:
        _finish(axes[1], plan.time, plan, lowest)
        style.label(axes[1], style.literal(f"deadline ({plan.unit})"), title="Time (estimate)")
    fig.suptitle(style.literal(f"{plan.scheme}, {plan.strategy}"), fontsize=style.FONT_SIZE)
    style.legend(fig, columns=3)
    return fig
