"""`Leakage` as release 0.1.0 pickled it."""

from typing import Any

from dilithium_lab.bias.result import Leakage


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """It kept its whole tally, which is tested again. The decoy tests find no samples there."""
    return vars(Leakage(state["_workload"], state["_tally"]))
