"""`dl.leakage`: whether a strategy's signatures are skewed in a way that depends on the key."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, Unpack

from dilithium_lab.bias.result import Leakage as Leakage
from dilithium_lab.bias.statistic import Statistic, code_of, tally_of
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.loop.trace import observable
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes.bias_sums import BiasSums, Equations, edge_depths
from dilithium_lab.simulation.counting import DEFAULT_SIGNATURES
from dilithium_lab.simulation.run import Options, Run, with_options
from dilithium_lab.simulation.tallies import Tally, made_on, merge
from dilithium_lab.simulation.user_code import UserCode
from dilithium_lab.simulation.workload import Workload

DECOYED = 2**16  # later signatures get only the cheap tests, whose tables are small
_KEYS = 256  # that are held expanded at once
_BLOCK = 4096  # signatures


def workload_to_test(run: Run, scheme: Scheme | str, strategy: Rule | str | None) -> Workload:
    """The run's workload, unless it has repeats, or the user's key would be stored."""
    work = run.workload(scheme, strategy)
    if work.has_own_key and run.checkpoint is not None:
        raise ValueError("the sums of the tests give the key away, so your own has no checkpoint")
    if work.own and work.own.messages and not work.own.hedged:
        signed = {(index % work.keys, message) for index, message in enumerate(work.own.messages)}
        if len(signed) < len(work.own.messages):
            raise ValueError("a message repeats under one key; the tests need different ones")
    return work


@dataclass(frozen=True)
class BiasJob:
    """Adds up what the tests need, over a workload."""

    workload: Workload
    statistic: UserCode | None = None

    @cached_property
    def _observed(self) -> Workload:
        return dataclasses.replace(self.workload, strategy=observable(self.workload.strategy))

    @property
    def identity(self) -> dict[str, Any]:
        depths = edge_depths(self.workload.scheme)
        own = {"statistic": self.statistic} if self.statistic else {}
        return {"job": "edges", "depths": depths, **own, **self._observed.identity}

    def feed(self, sums: BiasSums | Equations, start: int, stop: int) -> Tally:
        """Adds the signatures start <= i < stop to the sums, and gives their tally."""
        work = self._observed
        more = made_on(work.config.backend, stop - start)
        series = dataclasses.replace(work, variant=None).series(start, stop)
        while part := list(islice(series, _KEYS)):
            signers = {index: signer for signer, indices in part for index in indices}
            if not (work.variant or self.statistic):
                sums.sign(signers, work.config.empty_prefix, work._messages(list(signers)))
                continue
            indices = iter(signers)
            while block := list(islice(indices, _BLOCK)):
                for batch in work.rounds(block):
                    masks = sums.add(signers, batch, self.statistic is not None)
                    more = merge(more, tally_of(self.statistic, masks))
        return sums.tally() | more

    def tally(self, start: int, stop: int) -> Tally:
        decoyed = min(stop, DECOYED) if start < DECOYED else 0
        sums = BiasSums(self.workload.scheme, self.workload.seed, decoyed, decoyed)
        return self.feed(sums, start, stop)


@with_options
def leakage(
    scheme: Scheme | str,
    signatures: int | None = None,
    strategy: Rule | str | None = None,
    *,
    statistic: Statistic | None = None,
    **options: Unpack[Options],
) -> Leakage:
    """Sign under throwaway keys, and test whether the signatures are biased, and leak s1 or s2.

    The arguments, the signatures and the behaviour on Ctrl-C are those of `dl.simulate`.

    `strategy` may be a `dl.Variant`. Everything that it accepts is tested, valid or not.
    A streaming strategy is tested through the full-memory loop, which gives the same bytes.

    `statistic(y)` adds a test of your own. It gets masks of the shape (signatures, l, 256), and
    gives a number or a vector for each, whose mean is compared with that for their decoys.

    >>> leakage("ML-DSA-44", 2000, "reference", keys=4).verdict
    'no bias seen'
    """
    run = Run(**options)
    work = workload_to_test(run, scheme, strategy)
    job = partial(BiasJob, statistic=code_of(statistic))
    return run.result(work, work.count(signatures, DEFAULT_SIGNATURES), job, Leakage)
