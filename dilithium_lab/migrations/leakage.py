"""`Leakage` as release 0.1.0 pickled it."""

from typing import Any

from dilithium_lab.bias.result import SIGMAS, Leakage


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """Its tally is tested again, where the decoy tests find no samples. Its sigmas stay."""
    return vars(Leakage(state["_workload"], state["_tally"])) | {n: state[n] for n in SIGMAS}
