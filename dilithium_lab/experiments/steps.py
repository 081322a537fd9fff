"""The gain of a whole program, taken apart into steps that each change one thing."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from dilithium_lab.results.statistics import Measurement, saving

STEPS = "What each step saves of the cost before it"  # the caption of their table


def step_by_step(costs: Mapping[str, Measurement]) -> list[dict[str, Any]]:
    """A row for each cost but the first. Each is named for what it adds to the one before."""
    return [
        {"step": step, **saving(after, before)}
        for (_, before), (step, after) in pairwise(costs.items())
    ]


def in_words(steps: Sequence[Mapping[str, Any]]) -> str:
    """Those rows as a sentence, for `Finding.computed`."""
    parts = ", ".join(f"{step['step']} {step['saved (%)']:.1f}%" for step in steps)
    return f"Each step saves this much of the cost before it: {parts}." if steps else ""
