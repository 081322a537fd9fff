"""What a reader sees of claims.csv: a sentence for each paper, the headlines, and the counts."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from dilithium_lab.experiments.claims.claim import Claim, as_frame
from dilithium_lab.experiments.claims.verdicts import EVIDENCE, MEANINGS, SIZES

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


def grouped(claims: Iterable[Claim], attribute: str) -> dict[str, list[Claim]]:
    """The claims that have each value of it, in their order."""
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        groups.setdefault(getattr(claim, attribute), []).append(claim)
    return groups


def errata(claims: Iterable[Claim]) -> dict[str, list[Claim]]:
    """By cause."""
    return grouped((claim for claim in claims if claim.verdict == "erratum"), "cause")


def counted(claims: list[Claim]) -> list[Claim]:
    """Each published figure once, and errata once for each cause. Our own checks count only if
    they went wrong."""
    again = {id(claim) for rows in errata(claims).values() for claim in rows[1:]}
    return [c for c in claims if not (c.repeats or c.is_passed_check or id(c) in again)]


def count_labels(claims: list[Claim]) -> Counter[str]:
    """How many that count have each label."""
    return Counter(claim.label for claim in counted(claims))


def count_verdicts(claims: list[Claim]) -> pd.DataFrame:
    """A row for each paper, with the reproduced figures by their evidence too."""
    table = []
    for paper, rows in grouped(claims, "paper").items():
        found = grouped(counted(rows), "verdict")
        evidence = Counter(claim.evidence for claim in found.get("reproduced", ()))
        table.append(
            {"paper": paper}
            | {name: len(found.get(name, ())) for name in MEANINGS if name not in SIZES}
            | {f"reproduced_{kind}": evidence[kind] for kind in EVIDENCE}
        )
    return pd.DataFrame(table)


def sentence(claims: list[Claim]) -> str:
    """What became of one paper's numbers."""
    found, impacts = count_labels(claims), Counter(claim.impact for claim in counted(claims))

    def some(number: int, one: str, many: str) -> list[str]:
        return [f"{number} {one if number == 1 else many}"] if number else []

    holding = found["reproduced"] + found["same-trend"]
    judged = holding + found["larger"] + found["smaller"] + found["differs"]
    others = [
        *some(found["larger"], "effect is larger here", "effects are larger here"),
        *some(found["smaller"], "effect is smaller", "effects are smaller"),
        *some(found["differs"], "number differs", "numbers differ"),
    ]
    clauses = some(found["failed"], "check failed, by a bug of ours", "failed, by a bug of ours")
    clauses += [f"{holding} of the {judged} numbers that we compared hold"] * bool(judged)
    clauses += [", ".join(others)] * bool(others)
    if unjudged := found["inconclusive"] + found["not-run"]:
        clauses.append(f"{unjudged} could not be judged in this run")
    if errors := some(found["erratum"] - impacts["copy"], "error", "errors"):
        weighty = some(impacts["conclusion"], "changes", "change") or ["none changes"]
        clauses.append(f"we found {errors[0]}, of which {weighty[0]} a conclusion")
    if in_copy := some(impacts["copy"], "fault", "faults"):
        clauses.append(f"our copy of its listings has {in_copy[0]}")
    return f"{'; '.join(clauses) or 'it prints no number here to compare'}."


def headlines(claims: list[Claim]) -> list[Claim]:
    """The claims that an abstract, a conclusion or a topic rests on, topic by topic."""
    topics = grouped((claim for claim in claims if claim.headline), "topic")
    return [claim for topic in TOPICS | topics for claim in topics.get(topic, ())]


def headline_table(claims: list[Claim]) -> pd.DataFrame:
    """The rows of headlines.csv. `ours` is the value that was judged."""
    table = as_frame(rows := headlines(claims)).assign(paper=[claim.paper for claim in rows])
    table["claim"], table["ours"] = table["headline"], table["model"].fillna(table["measured"])
    return table[_HEADLINE_COLUMNS]
