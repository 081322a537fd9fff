"""`dl.run_study`: every cell through the chunk store, then the tables, plots and manifest."""

import dataclasses
import os
from typing import Any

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
from dilithium_lab.studies.results import StudyResults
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
        self._reserved = {"scheme", "strategy", "caveats"}
        if self._with_validity:
            self._reserved |= {"rejected_other", "share_other"}
        for j in range(max(cell.workload.scheme.l for cell in study.cells)):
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
    work = [
        (cell, _jobs(dataclasses.replace(cell.workload, backend=backend), bias, code))
        for cell in checked.cells
    ]
    if code:  # Two signatures, so that a fault shows before the folder is bound to the function.
        cell, jobs = work[0]
        _Tables(checked).add(cell, {name: job.tally(0, 2) for name, job in jobs.items()})
    stores = [store.folder_name(job.identity) for _, jobs in work for job in jobs.values()]
    details = {
        "version": __version__,
        "cpu": cpu_name(),
        "study": checked.settings,
        "measure": code and code.name,
        "cells": len(work),
    }
    run = Run(workers=workers, client=client, checkpoint=folder / layout.CHUNKS, progress=progress)
    with (
        keeping(lambda _: None),  # One job's tally is no partial result of a study.
        run.started(signatures * len(stores), checked.settings["title"]) as driver,
        layout.claimed(folder, set(stores), details) as manifest,
    ):
        tables = _Tables(checked)
        for cell, jobs in work:
            tables.add(cell, {name: driver.tally(job, signatures) for name, job in jobs.items()})
        manifest |= {"backends": sorted(tables.backends), "measured": sorted(tables.measured)}
        rows = {layout.RESULTS: tables.results, layout.ATTEMPTS: tables.attempts}
        layout.finish(folder, manifest, rows)
        from dilithium_lab.studies.page import write_report  # loads matplotlib

        write_report(results := StudyResults(folder))
        return results
