"""A reproduction's report: its CSV files, and a page of topics, errata and artifacts."""

import dataclasses
import logging
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab._progress import progress
from dilithium_lab.experiments.claims import summary, verdicts
from dilithium_lab.experiments.claims.findings import IMPACTS, NotRun, Observations
from dilithium_lab.experiments.claims.rows import EFFECT, Claim, Outcome, as_frame
from dilithium_lab.experiments.registry import Artifact, Selection
from dilithium_lab.results.page import Folder, Section, render
from dilithium_lab.results.render import write_csv
from dilithium_lab.results.tables import Table, cell_text

_PRINTED_COLUMNS = [
    *("scheme", "quantity", "printed", "unit"),
    *("model", "measured", "low", "high", "our_unit", "verdict"),
]
_LABELS = {name: text for name, text in verdicts.MEANINGS.items() if name != "direction-only"}
_log = logging.getLogger(__name__)


def write_report(
    out: Path,
    chosen: Selection,
    outcomes: Mapping[str, Outcome],
    claims: Mapping[str, list[Claim]],
    manifest: Mapping[str, Any],
    show_progress: bool,
) -> Path:
    """Writes both CSV files, the figures, the tables and index.html, and returns the page's path.

    A figure that cannot be drawn adds a `failed` row to its artifact's `claims`.
    """
    folder, sections = Folder(out), {}
    _log.info("drawing the report")
    with progress(len(chosen), "Figures", show=show_progress) as advance:
        for id_, (_, artifact) in chosen.items():
            section = _section(id_, artifact, outcomes[id_], manifest)
            sections[id_] = _add(folder, section, artifact, outcomes[id_], claims[id_])
            sections[id_] |= _claims_shown(folder, id_, as_frame(claims[id_]))
            advance(1)
    frame = as_frame([*chain.from_iterable(claims.values())])
    write_csv(Table(frame), out / "claims.csv")
    write_csv(Table(summary.headlines(frame)), out / "headlines.csv")
    rows = summary.by_paper(frame)
    papers = [
        vars(paper)
        | {"sentence": summary.sentence(rows.get(name, frame[:0]))}
        | {"counts": _counts(rows.get(name, frame[:0]))}
        | {"sections": [sections[id_] for id_ in chosen if chosen[id_][0] is paper]}
        for name, paper in {paper.name: paper for paper, _ in chosen.values()}.items()
    ]
    checks = frame["verdict"][(frame["printed"] == "") & frame["model"].notna()]
    return render(
        out,
        "reproduction.html",
        title="Dilithium's published results, reproduced",
        papers=papers,
        sections=sections,
        topics=summary.TOPICS,
        headlines=_texts(summary.headline_rows(frame)),
        errata=_errata(frame),
        counts=_counts(frame),
        evidence={
            kind: (meaning, _counts(frame[frame["evidence"] == kind]))
            for kind, meaning in verdicts.EVIDENCE.items()
        },
        checks=(sum(checks == "reproduced"), len(checks)),
        repeats=sum(frame["repeats"] != ""),
        meanings=_LABELS,
        odds=round(1 / verdicts.FALSE_ALARMS),
        manifest={name: value for name, value in manifest.items() if name != "format"},
    )


def _section(
    id_: str, artifact: Artifact, outcome: Outcome, manifest: Mapping[str, Any]
) -> Section:
    options = " ".join(f"--{name} {manifest[name]}" for name in ("scale", "seed", "backend"))
    command = f"dilithium-lab reproduce {id_} {options} --out {id_.replace('/', '-')}"
    if isinstance(outcome, Observations):
        text, tables, curves = outcome.method, outcome.tables, outcome.curves
        return Section(id_, artifact.title, text, tables, command=command, curves=curves)
    lead = "Not run" if isinstance(outcome, NotRun) else "The experiment broke"
    return Section(id_, artifact.title, f"{lead}: {outcome}", command=command)


def _add(
    folder: Folder, section: Section, artifact: Artifact, outcome: Outcome, claims: list[Claim]
) -> dict[str, Any]:
    """Writes the section's files, with its figure if that can be drawn."""
    if artifact.draw and isinstance(outcome, Observations):
        # One row for each printed number: of a miscalculated gain, the one with our measurement.
        rows = as_frame(claims)
        rows["quantity"] = [claim.quantity.removesuffix(EFFECT) for claim in claims]
        rows = rows.drop_duplicates(["scheme", "quantity"], keep="last")
        try:
            figure = artifact.draw({**outcome.tables, **outcome.curves}, rows)
            caption = artifact.caption or " ".join((artifact.draw.__doc__ or "").split())
            return folder.add(dataclasses.replace(section, figure=figure, caption=caption))
        except OSError:
            raise
        except Exception as error:
            _log.exception("the figure of %s broke", section.name)
            note = f"Drawing raised {type(error).__name__}: {error}"
            claims.append(Claim(section.name, "", "the figure", verdict="failed", note=note))
    return folder.add(section)


def _claims_shown(folder: Folder, id_: str, claims: pd.DataFrame) -> dict[str, Any]:
    """What the page shows of an artifact's claims, whose files this writes."""
    texts, path = _texts(claims), None
    if texts:
        path = folder.table_files(f"{id_}-claims", Table(claims[_PRINTED_COLUMNS]))
    return {
        "id": id_,
        "counts": _counts(claims),
        "agreed": sum((claims["printed"] == "") & (claims["verdict"] == "reproduced")),
        "claims": texts,
        "claims_path": path,
        "own_table": _papers_table(folder, id_, [text for text in texts if text["column"]]),
    }


def _papers_table(folder: Folder, id_: str, claims: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The claims in the paper's own rows and columns. In its files, ours is a row of its own."""
    if not claims:
        return None
    columns = [*dict.fromkeys(claim["column"] for claim in claims)]
    rows: dict[str, dict[str, Any]] = {}
    for claim in claims:
        row = rows.setdefault(claim["row"], {})
        is_wrong = claim["verdict"] == "erratum" or claim["column"] in row  # a slip has two claims
        unit = claim["our_unit"] if claim["our_unit"] != claim["unit"] else ""
        ours = summary.with_unit(summary.ours_text(claim), unit)
        row[claim["column"]] = claim | {"ours": ours, "is_wrong": is_wrong}
    lines = [
        {"row": name, "source": source}
        | {column: row[column][key] if column in row else "" for column in columns}
        for name, row in rows.items()
        for source, key in (("paper", "printed"), ("ours", "ours"))
    ]
    return {
        "columns": columns,
        "rows": rows,
        "path": folder.table_files(f"{id_}-paper", Table(lines)),
    }


def _counts(claims: pd.DataFrame) -> dict[str, int]:
    found = summary.labels(summary.counted(claims))
    return {label: sum(found == label) for label in _LABELS}


def _texts(claims: pd.DataFrame) -> list[dict[str, Any]]:
    """Each claim's columns, and under "text" those that a reader is shown."""
    pairs = zip(claims.to_dict("records"), summary.as_read(claims), strict=True)
    return [{str(name): row[name] for name in row} | {"text": text} for row, text in pairs]


def _errata(claims: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """By impact: the first wrong number for each cause, with a count of the others."""
    errata: dict[str, list[dict[str, Any]]] = {impact: [] for impact in IMPACTS}
    for _, rows in claims[claims["verdict"] == "erratum"].groupby("cause", sort=False):
        (first,) = _texts(rows[:1])
        right = summary.with_unit(cell_text(first["corrected"], 4), first["unit"])
        errata[first["impact"]].append(first | {"more": len(rows) - 1, "right": right})
    return errata
