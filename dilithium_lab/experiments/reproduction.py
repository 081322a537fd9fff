"""A reproduction's report: its CSV files, and a page of headlines, counts and artifacts."""

import dataclasses
import logging
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab._progress import progress
from dilithium_lab.experiments.claims import summary, verdicts
from dilithium_lab.experiments.claims.findings import IMPACTS, NotRun, Result
from dilithium_lab.experiments.claims.rows import EFFECT, Claim, Outcome, as_frame
from dilithium_lab.experiments.claims.summary import count_verdicts
from dilithium_lab.experiments.figures import beside_published
from dilithium_lab.experiments.registry import Artifact, Selection
from dilithium_lab.results.page import Folder, Section, render
from dilithium_lab.results.render import write_csv
from dilithium_lab.results.tables import Table, cell_text

PRINTED_COLUMNS = [
    *("scheme", "quantity", "printed", "unit"),
    *("model", "measured", "low", "high", "our_unit", "verdict"),
]


@dataclass
class _Chapter:
    name: str
    title: str
    citation: str
    sections: list[dict[str, Any]] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return count_verdicts(self.claims)


class ReproductionPage:
    """Collects artifacts, paper by paper, writing the files of each as it comes."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._folder = Folder(out)
        self._chapters: list[_Chapter] = []
        self._errata: list[dict[str, Any]] = []

    def begin_paper(self, name: str, title: str, citation: str) -> None:
        """Starts the chapter that the next artifacts go into."""
        self._chapters.append(_Chapter(name, title, citation))

    def add(self, section: Section, claims: list[Claim]) -> None:
        """Adds an artifact, whose section is named by its ID."""
        shown = self._folder.add(section)
        shown |= {"id": section.name, "counts": count_verdicts(claims)}
        shown["agreed"] = sum(not c.printed and c.verdict == "reproduced" for c in claims)
        shown["claims"] = [_claim_text(claim) for claim in claims]
        if claims:
            frame = as_frame(claims)[PRINTED_COLUMNS]
            shown["claims_path"] = self._folder.table_files(f"{section.name}-claims", Table(frame))
        self._chapters[-1].sections.append(shown)
        self._chapters[-1].claims += claims
        place = {"id": section.name, "anchor": shown["anchor"]}
        self._errata += [erratum | place for erratum in _errata(claims)]

    def write(self, manifest: Mapping[str, Any]) -> Path:
        """Writes index.html, and returns its path."""
        claims = [claim for chapter in self._chapters for claim in chapter.claims]
        sections = [section for chapter in self._chapters for section in chapter.sections]
        checks = [c.verdict for c in claims if not c.printed and not math.isnan(c.model)]
        headlines = summary.headlines(as_frame(claims))
        anchors = {section["id"]: section["anchor"] for section in sections}
        shown = zip(summary.headline_text(headlines), headlines.to_dict("records"), strict=True)
        return render(
            self._out,
            "reproduction.html",
            title="Dilithium's published results, reproduced",
            papers=self._chapters,
            counts=count_verdicts(claims),
            checks=Counter({"reproduced": 0, **Counter(checks)}),
            failed=[section for section in sections if section["counts"]["failed"]],
            headlines=[row | text | {"anchor": anchors[row["artifact"]]} for text, row in shown],
            by_evidence=summary.count_by_evidence(claims),
            evidence=verdicts.EVIDENCE,
            repeats=sum(bool(claim.repeats) for claim in claims),
            errata={kind: [e for e in self._errata if e["impact"] == kind] for kind in IMPACTS},
            meanings=verdicts.MEANINGS,
            odds=round(1 / verdicts.FALSE_ALARMS),
            manifest=manifest,
        )


def _errata(claims: list[Claim]) -> list[dict[str, Any]]:
    """The first wrong number for each cause, with a count of the others."""
    by_cause: dict[str, list[Claim]] = {}
    for claim in claims:
        if claim.verdict == "erratum":
            by_cause.setdefault(claim.cause or claim.quantity, []).append(claim)
    return [
        _claim_text(first) | {"more": len(others), "right": _amount(first.corrected, first.unit)}
        for first, *others in by_cause.values()
    ]


def _amount(value: float, unit: str) -> str:
    return "" if math.isnan(value) else f"{cell_text(value)} {unit}".strip()


def _claim_text(claim: Claim) -> dict[str, str]:
    measured = _amount(claim.measured, claim.our_unit)
    if claim.low < claim.high:
        measured += f" [{claim.low:.4g}, {claim.high:.4g}]"
    evidence = [claim.evidence] * (claim.evidence == "constant")
    if claim.backend:
        evidence = [f"{claim.method} on {claim.backend}", f"n = {claim.samples:,}"]
    published_ratio = ""
    if not math.isnan(claim.measured_ratio):
        if not math.isnan(claim.published_ratio):
            published_ratio = f"ratio {claim.published_ratio:.3f}"
        evidence.insert(0, f"ratio {claim.measured_ratio:.3f}")
    return {
        "scheme": claim.scheme,
        "quantity": claim.quantity,
        "published": f"{claim.printed} {claim.unit}".strip(),
        "published_ratio": published_ratio,
        "model": _amount(claim.model, claim.our_unit),
        "measured": measured,
        "evidence": ", ".join(evidence),
        "verdict": claim.verdict,
        "note": claim.note,
        "source": claim.source,
        "impact": claim.impact,
    }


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
    page = ReproductionPage(out)
    _log.info("drawing the report")
    with progress(len(chosen), "Figures", show=show_progress) as advance:
        for paper, ids in groupby(chosen, key=lambda id_: chosen[id_][0]):
            page.begin_paper(paper.name, paper.title, paper.citation)
            for id_ in ids:
                section = _section(id_, chosen[id_][1], outcomes[id_], manifest)
                _add(page, section, chosen[id_][1], outcomes[id_], claims[id_])
                advance(1)
    frame = as_frame([*chain.from_iterable(claims.values())])
    write_csv(Table(frame), out / "claims.csv")
    write_csv(Table(summary.headlines(frame)), out / "headlines.csv")
    return page.write({name: value for name, value in manifest.items() if name != "format"})


def _section(
    id_: str, artifact: Artifact, outcome: Outcome, manifest: Mapping[str, Any]
) -> Section:
    options = " ".join(f"--{name} {manifest[name]}" for name in ("scale", "seed", "backend"))
    command = f"dilithium-lab reproduce {id_} {options} --out {id_.replace('/', '-')}"
    if isinstance(outcome, Result):
        text, tables, curves = outcome.method, outcome.tables, outcome.curves
        return Section(id_, artifact.title, text, tables, command=command, curves=curves)
    lead = "Not run" if isinstance(outcome, NotRun) else "The experiment broke"
    return Section(id_, artifact.title, f"{lead}: {outcome}", command=command)


def _drawn(claims: list[Claim]) -> pd.DataFrame:
    """One row for each printed number: of a miscalculated gain, the one with our measurement."""
    frame = as_frame(claims)
    frame["quantity"] = [claim.quantity.removesuffix(EFFECT) for claim in claims]
    return frame.drop_duplicates(["scheme", "quantity"], keep="last")


def _add(
    page: ReproductionPage,
    section: Section,
    artifact: Artifact,
    outcome: Outcome,
    claims: list[Claim],
) -> None:
    try:
        if artifact.draw and isinstance(outcome, Result):
            figure = artifact.draw({**outcome.tables, **outcome.curves}, _drawn(claims))
            page.add(dataclasses.replace(section, figure=figure), claims)
        else:
            default = beside_published(_drawn(claims))
            page.add(dataclasses.replace(section, figure=default), claims)
    except OSError:
        raise
    except Exception as error:
        _log.exception("the figure of %s broke", section.name)
        note = f"Drawing raised {type(error).__name__}: {error}"
        claims.append(Claim(section.name, "", "the figure", verdict="failed", note=note))
        page.add(section, claims)
