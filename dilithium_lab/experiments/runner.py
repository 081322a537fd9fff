"""`reproduce`: runs the chosen experiments, judges the papers' numbers, and writes the report."""

import dataclasses
import json
import logging
import os
import shlex
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._files import staged, write_atomically
from dilithium_lab._folders import files_in
from dilithium_lab._names import choose
from dilithium_lab._paths import user_path
from dilithium_lab._progress import progress as progress_bar
from dilithium_lab._version import __version__, commit
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.experiments import folder as report_folder
from dilithium_lab.experiments import manifest, registry
from dilithium_lab.experiments.checkpoints import Checkpoints
from dilithium_lab.experiments.claims import published, summary, verdicts
from dilithium_lab.experiments.claims.findings import NotRun, Observations
from dilithium_lab.experiments.claims.published import Place, Published
from dilithium_lab.experiments.claims.rows import Claim, Judge, Outcome, as_frame
from dilithium_lab.experiments.lab import SCALES, Lab
from dilithium_lab.experiments.registry import Selection
from dilithium_lab.experiments.report import write_report
from dilithium_lab.experiments.reproduction import Reproduction
from dilithium_lab.simulation.store import folder_name

DEFAULT_SEED = 1

_log = logging.getLogger(__name__)
_Numbers = Mapping[str, Mapping[Place, Published]]  # by paper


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
    ids = [ids] if isinstance(ids, str) else list(ids)
    chosen, folder = registry.select(ids), None if out is None else user_path(out)
    scale = choose(scale, SCALES, "scale")
    lab = Lab(whole_number(seed, "seed", 0, 2**64 - 1), scale, choose_backend(backend))
    with ExitStack() as held:
        earlier_files = held.enter_context(report_folder.claimed(folder, chosen)) if folder else []
        return _reproduce(_command(ids, lab, folder), chosen, lab, folder, earlier_files, progress)


def _reproduce(
    command: str,
    chosen: Selection,
    lab: Lab,
    folder: Path | None,
    earlier_files: list[str],
    progress: bool,
) -> Reproduction:
    numbers = {paper.name: published.load(paper.name) for paper, _ in chosen.values()}
    settings, load_before = manifest.settings(lab), os.getloadavg()[0]
    date = datetime.now(UTC).isoformat(timespec="seconds")
    facts: dict[str, Any] = {"command": command, "version": __version__, "commit": commit() or None}
    facts |= {"date": date, **settings}
    checkpoints = None
    if folder and lab.scale == "paper":
        store = folder / report_folder.CHECKPOINTS / folder_name(settings)
        lab, checkpoints = dataclasses.replace(lab, store=store), Checkpoints(store, settings)

    needed = _with_operands(chosen, numbers)
    outcomes, seconds = _run_all(needed, lab, checkpoints, progress)
    by_id = _judge(chosen, numbers, outcomes, lab.backend)
    load = {"before": round(load_before, 2), "after": round(os.getloadavg()[0], 2)}
    facts |= {"load_average": load, "too_busy": _too_busy(outcomes)}
    index = None
    if folder:
        with staged(folder) as draft:
            index = folder / write_report(draft, chosen, outcomes, by_id, facts, progress).name
            digests = {name: manifest.sha256(draft / name) for name in files_in(draft)}
            files = sorted({*earlier_files, *digests, "manifest.json"})
            contents = {"seconds": seconds, "artifacts": [*chosen], "files": files}
            text = json.dumps(facts | contents | {"sha256": digests}, indent=2)
            write_atomically(draft / "manifest.json", f"{text}\n".encode())
    claims = as_frame([claim for claims in by_id.values() for claim in claims])
    found = Reproduction(
        claims, summary.count_verdicts(claims), facts | {"seconds": seconds}, index
    )
    if checkpoints and found.ok and not facts["too_busy"]:
        for id_ in needed:
            checkpoints.discard(id_)
    return found


def _too_busy(outcomes: Mapping[str, Outcome]) -> list[str]:
    return [
        id_
        for id_, outcome in outcomes.items()
        if isinstance(outcome, Observations) and any(each.busy for each in outcome.findings)
    ]


def _command(ids: list[str], lab: Lab, folder: Path | None) -> str:
    """The command line that repeats the run."""
    options = {"scale": lab.scale, "seed": lab.seed, "backend": lab.backend, "out": folder}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    return shlex.join(["dilithium-lab", "reproduce", *ids, *flags])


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
            if checkpoints and isinstance(outcome, Observations) and not kept:
                checkpoints.save(id_, outcome)
            seconds[id_] = round(time.monotonic() - start, 1)
            state = "kept from the earlier run" if kept else f"{seconds[id_]} s"
            _log.info("[%d/%d] %s: %s", position, len(needed), id_, state)
            advance(1)
    return outcomes, seconds


def _attempt(id_: str, run: Callable[[Lab], Observations], lab: Lab) -> Outcome:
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
    findings = sum(len(o.findings) for o in outcomes.values() if isinstance(o, Observations))
    judges = {
        paper: Judge(
            paper,
            rows,
            {id_.split("/")[1]: o for id_, o in outcomes.items() if id_.startswith(f"{paper}/")},
            backend,
            verdicts.alpha_for(findings),
        )
        for paper, rows in numbers.items()
    }
    by_id = {
        id_: judges[paper.name].claims(artifact.name) for id_, (paper, artifact) in chosen.items()
    }
    for paper in numbers:
        own = (claims for id_, claims in by_id.items() if chosen[id_][0].name == paper)
        summary.count_unseen_repeats([claim for claims in own for claim in claims])
    return by_id
