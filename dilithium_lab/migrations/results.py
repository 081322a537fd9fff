"""The attributes of results that release 0.1.0 pickled, as today's classes hold them."""

from collections.abc import Callable
from typing import Any

State = dict[str, Any]

# By the name of the class. One that is not listed has kept its attributes.
_UPGRADES: dict[str, Callable[[State], State]] = {}


def upgraded(kind: type, state: State) -> State:
    """`Result.__setstate__` calls this for a pickle that names no version."""
    return _UPGRADES.get(kind.__name__, dict)(state)
