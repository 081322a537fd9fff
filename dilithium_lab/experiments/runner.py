"""`reproduce`: runs the chosen experiments, judges the papers' numbers, and writes the report."""

import dataclasses
import json
import logging
import os
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab._checks import whole_number
from dilithium_lab._files import staged, write_atomically
from dilithium_lab._names import choose
from dilithium_lab._paths import user_path
from dilithium_lab._progress import progress as progress_bar
from dilithium_lab._version import __version__, commit
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.experiments import folder as report_folder
from dilithium_lab.experiments import registry
from dilithium_lab.experiments.checkpoints import Checkpoints
from dilithium_lab.experiments.claims import published, summary, verdicts
from dilithium_lab.experiments.claims.findings import NotRun, Result
from dilithium_lab.experiments.claims.published import Cell, Published
from dilithium_lab.experiments.claims.rows import Claim, Comparison, Outcome, as_frame
from dilithium_lab.experiments.lab import SCALES, Lab
from dilithium_lab.experiments.registry import Selection
from dilithium_lab.experiments.reproduction import PRINTED_COLUMNS, write_report
from dilithium_lab.results import base, style, tables
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.render import as_latex
from dilithium_lab.results.tables import Table
from dilithium_lab.simulation.store import folder_name
from dilithium_lab.timing.machine import machine

DEFAULT_SEED = 1
_LABELS = (
    "version",
    "commit",
    "date",
)  # in the manifest, but no result depends on them

_log = logging.getLogger(__name__)
_Numbers = Mapping[str, Mapping[Cell, Published]]  # by paper


@dataclass(frozen=True, repr=False, eq=False)
class Reproduction(base.Result):
    """What `reproduce` found.

    `claims` has a row for each published number, and one with nothing published for each
    check of a measurement against our model. Its columns are:

      artifact, scheme, quantity, source     which number, and where it is printed
      published, printed, unit               its value, and its digits or bound as text
      model, measured, low, high, our_unit   our values, and the measurement's interval
      verdict, note                          the verdict, with its cause or remedy
      corrected                              for an erratum, what it should have been
      convention                             our model under the paper's own convention
      published_ratio, measured_ratio,       the ratios that the verdicts on speed compare
        ratio_low, ratio_high
      method, samples, backend               modelled, simulated, observed, timed or emulated
      evidence                               constant, modelled, measured or both; or empty
      repeats                                the row that has this figure and counts for it
      impact                                 of an erratum: conclusion, number, trivial or copy
      headline                               what the abstract or conclusion claims by it
    """

    claims: pd.DataFrame
    """The rows of claims.csv."""
    summary: pd.DataFrame
    """Published figures by paper and verdict, and the reproduced ones by their evidence."""
    manifest: dict[str, Any]
    page: Path | None
    """index.html, if a folder was given."""

    @property
    def ok(self) -> bool:
        """Whether no claim is `failed`."""
        return not (self.claims.verdict == "failed").any()

    @property
    def headlines(self) -> pd.DataFrame:
        """The rows of headlines.csv: the claims of each abstract and conclusion."""
        return summary.headlines(self.claims)

    def to_frame(self) -> pd.DataFrame:
        """A copy of `claims`."""
        return self.claims.copy()

    def _data(self) -> dict[str, Any]:
        return {"ok": self.ok, **tables.plain({"headlines": self.headlines, **vars(self)})}

    def to_latex(self, table: str | None = None) -> str:
        """Each claim beside our values and their intervals, as a `tabular` for booktabs."""
        return as_latex(Table(self.claims[PRINTED_COLUMNS]), self._caption())

    def _caption(self) -> str:
        settings = "scale {scale}, seed {seed}, on {backend}".format(**self.manifest)
        return f"Published numbers by verdict: {settings}"

    def _summary(self) -> pd.DataFrame:
        return self.summary

    def _draw(self, main: Axes | None) -> Figure:
        counts = dict(self.summary.filter(items=list(verdicts.MEANINGS)).sum())
        return style.bar_chart(counts, "published numbers", self._caption(), main)


def reproduce(
    ids: str | Iterable[str] = (),
    out: str | os.PathLike[str] | None = None,
    *,
    scale: str = "quick",
    seed: int = DEFAULT_SEED,
    backend: str | None = None,
    progress: bool = True,
) -> Reproduction:
    """Sets the papers' numbers beside our model's and our measured ones.

    `ids` are PAPER or PAPER/ARTIFACT; the default is everything. With `out`, the report is written
    there, and a run at `scale="paper"` continues where an interrupted one stopped. An experiment
    that breaks gives `failed` claims, and the others still run.

    `backend` is the fastest that may be used. `out` is refused if it holds other files than a
    report's, or a report with artifacts that this run would leave out.

    >>> reproduce("ravi2019/table6").ok
    True
    """
    chosen = registry.select([ids] if isinstance(ids, str) else ids)
    folder = None if out is None else user_path(out)
    scale = choose(scale, SCALES, "scale")
    lab = Lab(whole_number(seed, "seed", 0, 2**64 - 1), scale, choose_backend(backend))
    numbers = {paper.name: published.load(paper.name) for paper, _ in chosen.values()}
    manifest = _manifest(lab)
    earlier_files = report_folder.prepare(folder, chosen) if folder else []
    checkpoints = None
    if folder and scale == "paper":
        settings = {name: value for name, value in manifest.items() if name not in _LABELS}
        store = folder / report_folder.CHECKPOINTS / folder_name(settings)
        lab, checkpoints = dataclasses.replace(lab, store=store), Checkpoints(store, settings)

    needed = _with_operands(chosen, numbers)
    outcomes, seconds = _run_all(needed, lab, checkpoints, progress)
    by_id = _judge(chosen, numbers, outcomes, lab.backend)
    index = None
    if folder:
        with staged(folder) as draft:
            index = folder / write_report(draft, chosen, outcomes, by_id, manifest, progress).name
            files = sorted({*earlier_files, *report_folder.files_in(draft), "manifest.json"})
            contents = {"seconds": seconds, "artifacts": [*chosen], "files": files}
            text = json.dumps(manifest | contents, indent=2)
            write_atomically(draft / "manifest.json", f"{text}\n".encode())
    claims = as_frame([claim for claims in by_id.values() for claim in claims])
    found = Reproduction(claims, _summary(chosen, by_id), manifest | {"seconds": seconds}, index)
    if checkpoints and found.ok:
        for id_ in needed:
            checkpoints.discard(id_)
    return found


def _manifest(lab: Lab) -> dict[str, Any]:
    return {
        "format": 1,
        "version": __version__,
        "commit": commit() or None,
        "code": report_folder.code_digest(),
        "seed": lab.seed,
        "scale": lab.scale,
        "backend": lab.backend,
        **machine(),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
    }


def _with_operands(chosen: Selection, numbers: _Numbers) -> Selection:
    """The chosen artifacts, and those whose cells their formulas name."""
    ids = set(chosen)
    for paper, rows in numbers.items():
        for cell, number in rows.items():
            if number.formula and f"{paper}/{cell.artifact}" in chosen:
                operands = number.formula.top, number.formula.bottom
                ids.update(f"{paper}/{operand.artifact}" for operand in operands)
    return registry.select(ids)


def _run_all(
    needed: Selection, lab: Lab, checkpoints: Checkpoints | None, show: bool
) -> tuple[dict[str, Outcome], dict[str, float]]:
    """Runs one experiment at a time, so that none disturbs another's timings."""
    outcomes: dict[str, Outcome] = {}
    seconds = {}
    with progress_bar(len(needed), "Experiments", show=show) as advance:
        for position, (id_, (_, artifact)) in enumerate(needed.items(), 1):
            start = time.monotonic()
            kept = checkpoints.load(id_) if checkpoints else None
            with progress_bar(None, id_, show=show):
                outcomes[id_] = outcome = kept or _attempt(id_, artifact.run, lab)
            if checkpoints and isinstance(outcome, Result) and not kept:
                checkpoints.save(id_, outcome)
            seconds[id_] = round(time.monotonic() - start, 1)
            state = "kept from the earlier run" if kept else f"{seconds[id_]} s"
            _log.info("[%d/%d] %s: %s", position, len(needed), id_, state)
            advance(1)
    return outcomes, seconds


def _attempt(id_: str, run: Callable[[Lab], Result], lab: Lab) -> Outcome:
    try:
        return run(lab)
    except NotRun as missing:
        return missing
    except Exception as error:
        _log.exception("%s broke", id_)
        return error


def _judge(
    chosen: Selection, numbers: _Numbers, outcomes: Mapping[str, Outcome], backend: str
) -> dict[str, list[Claim]]:
    findings = sum(len(o.findings) for o in outcomes.values() if isinstance(o, Result))
    comparisons = {
        paper: Comparison(
            paper,
            rows,
            {id_.split("/")[1]: o for id_, o in outcomes.items() if id_.startswith(f"{paper}/")},
            backend,
            verdicts.alpha_for(findings),
        )
        for paper, rows in numbers.items()
    }
    by_id = {
        id_: comparisons[paper.name].claims(artifact.name)
        for id_, (paper, artifact) in chosen.items()
    }
    for claims in _by_paper(chosen, by_id).values():
        summary.count_unseen_repeats(claims)
    return by_id


def _by_paper(chosen: Selection, by_id: Mapping[str, list[Claim]]) -> dict[str, list[Claim]]:
    by_paper: dict[str, list[Claim]] = {}
    for id_, (paper, _) in chosen.items():
        by_paper.setdefault(paper.name, []).extend(by_id[id_])
    return by_paper


def _summary(chosen: Selection, by_id: Mapping[str, list[Claim]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"paper": paper, **summary.count_verdicts(claims)}
        | {
            f"reproduced_{kind}": counts["reproduced"]
            for kind, counts in summary.count_by_evidence(claims).items()
        }
        for paper, claims in _by_paper(chosen, by_id).items()
    )
