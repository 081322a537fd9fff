"""What a reader sees of claims.csv: a sentence for each paper, the headlines, and the counts."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from dilithium_lab.experiments.claims.rows import Claim
from dilithium_lab.experiments.claims.verdicts import EVIDENCE, MEANINGS, SIZES
from dilithium_lab.results.tables import cell_text, plus_minus

# The topics that come first, each with its title and the artifact that has its figure.
TOPICS = {
    "rejection-rates": ("Rejection rates", "ravi2019/rejections"),
    "repetitions": ("The distribution of repetitions", "ravi2019/fig3"),
    "precomputation": ("The memory of precomputation", "ravi2019/table6"),
    "nonce-reuse": ("Nonce reuse", "sprenkels2020/table1"),
    "check-order": ("The order of the checks", "zheng2023/table2"),
}
_HEADLINE_COLUMNS = [
    *("paper", "claim", "published", "ours", "verdict"),
    *("unit", "low", "high", "evidence", "method", "backend", "samples", "artifact", "printed"),
    *("note", "topic", "size"),
]
_HOLDING = ["reproduced", "same-trend"]
_BOUNDS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}
_Row = Mapping[Any, Any]


def by_paper(claims: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each paper, in their order."""
    papers = [artifact.partition("/")[0] for artifact in claims["artifact"]]
    return {str(paper): rows for paper, rows in claims.groupby(pd.Index(papers), sort=False)}


def counted(claims: pd.DataFrame) -> pd.DataFrame:
    """Each published figure once, and errata once for each cause. Our own checks count only if
    they went wrong."""
    is_own = (claims["printed"] == "") & (claims["verdict"] == "reproduced")
    again = (claims["verdict"] == "erratum") & claims["cause"].duplicated()
    return claims[(claims["repeats"] == "") & ~is_own & ~again]


def count_verdicts(claims: pd.DataFrame) -> pd.DataFrame:
    """A row for each paper, with the reproduced figures by their evidence too."""
    table = []
    for paper, rows in by_paper(claims).items():
        rows = counted(rows)
        evidence = rows["evidence"][rows["verdict"] == "reproduced"]
        table.append(
            {"paper": paper}
            | {name: sum(rows["verdict"] == name) for name in MEANINGS if name not in SIZES}
            | {f"reproduced_{kind}": sum(evidence == kind) for kind in EVIDENCE}
        )
    return pd.DataFrame(table)


def count_unseen_repeats(claims: list[Claim]) -> None:
    """Lets a repeated figure count if the row that it repeats is not among one paper's `claims`."""
    artifacts = {claim.artifact.partition("/")[2] for claim in claims}
    stand_ins: dict[str, str] = {}
    for claim in claims:
        if (first := claim.repeats) and first.partition("|")[0] not in artifacts:
            claim.repeats = stand_ins.get(first, "")
            own = f"{claim.artifact.partition('/')[2]}|{claim.scheme}|{claim.quantity}"
            stand_ins.setdefault(first, own)


def labels(claims: pd.DataFrame) -> pd.Series:
    """The verdicts as a reader is shown them."""
    return claims["size"].where(claims["size"] != "", claims["verdict"])


def sentence(claims: pd.DataFrame) -> str:
    """What became of one paper's numbers."""
    rows = counted(claims)
    found, errata = labels(rows), rows["impact"][rows["verdict"] == "erratum"]

    def count(*names: str) -> int:
        return int(found.isin(names).sum())

    def some(number: int, one: str, many: str) -> list[str]:
        return [f"{number} {one if number == 1 else many}"] if number else []

    judged = count(*_HOLDING, "larger", "smaller", "differs")
    others = [
        *some(count("larger"), "effect is larger here", "effects are larger here"),
        *some(count("smaller"), "effect is smaller", "effects are smaller"),
        *some(count("differs"), "number differs", "numbers differ"),
    ]
    clauses = some(count("failed"), "check failed, by a bug of ours", "failed, by a bug of ours")
    clauses += [f"{count(*_HOLDING)} of the {judged} numbers that we compared hold"] * bool(judged)
    clauses += [", ".join(others)] * bool(others)
    clauses += some(count("inconclusive", "not-run"), *["could not be judged in this run"] * 2)
    for errors in some(sum(errata != "copy"), "error", "errors"):
        weighty = some(sum(errata == "conclusion"), "changes", "change") or ["none changes"]
        clauses.append(f"we found {errors}, of which {weighty[0]} a conclusion")
    if in_copy := some(sum(errata == "copy"), "fault", "faults"):
        clauses.append(f"our copy of its listings has {in_copy[0]}")
    return f"{'; '.join(clauses) or 'it prints no number here to compare'}."


def headline_rows(claims: pd.DataFrame) -> pd.DataFrame:
    """The claims that an abstract, a conclusion or a topic rests on, topic by topic."""
    rows = claims[claims["headline"] != ""]
    order = [*dict.fromkeys([*TOPICS, *rows["topic"]])]
    return rows.sort_values("topic", key=lambda topics: topics.map(order.index), kind="stable")


def headlines(claims: pd.DataFrame) -> pd.DataFrame:
    """The rows of headlines.csv. `ours` is the value that was judged."""
    rows = headline_rows(claims)
    rows = rows.assign(
        paper=[artifact.partition("/")[0] for artifact in rows["artifact"]],
        claim=rows["headline"],
        ours=rows["model"].fillna(rows["measured"]),
    )
    return rows[_HEADLINE_COLUMNS].reset_index(drop=True)


def published_text(row: _Row) -> str:
    """A claim's printed digits, with any bound in words."""
    digits = row["printed"].lstrip("<>=")
    return f"{_BOUNDS.get(row['printed'].removesuffix(digits), '')}{digits}"


def ours_text(row: _Row) -> str:
    """The model's value, with a sampled check of it in brackets; or else the measurement.

    A measurement has the digits that its interval supports.
    """
    measured = plus_minus(row["measured"], row["low"], row["high"])
    if math.isnan(row["model"]):
        return measured
    model = cell_text(row["model"], max(4, len(row["printed"].lstrip("<>=-0.").replace(".", ""))))
    return (
        f"{model} ({measured})" if row["low"] < row["high"] or row["verdict"] == "failed" else model
    )


def with_unit(text: str, unit: str) -> str:
    """The unit follows the first value, if there is one."""
    value, bracket, check = text.partition(" (")
    return text and f"{value}{'' if unit in ('%', '×', '') else ' '}{unit}{bracket}{check}"


def as_read(claims: pd.DataFrame) -> list[dict[str, str]]:
    """Each claim in five columns of text."""
    return [
        {
            "paper": row["artifact"].partition("/")[0],
            "claim": row["headline"] or f"{row['scheme']} {row['quantity']}".strip(),
            "published": with_unit(published_text(row), row["unit"]),
            "ours": with_unit(ours_text(row), row["our_unit"]),
            "verdict": row["size"] or row["verdict"],
        }
        for row in claims.to_dict("records")
    ]
