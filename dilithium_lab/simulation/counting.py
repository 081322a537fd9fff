"""`dl.simulate`: real signatures, counted."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from dilithium_lab._text import printable
from dilithium_lab.core.keys import PrivateKey
from dilithium_lab.core.rules import COUNTS
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.tally import Counter, group_of
from dilithium_lab.core.variant import Rule, VariantError
from dilithium_lab.simulation.chunks import Interrupted, run_job
from dilithium_lab.simulation.fingerprint import warn_if_random
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.tallies import Job, Tally, made_on
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload

R = TypeVar("R")
DEFAULT_SIGNATURES = 100_000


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
        counter = Counter(config, work.keys, throwaway=not work.has_own_key)
        more = made_on(config.backend, stop - start)
        if work.variant:
            more |= self._drive(counter, start, stop)
        else:
            messages = work.own.joined if work.own and work.own.messages else work.prefix
            counter.sign(messages, work.series(start, stop))
        return counter.tally() | more

    def _drive(self, counter: Counter, start: int, stop: int) -> Tally:
        """Counts a variant. By group, it also gives the signatures that verify, and how often each
        polynomial of y was drawn."""
        work = self.workload
        valid = np.zeros(counter.groups, np.int64)
        drawn = np.zeros((counter.groups, work.scheme.l), np.int64)
        for indices in work.blocks(start, stop):
            counts = np.zeros((len(indices), COUNTS), np.int32)
            for a in work.rounds(indices):
                counts[a["_place"]] += a["_counts"]
                np.add.at(drawn, group_of(a["signature"], work.keys), a["_fresh"].astype(np.int64))
                if len(done := a.accepted()):
                    np.add.at(valid, group_of(done["signature"][work.verify(done)], work.keys), 1)
            counter.record(indices, counts)
        return {"valid": valid, "drawn": drawn}


def simulate(
    scheme: Scheme | str,
    signatures: int | None = None,
    strategy: Rule | str | None = None,
    *,
    scenario: int = 2,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    key: PrivateKey | None = None,
    messages: Iterable[bytes] | None = None,
    experimental: bool = False,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Simulation:
    """Sign `signatures` messages under `keys` throwaway keys, and count what the loop does.

    `signatures` is 100,000 by default. `strategy` may be a `dl.Variant`, or "module:name" for one.
    `key` and `messages` replace the throwaway ones. On your own key, a strategy that is not
    standard needs `experimental`, and a variant signs with new randomness in each run.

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
    own: dict[str, Any] = {"key": key, "messages": messages, "experimental": experimental}
    workload = Workload.of(
        scheme, strategy, seed=seed, keys=keys, backend=backend, scenario=scenario, **own
    )
    signatures = workload.count(signatures, DEFAULT_SIGNATURES)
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
    label = f"{workload.scheme.name} {printable(workload.rule.name)}"
    if workload.has_own_key and options.get("client") is not None:
        raise ValueError("a private key is never sent to a cluster; leave out client, or key")
    if workload.own and workload.own.hedged and options.get("checkpoint") is not None:
        raise ValueError("a variant signs anew each time on your own key, so it has no checkpoint")
    if options.get("checkpoint") is not None:
        warn_if_random(workload.rule.name, workload.code)
    try:
        tally = run_job(job(workload), signatures, label=label, **options)
    except Interrupted as stop:
        raise Interrupted(stop.partial and result(workload, stop.partial)) from None
    except VariantError as error:
        error.partial = error.partial and result(workload, error.partial)
        raise
    return result(workload, tally)
