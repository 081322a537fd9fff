"""From a workload to a result, for each function that signs in bulk."""

from collections.abc import Callable
from typing import Any, TypeVar

from dilithium_lab.simulation.chunks import Interrupted, run_job
from dilithium_lab.simulation.tallies import Job, Tally
from dilithium_lab.simulation.workload import Workload

R = TypeVar("R")


def run_workload(
    workload: Workload,
    job: Callable[[Workload], Job],
    result: Callable[[Workload, Tally], R],
    signatures: int,
    **options: Any,
) -> R:
    """The result of the job's tally; on Ctrl-C, `partial` is one too. `options` are run_job's."""
    label = f"{workload.scheme.name} {workload.strategy.name}"
    try:
        tally = run_job(job(workload), signatures, label=label, **options)
    except Interrupted as stop:
        raise Interrupted(stop.partial and result(workload, stop.partial)) from None
    return result(workload, tally)
