"""Hands the outcomes of a run to `report`, artifact by artifact."""

import dataclasses
import logging
from collections.abc import Mapping
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from dilithium_lab._progress import progress
from dilithium_lab.experiments.claims.findings import NotRun, Result
from dilithium_lab.experiments.claims.rows import Claim, Outcome, as_frame
from dilithium_lab.experiments.figures import beside_published
from dilithium_lab.experiments.registry import Artifact, Selection
from dilithium_lab.experiments.reproduction import ReproductionPage
from dilithium_lab.results.page import Section
from dilithium_lab.results.tables import write_csv

_log = logging.getLogger(__name__)


def write_report(
    out: Path,
    chosen: Selection,
    outcomes: Mapping[str, Outcome],
    claims: Mapping[str, list[Claim]],
    manifest: Mapping[str, Any],
    show_progress: bool,
) -> Path:
    """Writes claims.csv, the figures, the tables and index.html, and returns the page's path.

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
    write_csv(as_frame([*chain.from_iterable(claims.values())]), out / "claims.csv")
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


def _add(
    page: ReproductionPage,
    section: Section,
    artifact: Artifact,
    outcome: Outcome,
    claims: list[Claim],
) -> None:
    try:
        if artifact.draw and isinstance(outcome, Result):
            figure = artifact.draw({**outcome.tables, **outcome.curves}, as_frame(claims))
            page.add(dataclasses.replace(section, figure=figure), claims)
        else:
            default = beside_published(as_frame(claims))
            page.add(dataclasses.replace(section, figure=default), claims)
    except OSError:
        raise
    except Exception as error:
        _log.exception("the figure of %s broke", section.name)
        note = f"Drawing raised {type(error).__name__}: {error}"
        claims.append(Claim(section.name, "", "the figure", verdict="failed", note=note))
        page.add(section, claims)
