"""The attempts of the messages that a search found."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from dilithium_lab.results import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dilithium_lab.search.findings import Findings
    from dilithium_lab.theory import LoopModel


def draw_attempts(findings: Findings, model: LoopModel) -> Figure:
    """Their histogram and their tail, against those of all messages by the model."""
    fig, (left, right) = style.figure(1, 2, sharex=True)
    attempts = list({found.message: found.attempts for found in findings}.values())
    levels = np.arange(1, max(attempts) + 3)
    counts = np.bincount(attempts, minlength=len(levels) + 1)[1:]
    left.bar(levels, counts, label="found", **style.bars(0))
    left.plot(levels, len(attempts) * model.pmf(levels), label="model", **style.line(1))
    seen = levels[counts > 0]
    right.semilogy(levels, model.sf(levels - 1), **style.line(1))
    right.plot(seen, counts[::-1].cumsum()[::-1][seen - 1] / len(attempts), **style.points(0))
    title = style.literal(f"{len(attempts):,} {model.scheme.name} messages")
    style.label(left, "attempts", "messages", title)
    style.label(right, "attempts", "share with at least so many")
    style.legend(fig)
    return fig
