"""`LeakageModel` as release 0.1.0 pickled it."""

from typing import Any


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """Its cached densities had another layout, and are worked out again."""
    return {name: value for name, value in state.items() if name not in ("_z", "_r0")}
