"""The attributes of results that release 0.1.0 pickled, as today's classes hold them."""

from typing import Any


def upgraded(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """`Result.__setstate__` calls this for a pickle that names no version."""
    match kind.__name__:
        case "Findings":  # It did not keep the back end that searched.
            return state | {"backend": "unknown"}
        case "Leakage":  # Its tally is tested again, where the decoy tests find no samples.
            sigmas = {name: value for name, value in state.items() if name.endswith("_sigma")}
            return {**vars(kind(state["_workload"], state["_tally"])), **sigmas}
        case "LeakageModel":  # Its cached densities had another layout.
            return {name: value for name, value in state.items() if name not in ("_z", "_r0")}
        case "Recovery":  # It was always by least squares.
            return state | {"_broken": None}
        case "Reproduction":  # An erratum's cause was only in its note.
            claims = state["claims"]
            cause = claims["note"].where(claims["verdict"] == "erratum", "")
            claims = claims.assign(topic="", cause=cause, size="", remark="", row="", column="")
            return state | {"claims": claims}
    return state
