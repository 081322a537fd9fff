"""`Recovery` as release 0.1.0 pickled it."""

from typing import Any


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """It was always by least squares."""
    return state | {"_broken": None}
