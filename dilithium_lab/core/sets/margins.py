"""How an attempt stands to the bounds of its four checks, in words."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dilithium_lab.core.sets.parameters import Parameters


class Margin(NamedTuple):
    """`excess` is 1 for the least value that fails, and 0 for the most that passes."""

    excess: int
    text: str


def margins(s: Parameters, values: Mapping[str, Any]) -> dict[str, Margin]:
    """For each check by its outcome's name, from an attempt's values."""
    norms = {
        "z": ("z", values["norm_z"], "gamma1 - beta", s.gamma1 - s.beta),
        "r0": ("r0", values["norm_r0"], "gamma2 - beta", s.gamma2 - s.beta),
        "ct0": ("c t0", values["norm_ct0"], "gamma2", s.gamma2),
    }
    hints = values["hint_weight"]
    return {
        check: Margin(norm - bound + 1, f"|{name}| reaches {norm}, and {formula} is {bound}")
        for check, (name, norm, formula, bound) in norms.items()
    } | {"hint": Margin(hints - s.omega, f"it has {hints} hints, and omega is {s.omega}")}
