"""`Leakage` as release 0.1.0 pickled it."""

from typing import Any

from dilithium_lab.bias import decoys


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """It had no decoy tests, so they have no samples, and its verdict is worked out again."""
    kept = {name: value for name, value in state.items() if name != "verdict"}
    return kept | {"_decoy_findings": list(decoys.findings(state["scheme"], {}))}
