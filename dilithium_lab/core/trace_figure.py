"""How far each attempt of one signature was from the bounds."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from dilithium_lab.results import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dilithium_lab.core.trace import Trace


def draw_margins(trace: Trace) -> Figure:
    """A panel for each check. A value passes if its excess is at most 0."""
    s = trace.scheme
    excesses = {
        "‖z‖∞ − (γ₁ − β − 1)": [a.norm_z - (s.gamma1 - s.beta - 1) for a in trace],
        "‖r₀‖∞ − (γ₂ − β − 1)": [a.norm_r0 - (s.gamma2 - s.beta - 1) for a in trace],
        "‖c·t₀‖∞ − (γ₂ − 1)": [a.norm_ct0 - (s.gamma2 - 1) for a in trace],
        "hints − ω": [a.hint_weight - s.omega for a in trace],
    }
    fig, axes = style.figure(2, 2, height=4.2, sharex=True)
    for index, (ax, (name, values)) in enumerate(zip(axes, excesses.items(), strict=True)):
        excess = np.array(values)
        ax.axhline(0, color=style.GREY, linewidth=0.9, label="the most that passes")
        for series, (label, chosen) in enumerate(
            {"passes": excess <= 0, "fails": excess > 0}.items()
        ):
            ax.plot(np.flatnonzero(chosen), excess[chosen], label=label, **style.points(series))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        style.label(ax, "attempt" if index >= 2 else "", name)
    fig.suptitle(style.literal(trace._caption()), fontsize=style.FONT_SIZE)
    style.legend(fig)
    return fig
