"""`dl.simulate`: real signatures, counted."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from dilithium_lab.core import tally as core_tally
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.strategies import Strategy
from dilithium_lab.simulation.chunks import Interrupted, run_job
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.tallies import Job, Tally, made_on
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload

R = TypeVar("R")


@dataclass(frozen=True)
class CountingJob:
    """Counts the attempts, outcomes and operations of a workload."""

    workload: Workload

    @property
    def identity(self) -> dict[str, Any]:
        return {"job": "counts", **self.workload.identity}

    def tally(self, start: int, stop: int) -> Tally:
        work = self.workload
        config = work.config
        counts = core_tally.count(config, work.prefix, work.keys, work.series(start, stop))
        return counts | made_on(config.backend, stop - start)


def simulate(
    scheme: Scheme | str,
    signatures: int = 100_000,
    strategy: Strategy | str | None = None,
    *,
    scenario: int = 2,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Simulation:
    """Sign `signatures` messages under `keys` throwaway keys, and count what the loop does.

    In Ravi et al.'s `scenario` 2 the operations are those of the loop. Scenario 1 adds the key's
    expansion to each signature, and 3 leaves out the masks and commitments, which a pool holds.
    The same signatures are made in each; what is added or left out is the model's count.

    The seed fixes the result, whatever the back end and wherever the work is done: on `workers`
    threads (default: every core), or on the cluster of `client`, a Dask client or the address
    of a scheduler. With a folder as `checkpoint`, finished work is kept there and not done
    again. Ctrl-C raises a KeyboardInterrupt whose `partial` is the result so far, or None.

    `seed` is below 2^64. Different simulations can share one `checkpoint` folder.

    >>> run = simulate("ML-DSA-44", 500, "tail-reuse", seed=1)
    >>> run.signatures, list(run.outcomes.index)
    (500, ['accept', 'z', 'r0', 'ct0', 'hint'])
    """
    workload = Workload.of(
        scheme, strategy, seed=seed, keys=keys, backend=backend, scenario=scenario
    )
    running = {"workers": workers, "client": client, "checkpoint": checkpoint, "progress": progress}
    return run_workload(workload, CountingJob, Simulation, signatures, **running)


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
