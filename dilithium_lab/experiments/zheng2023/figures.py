"""The figures of Zheng et al. Each function's docstring is its caption."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab.experiments.figures import Frames, first_table, printed
from dilithium_lab.results import style


def chances(frames: Frames, claims: pd.DataFrame) -> Figure:
    """r0 passes less often than z in every set (left). The paper's values are a little above the
    exact ones (right)."""
    table = first_table(frames)
    theirs = printed(claims, table["scheme"], table["check"] + " passes")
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


def products(frames: Frames, claims: pd.DataFrame) -> Figure:
    """Much of PSPM's lead is the transform of the secrets, which a signer does only once."""
    table, cycles = first_table(frames), claims.set_index("quantity")["published"]
    fig, (ax,) = style.figure(height=2.4)
    for index, (baseline, part) in enumerate(table.groupby("the NTT's secrets", sort=False)):
        places, reach = range(len(part)), style.reach(part, "saved (%)")
        look = {"label": f"ours, secrets {baseline}", **style.points(index)}
        ax.errorbar(part["saved (%)"], places, xerr=reach, **look)
    cells = list(zip(part["product"], part["back end"], strict=True))
    theirs = [100 * (1 - cycles[f"{p} PSPM {b}"] / cycles[f"{p} NTT {b}"]) for p, b in cells]
    ax.plot(theirs, places, label="paper", **style.published())
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.set_yticks(places, [", ".join(cell) for cell in cells])
    ax.set_ylim(len(cells) - 0.5, -0.5)
    style.label(ax, "Time that PSPM saves over the NTT (%)")
    return style.finish(fig)
