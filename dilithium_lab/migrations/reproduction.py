"""A reproduction that release 0.1.0 pickled."""

from typing import Any


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """Its claims gain the newer columns. An erratum's cause was only in its note."""
    claims = state["claims"]
    cause = claims["note"].where(claims["verdict"] == "erratum", "")
    return state | {
        "claims": claims.assign(topic="", cause=cause, size="", remark="", row="", column="")
    }
