"""`dl.simulate`: real signatures, counted."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, Unpack

import numpy as np

from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.loop.driver import Signed
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes.tally import Counter, group_of
from dilithium_lab.simulation.result import Simulation
from dilithium_lab.simulation.run import Options, Run, with_options
from dilithium_lab.simulation.tallies import Tally, made_on
from dilithium_lab.simulation.workload import Workload

DEFAULT_SIGNATURES = 100_000
_BLOCK = 4096  # a variant's signatures that are driven together, and then verified


@dataclass(frozen=True)
class CountingJob:
    """Counts the attempts, outcomes and operations of a workload."""

    workload: Workload

    @property
    def identity(self) -> dict[str, Any]:
        return {"job": "counts", **self.workload.identity}

    @property
    def period(self) -> int:
        """See bands.ByKey. A variant's chunks must be consecutive signatures, to be replayed."""
        return 0 if self.workload.variant else self.workload.keys

    def tally(self, start: int, stop: int) -> Tally:
        return self.tally_of_keys(start, stop, self.workload.keys)

    def tally_of_keys(self, start: int, stop: int, keys: int) -> Tally:
        """That of the signatures under the first so many keys from that of `start` on."""
        work, more = self.workload, {}
        counter = Counter(work.config, work.keys, throwaway=not work.has_own_key)
        if work.variant:
            more = self._drive(counter, start, stop)
        else:
            messages = work.own.joined if work.own and work.own.messages else work.prefix
            counter.sign(messages, islice(work.series(start, stop), keys))
        tally = counter.tally()
        return tally | more | made_on(work.config.backend, int(tally["signatures"].sum()))

    def _drive(self, counter: Counter, start: int, stop: int) -> Tally:
        """Counts a variant. By group, it also gives the signatures that verify, those whose every
        verdict was the standard's, and how often each polynomial of y was drawn."""
        work = self.workload
        valid, agreed = np.zeros((2, counter.groups), np.int64)
        drawn = np.zeros((counter.groups, work.scheme.l), np.int64)
        for indices in work.blocks(start, stop, _BLOCK):
            signed = Signed(work.config, len(indices), work.rounds(indices))
            facts, groups = signed.facts, group_of(numbers := np.array(indices), work.keys)
            counter.record(indices, facts["counts"].copy().view(np.int32))
            np.add.at(valid, groups[signed.verify(work.public_keys(numbers))], 1)
            np.add.at(agreed, groups[facts["overruled"] == 0], 1)
            np.add.at(drawn, groups, facts["drawn"][:, : work.scheme.l].astype(np.int64))
        return {"valid": valid, "agreed": agreed, "drawn": drawn}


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
