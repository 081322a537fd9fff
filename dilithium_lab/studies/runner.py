"""`dl.run_study`: every cell through the chunk store, then the tables, plots and manifest."""

import dataclasses
import gc
import hashlib
import os
from pathlib import Path
from typing import Any

from dilithium_lab._files import write_atomically
from dilithium_lab._partial import keeping
from dilithium_lab._paths import user_path
from dilithium_lab._version import __version__
from dilithium_lab.bias.leakage import BiasJob, Leakage
from dilithium_lab.core.binding.backends import choose_backend
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import plain
from dilithium_lab.simulation import store
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.run import Run
from dilithium_lab.simulation.tallies import Job, Tally
from dilithium_lab.simulation.user_code import UserCode
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.studies import folder as layout
from dilithium_lab.studies.measure import Measure, MeasureJob, code_of, means
from dilithium_lab.studies.results import StudyResults, to_csv
from dilithium_lab.studies.study import Cell, Study, StudySource, read_study
from dilithium_lab.timing.machine import cpu_name


def _jobs(workload: Workload, bias: bool, measure: UserCode | None) -> dict[str, Job]:
    if workload.user_code:
        workload.user_code.fix()
    jobs: dict[str, Job] = {"counts": CountingJob(workload)}
    if bias:
        jobs["bias"] = BiasJob(workload)
    if measure is not None:
        jobs["measure"] = MeasureJob(workload, measure)
    return jobs


class _Tables:
    """The rows of the cells that are done. Their tallies are not kept."""

    def __init__(self, study: Study) -> None:
        self._with_validity = any(cell.workload.variant for cell in study.cells)
        # `measure` is tried on the first cell, which may lack these while a later one has them.
        most = max(cell.workload.scheme.l for cell in study.cells)
        self._reserved = {
            "scheme",
            "strategy",
            *["rejected_other", "share_other"] * self._with_validity,
        }
        for j in range(most):
            self._reserved |= {f"lifetime_{j}", f"share_redrawn_{j + 1}"}
        self.results: list[dict[str, Any]] = []
        self.attempts: list[dict[str, Any]] = []
        self.backends: set[str] = set()
        self.measured: set[str] = set()

    def add(self, cell: Cell, tallies: dict[str, Tally]) -> None:
        run = Simulation(cell.workload, tallies["counts"])
        estimates = run._estimates()
        if self._with_validity:
            estimates["valid"] = run.estimate("valid")
        if "bias" in tallies:
            tests = Leakage(cell.workload, tallies["bias"])
            estimates |= {name: Estimate(value) for name, value in tests._complete().items()}
        own = means(tallies.get("measure", {}), run.signatures)
        for name in own:
            if name in estimates or name in self._reserved:
                raise ValueError(f"measure gives {name!r}, a name that studies use; rename it")
        about = cell.labels | {"signatures": run.signatures, "keys": run.keys, "seed": run.seed}
        for name, estimate in (estimates | own).items():
            self.results.append(about | {"quantity": name, **estimate._asdict()})
        self.attempts += [cell.labels | row for row in plain(run.attempts)]
        self.backends.update(run.backend.split("+"))
        self.measured.update(own)


def _rehearse(study: Study, cell: Cell, jobs: dict[str, Job]) -> None:
    """Two signatures, so that a faulty `measure` shows before the folder is bound to it."""
    _Tables(study).add(cell, {name: job.tally(0, 2) for name, job in jobs.items()})


def _details(study: Study, measure: UserCode | None) -> dict[str, Any]:
    return {
        "version": __version__,
        "cpu": cpu_name(),
        "study": study.settings,
        "measure": measure and measure.name,
        "cells": len(study.cells),
    }


def _publish(
    folder: Path, stores: set[str], details: dict[str, Any], tables: _Tables
) -> StudyResults:
    files = {layout.RESULTS: to_csv(tables.results), layout.ATTEMPTS: to_csv(tables.attempts)}
    for name, content in files.items():
        write_atomically(folder / name, content)
    outcome = {
        "finished": True,
        "backends": sorted(tables.backends),
        "measured": sorted(tables.measured),
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    results = StudyResults(folder, layout.write_manifest(folder, stores, details | outcome), files)
    _draw(results)
    return results


def _draw(results: StudyResults) -> None:
    """Loading matplotlib and drawing make many objects and little garbage, so none is sought."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        from dilithium_lab.studies.page import write_report

        write_report(results)
    finally:
        if collecting:
            gc.enable()


def run_study(
    study: StudySource,
    out: str | os.PathLike[str],
    *,
    measure: Measure | None = None,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    progress: bool = True,
) -> StudyResults:
    """Run a study, a TOML file or a dict, into the folder `out`. What is there is not redone.

    `measure(signer, messages)` is an experiment of your own. It returns {name: a number or
    a vector for each message}, and the mean of each joins the results. If its code has changed, or
    a variant's, that part is computed again. The other options are those of `dl.simulate`, and
    change no result.
    """
    checked, folder = read_study(study), user_path(out)
    backend = None if backend is None else choose_backend(backend)
    signatures, bias = checked.settings["signatures"], checked.settings["bias"]
    code = None if measure is None else code_of(measure)
    details = _details(checked, code)
    work = [
        (cell, _jobs(dataclasses.replace(cell.workload, backend=backend), bias, code))
        for cell in checked.cells
    ]
    if code:
        _rehearse(checked, *work[0])
    stores = {store.folder_name(job.identity) for _, jobs in work for job in jobs.values()}
    total = signatures * sum(len(jobs) for _, jobs in work)
    title = checked.settings["title"]
    tables, chunks = _Tables(checked), folder / layout.CHUNKS

    run = Run(workers=workers, client=client, checkpoint=chunks, progress=progress)
    # One job's tally is no partial result of a study.
    with (
        keeping(lambda _: None),
        run.started(total, title) as driver,
        layout.claimed(folder, stores, details),
    ):
        for cell, jobs in work:
            tables.add(cell, {name: driver.tally(job, signatures) for name, job in jobs.items()})
        return _publish(folder, stores, details, tables)
