"""The edge of z, and what the shortcuts gain against how soon they show."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from dilithium_lab.core.strategies import GaussianEdge, Strategy, ThinnedEdge
from dilithium_lab.results import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from dilithium_lab.bias.leakage import Leakage
    from dilithium_lab.bias.tradeoff import Tradeoff

_Z95 = 1.96
_FAMILIES = ("nonce policies", "thinned edge", "Gaussian edge")
_DEPTH = "depth: γ₁ − β − 1 − |z|"


def draw_edge(result: Leakage) -> Figure:
    """The two tests, depth by depth."""
    fig, (left, right) = style.figure(1, 2, sharex=True)
    rows = result.histogram
    depth, uniform = rows.index, rows["uniform"]
    measured = {"label": "measured, 95% interval", **style.points(0), "markersize": 2.5}
    for ax, level in ((left, 1), (right, 0)):
        ax.axvspan(-0.5, result.model.edge_width - 0.5, color="#EEEEEE", label="tested")
        ax.axhline(level, color=style.GREY, linewidth=0.9, label="unbiased")
    left.errorbar(
        depth, rows["count"] / uniform, _Z95 * np.sqrt(rows["model"]) / uniform, **measured
    )
    left.plot(depth, rows["model"] / uniform, label="model", zorder=3, **style.line(1))
    right.errorbar(depth, rows["push"], _Z95 * rows["push_error"], **measured)
    style.label(left, _DEPTH, "count ÷ uniform count", f"Edge: {result.edge_sigma:+.1f}σ")
    title = f"Correlation: {result.correlation_sigma:+.1f}σ"
    style.label(right, _DEPTH, "mean of sign(z) · (c·s₁)", title)
    fig.suptitle(style.literal(result._caption()), fontsize=style.FONT_SIZE)
    style.legend(fig)
    return fig


def _family_and_label(strategy: Strategy) -> tuple[int, str]:
    if strategy.nonce == "fresh" and isinstance(strategy.mask, ThinnedEdge):
        return 1, f"p={strategy.mask.p:g}"
    if strategy.nonce == "fresh" and isinstance(strategy.mask, GaussianEdge):
        return 2, f"σ={strategy.mask.sigma:g}"
    return 0, strategy.name


def _draw_strategy(ax: Axes, row: dict[str, Any], family: int, x: float) -> float:
    """Returns the height at which it is drawn."""
    timed = row["time_saved"] is not None
    y = 100 * float(row["time_saved"] if timed else row["model_hashing_saved"])
    limits = (
        [[y - 100 * row["time_saved_low"]], [100 * row["time_saved_high"] - y]] if timed else None
    )
    ax.errorbar([x], [y], limits, label=_FAMILIES[family], **style.points(family))
    if row["signatures_to_skew"]:
        hollow = {**style.published(), "marker": "o", "markersize": 8, "markeredgewidth": 0.7}
        ax.plot(row["signatures_to_skew"], y, label="from the measured skew", **hollow)
    return y


def _spread(heights: list[float], gap: float) -> list[float]:
    """The heights, raised where they would be closer than `gap`."""
    placed = list(heights)
    order = np.argsort(heights)
    for below, above in pairwise(order):
        placed[above] = max(placed[above], placed[below] + gap)
    return placed


def draw_tradeoff(tradeoff: Tradeoff) -> Figure:
    """Leaking strategies on the left by when they show; the others on the right."""
    fig, (skewed, clean) = style.figure(1, 2, height=3.8, sharey=True, width_ratios=[3, 1.25])
    rows, unskewed = tradeoff.to_list(), []
    for result, row in zip(tradeoff.results, rows, strict=True):
        family, name = _family_and_label(result.strategy)
        x = row["model_signatures_to_skew"] or row["signatures_to_skew"]
        y = _draw_strategy(skewed if x else clean, row, family, x or 0)
        if x:
            below = family == 1  # the two families of masks cross
            skewed.annotate(
                style.literal(name),
                (x, y),
                xytext=(-4, -11) if below else (5, 5),
                textcoords="offset points",
                ha="right" if below else "left",
                fontsize=style.FONT_SIZE - 2,
            )
        else:
            unskewed.append((style.literal(name), y))
    skewed.set_xscale("log")
    skewed.margins(0.1)
    if len(unskewed) == len(rows):
        skewed.set_xlim(1e3, 1e8)
    heights = _spread([y for _, y in unskewed], 0.045 * np.ptp(skewed.get_ylim()))
    for (name, _), y in zip(unskewed, heights, strict=True):
        clean.text(0.12, y, name, va="center", fontsize=style.FONT_SIZE - 2)
    clean.set(xlim=(-0.15, 1.3), xticks=[])

    first = tradeoff.results[0]
    hashing = "AES blocks" if first.scheme.aes else "Keccak permutations"
    saved = (
        f"time saved on {first.backend}" if tradeoff.time_saved else f"{hashing} saved, modelled"
    )
    title = style.literal(f"{first.scheme.name}, {first.signatures:,} signatures of each")
    style.label(skewed, "signatures until a 5σ skew, modelled", f"{saved} (%)", title)
    style.label(clean, title="No skew modelled or seen")
    style.legend(fig)
    return fig
