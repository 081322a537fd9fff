"""Which strategies cannot run on which schemes, and why."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dilithium_lab.core.schemes import Scheme
    from dilithium_lab.core.strategies import Strategy


def refuse_impossible(strategy: Strategy, scheme: Scheme) -> None:
    """Raise ValueError, with the reason, if `strategy` cannot sign for `scheme`."""
    if strategy.memory != "full" or strategy.product in ("small-ntt", "kronecker"):
        raise ValueError(f"{strategy.name} is not built for {scheme.name}")
