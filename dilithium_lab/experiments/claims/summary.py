"""What a reader sees first: the headlines, and the counts of verdicts."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from dilithium_lab.experiments.claims.rows import Claim
from dilithium_lab.experiments.claims.verdicts import EVIDENCE, MEANINGS

_HEADLINE_COLUMNS = [
    *("paper", "claim", "published", "ours", "verdict"),
    *("unit", "low", "high", "evidence", "method", "backend", "samples", "artifact", "printed"),
    "note",
]


def count_verdicts(claims: Iterable[Claim]) -> dict[str, int]:
    """Published figures by verdict, each once. Our own checks count only if they went wrong."""
    counts = Counter(
        claim.verdict
        for claim in claims
        if not claim.repeats and (claim.printed or claim.verdict != "reproduced")
    )
    return {verdict: counts[verdict] for verdict in MEANINGS}


def count_by_evidence(claims: list[Claim]) -> dict[str, dict[str, int]]:
    """`count_verdicts` for each kind of evidence."""
    return {kind: count_verdicts(c for c in claims if c.evidence == kind) for kind in EVIDENCE}


def count_unseen_repeats(claims: list[Claim]) -> None:
    """Lets a repeated figure count if the row that it repeats is not among one paper's `claims`."""
    artifacts = {claim.artifact.partition("/")[2] for claim in claims}
    stand_ins: dict[str, str] = {}
    for claim in claims:
        if (first := claim.repeats) and first.partition("|")[0] not in artifacts:
            claim.repeats = stand_ins.get(first, "")
            own = f"{claim.artifact.partition('/')[2]}|{claim.scheme}|{claim.quantity}"
            stand_ins.setdefault(first, own)


def headlines(claims: pd.DataFrame) -> pd.DataFrame:
    """The rows of claims.csv that an abstract or a conclusion rests on."""
    if "headline" not in claims:  # pickled by release 0.1.0
        return pd.DataFrame(columns=_HEADLINE_COLUMNS)
    rows = claims[claims["headline"] != ""]
    rows = rows.assign(
        paper=[artifact.partition("/")[0] for artifact in rows["artifact"]],
        claim=rows["headline"],
        ours=rows["measured"].fillna(rows["model"]),
    )
    return rows[_HEADLINE_COLUMNS].reset_index(drop=True)


def headline_text(table: pd.DataFrame) -> list[dict[str, str]]:
    """The five main columns of `headlines`, with units and 95% limits."""
    return [
        {
            "paper": row["paper"],
            "claim": row["claim"],
            "published": f"{row['printed']} {row['unit']}".strip(),
            "ours": _ours(row),
            "verdict": row["verdict"],
        }
        for row in table.to_dict("records")
    ]


def _ours(row: dict[Any, Any]) -> str:
    if math.isnan(row["ours"]):
        return ""
    digits = 1 if row["unit"] == "%" else 2
    value, low, high = (f"{row[name]:.{digits}f}" for name in ("ours", "low", "high"))
    return f"{value} {row['unit']}".strip() + f" [{low}, {high}]" * (low != high)
