"""`reproduce`: runs the chosen experiments, judges the papers' numbers, and writes the report."""

import dataclasses
import logging
import os
import shlex
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._files import staged
from dilithium_lab._names import choose
from dilithium_lab._paths import user_path
from dilithium_lab._progress import progress as progress_bar
from dilithium_lab._version import __version__, commit
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.experiments import manifest, registry
from dilithium_lab.experiments.checkpoints import Checkpoints
from dilithium_lab.experiments.claims import published, summary
from dilithium_lab.experiments.claims.claim import as_frame
from dilithium_lab.experiments.claims.findings import NotRun, Observations
from dilithium_lab.experiments.claims.judge import Judge
from dilithium_lab.experiments.claims.published import Place, Published
from dilithium_lab.experiments.folder import CHECKPOINTS, claimed
from dilithium_lab.experiments.lab import SCALES, Lab
from dilithium_lab.experiments.registry import Artifact, Selection
from dilithium_lab.experiments.report import write_report
from dilithium_lab.experiments.reproduction import Reproduction
from dilithium_lab.simulation.store import folder_name

DEFAULT_SEED = 1

_log = logging.getLogger(__name__)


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
    seed, scale = whole_number(seed, "seed", 0, 2**64 - 1), choose(scale, SCALES, "scale")
    lab = Lab(seed, scale, choose_backend(backend), progress and scale == "paper")
    numbers = published.load(chosen)
    with ExitStack() as held:
        earlier_files = held.enter_context(claimed(folder, chosen)) if folder else []
        settings, checkpoints = manifest.settings(lab), None
        if folder and scale == "paper":
            store = folder / CHECKPOINTS / folder_name(settings)
            lab, checkpoints = dataclasses.replace(lab, store=store), Checkpoints(store, settings)

        facts, load_before = _opening(ids, lab, folder) | settings, os.getloadavg()[0]
        outcomes, seconds = _run_all(_with_operands(chosen, numbers), lab, checkpoints, progress)
        load = {"before": round(load_before, 2), "after": round(os.getloadavg()[0], 2)}
        busy = [id_ for id_, each in outcomes.items() if any(f.busy for f in each.findings)]
        facts |= {"load_average": load, "too_busy": busy}

        by_id = Judge(numbers, outcomes, lab.backend).claims(chosen)
        if folder:
            with staged(folder) as draft:
                write_report(draft, outcomes, by_id, facts, progress)
                contents = {"seconds": seconds, "artifacts": [*chosen]}
                manifest.write(draft, facts | contents, earlier_files)
        claims, page = [*chain(*by_id.values())], folder / "index.html" if folder else None
        counts = summary.count_verdicts(claims)
        found = Reproduction(as_frame(claims), counts, facts | {"seconds": seconds}, page)
        if checkpoints and found.ok and not busy:
            for id_ in outcomes:
                checkpoints.discard(id_)
    return found


def _with_operands(chosen: Selection, numbers: Mapping[Place, Published]) -> Selection:
    """The chosen artifacts, and those whose cells their formulas name."""
    formulas = [n.formula for n in numbers.values() if n.formula and n.cell.artifact in chosen]
    operands = {cell.artifact for formula in formulas for cell in formula.cells}
    return registry.select([*chosen, *operands])


def _opening(ids: list[str], lab: Lab, folder: Path | None) -> dict[str, Any]:
    """The manifest's first lines, with the command that repeats the run."""
    options = {"scale": lab.scale, "seed": lab.seed, "backend": lab.backend, "out": folder}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    command = shlex.join(["dilithium-lab", "reproduce", *ids, *flags])
    date = datetime.now(UTC).isoformat(timespec="seconds")
    return {"command": command, "version": __version__, "commit": commit() or None, "date": date}


def _run_all(
    needed: Selection, lab: Lab, checkpoints: Checkpoints | None, show: bool
) -> tuple[dict[str, Observations], dict[str, float]]:
    """Runs one experiment at a time, so that none disturbs another's timings."""
    outcomes, seconds = {}, {}
    with progress_bar(len(needed), "Experiments", show=show) as advance:
        for position, (id_, artifact) in enumerate(needed.items(), 1):
            start = time.monotonic()
            kept = checkpoints.load(id_) if checkpoints else None
            with progress_bar(None, id_, show=show):
                outcomes[id_] = kept or _attempt(id_, artifact, lab)
            if checkpoints and not kept:
                checkpoints.save(id_, outcomes[id_])
            seconds[id_] = round(time.monotonic() - start, 1)
            state = "kept from the earlier run" if kept else f"{seconds[id_]} s"
            _log.info("[%d/%d] %s: %s", position, len(needed), id_, state)
            advance(1)
    return outcomes, seconds


def _attempt(id_: str, artifact: Artifact, lab: Lab) -> Observations:
    try:
        return artifact.run(lab)
    except NotRun as remedy:
        return Observations(method=f"Not run: {remedy}", stopped=("not-run", str(remedy)))
    except Exception as error:
        _log.exception("%s broke", id_)
        note = f"The experiment raised {type(error).__name__}: {error}"
        return Observations(method=f"The experiment broke: {error}", stopped=("failed", note))
