"""Models of the signing loop, side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dilithium_lab.results import style
from dilithium_lab.theory import LoopModel

_RAREST = 1e-6


def _name(model: LoopModel, models: Sequence[LoopModel]) -> str:
    """The scheme, and whatever else tells the model from the others."""
    parts = [model.scheme.name]
    for field in ("strategy_name", "keys"):
        if len(models) == 1 or len({getattr(other, field) for other in models}) > 1:
            parts.append(getattr(model, field))
    return style.literal(f"{', '.join(parts)}: mean {model.mean_attempts:.2f}")


def draw_models(models: Sequence[LoopModel]) -> Figure:
    """The tail of the number of attempts, and the rejections by each check."""
    fig, (tail, causes) = style.figure(1, 2)
    width = 0.8 / len(models)
    for index, model in enumerate(models):
        attempts = np.arange(model.budget(_RAREST) + 1)
        tail.semilogy(attempts, model.sf(attempts), label=_name(model, models), **style.line(index))
        rejections = model.rejections
        places = np.arange(len(rejections)) - 0.4 + (index + 0.5) * width
        bars = causes.bar(places, list(rejections.values()), width, **style.bars(index))
        causes.bar_label(
            bars, fmt="%.2g", fontsize=6, rotation=90 if len(models) > 1 else 0, padding=2
        )
    tail.set(ylim=(_RAREST, 1.5), xlim=(0, None))
    tail.xaxis.set_major_locator(MaxNLocator(integer=True))
    causes.set_xticks(range(len(rejections)), list(rejections))
    causes.margins(y=0.12)
    style.label(tail, "attempts n", "P(more than n attempts)", "Attempts (model)")
    style.label(causes, "first check to fail", "rejections per signature", "Rejections (model)")
    style.legend(fig, columns=min(len(models), 2))
    return fig
