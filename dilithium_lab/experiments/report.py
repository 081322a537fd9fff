"""A reproduction's report: its CSV files, and a page of topics, errata and artifacts."""

import logging
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dilithium_lab._progress import progress
from dilithium_lab.experiments import registry
from dilithium_lab.experiments.claims import summary, verdicts
from dilithium_lab.experiments.claims.claim import EFFECT, Claim, as_frame
from dilithium_lab.experiments.claims.findings import IMPACTS, Observations
from dilithium_lab.results.page import Folder, Section, render
from dilithium_lab.results.render import write_csv
from dilithium_lab.results.tables import Table

_PRINTED_COLUMNS = [
    *("scheme", "quantity", "printed", "unit"),
    *("model", "measured", "low", "high", "our_unit", "verdict"),
]
_log = logging.getLogger(__name__)


def write_report(
    out: Path,
    outcomes: Mapping[str, Observations],
    by_id: Mapping[str, list[Claim]],
    manifest: Mapping[str, Any],
    show_progress: bool,
) -> None:
    """Writes both CSV files, the figures, the tables and index.html.

    A figure that cannot be drawn adds a `failed` row to its artifact's claims.
    """
    folder, sections = Folder(out), {}
    options = " ".join(f"--{name} {manifest[name]}" for name in ("scale", "seed", "backend"))
    _log.info("drawing the report")
    with progress(len(by_id), "Figures", show=show_progress) as advance:
        for id_, artifact in registry.select(by_id).items():
            found, claims = outcomes[id_], by_id[id_]
            section = Section(id_, artifact.title, found.method, found.tables)
            shown = folder.add(section, found.curves)
            if not found.stopped:
                shown |= _figure(folder, id_, artifact, found, claims)
            command = f"dilithium-lab reproduce {id_} {options} --out {id_.replace('/', '-')}"
            sections[id_] = shown | _claims_shown(folder, id_, claims) | {"command": command}
            advance(1)
    claims = [claim for rows in by_id.values() for claim in rows]
    write_csv(Table(as_frame(claims)), out / "claims.csv")
    write_csv(Table(summary.headline_table(claims)), out / "headlines.csv")
    papers = []
    for paper in registry.papers():
        if own := [sections[id_] for id_ in paper.by_id if id_ in sections]:
            rows = [claim for claim in claims if claim.paper == paper.name]
            said = {"sentence": summary.sentence(rows), "counts": summary.count_labels(rows)}
            papers.append(vars(paper) | said | {"sections": own})
    errata: dict[str, list[list[Claim]]] = {impact: [] for impact in IMPACTS}
    for same_cause in summary.errata(claims).values():
        errata[same_cause[0].impact].append(same_cause)
    checks = [c.is_passed_check for c in claims if not c.printed and not math.isnan(c.model)]
    render(
        out,
        "reproduction.html",
        title="Dilithium's published results, reproduced",
        papers=papers,
        sections=sections,
        topics=summary.TOPICS,
        headlines=summary.headlines(claims),
        errata=errata,
        counts=summary.count_labels(claims),
        evidence={
            kind: (meaning, summary.count_labels([c for c in claims if c.evidence == kind]))
            for kind, meaning in verdicts.EVIDENCE.items()
        },
        checks=(sum(checks), len(checks)),
        repeats=sum(bool(claim.repeats) for claim in claims),
        meanings=verdicts.LABELS,
        odds=round(1 / verdicts.FALSE_ALARMS),
        manifest={name: value for name, value in manifest.items() if name != "format"},
    )


def _figure(
    folder: Folder, id_: str, artifact: registry.Artifact, found: Observations, claims: list[Claim]
) -> dict[str, Any]:
    """Writes the artifact's figure, if it has one that can be drawn."""
    # One row for each printed number: of a miscalculated gain, the one with our measurement.
    rows = as_frame(claims).assign(quantity=[c.quantity.removesuffix(EFFECT) for c in claims])
    rows = rows.drop_duplicates(["scheme", "quantity"], keep="last")
    try:
        if artifact.draw and (figure := artifact.draw(found.tables | found.curves, rows)):
            caption = artifact.caption or " ".join((artifact.draw.__doc__ or "").split())
            return {"figure": folder.figure(id_, figure, caption)}
    except OSError:
        raise
    except Exception as error:
        _log.exception("the figure of %s broke", id_)
        note = f"Drawing raised {type(error).__name__}: {error}"
        claims.append(Claim(id_, "", "the figure", verdict="failed", note=note))
    return {}


def _claims_shown(folder: Folder, id_: str, claims: list[Claim]) -> dict[str, Any]:
    """What the page shows of an artifact's claims, whose files this writes."""
    table = Table(as_frame(claims)[_PRINTED_COLUMNS])
    return {
        "id": id_,
        "counts": summary.count_labels(claims),
        "agreed": sum(claim.is_passed_check for claim in claims),
        "claims": claims,
        "claims_path": claims and folder.table_files(f"{id_}-claims", table),
        "own_table": _papers_table(folder, id_, [claim for claim in claims if claim.column]),
    }


def _papers_table(folder: Folder, id_: str, claims: list[Claim]) -> dict[str, Any] | None:
    """The claims in the paper's own rows and columns. In its files, ours is a row of its own."""
    if not claims:
        return None
    columns, rows, lines = [*summary.grouped(claims, "column")], {}, []
    for name, row in summary.grouped(claims, "row").items():
        rows[name] = {claim.column: claim for claim in row}  # of a slip's two claims, the effect
        blank = dict.fromkeys(columns, "")
        theirs = {claim.column: claim.printed for claim in row}
        ours = {claim.column: claim.ours_text(claim.unit) for claim in row}
        lines.append({"row": name, "source": "paper"} | blank | theirs)
        lines.append({"row": name, "source": "ours"} | blank | ours)
    wrong = {(claim.row, claim.column) for claim in claims if claim.verdict == "erratum"}
    path = folder.table_files(f"{id_}-paper", Table(lines))
    return {"columns": columns, "rows": rows, "wrong": wrong, "path": path}
