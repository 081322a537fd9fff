"""`dl.simulate`: real signatures, counted."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from dilithium_lab.core.choices.rules import COUNTS
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes.tally import Counter, group_of
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.run import Options, Run, with_options
from dilithium_lab.simulation.tallies import Tally, made_on
from dilithium_lab.simulation.workload import Workload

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


@with_options
def simulate(
    scheme: Scheme | str,
    signatures: int | None = None,
    strategy: Rule | str | None = None,
    *,
    scenario: int = 2,
    **options: Unpack[Options],
) -> Simulation:
    """Sign `signatures` messages, 100,000 by default, and count what the loop does.

    `strategy` may be a `dl.Variant`, or "module:name" for one.

    In Ravi et al.'s `scenario` 2 the operations are those of the loop. Scenario 1 adds the key's
    expansion to each signature, and 3 leaves out the masks and commitments, which a pool holds.
    The same signatures are made in each; what is added or left out is the model's count.

    >>> run = simulate("ML-DSA-44", 500, "tail-reuse", seed=1)
    >>> run.signatures, list(run.outcomes.index)
    (500, ['accept', 'z', 'r0', 'ct0', 'hint'])
    """
    run = Run(**options)
    work = run.workload(scheme, strategy, scenario)
    return run.result(work, work.count(signatures, DEFAULT_SIGNATURES), CountingJob, Simulation)
