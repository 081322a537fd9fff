"""`dl.leakage`: whether a strategy's signatures are skewed in a way that depends on the key."""

from functools import partial
from typing import Unpack

from dilithium_lab.bias.result import Leakage
from dilithium_lab.bias.statistic import Statistic, code_of
from dilithium_lab.bias.tallies import BiasJob, workload_to_test
from dilithium_lab.core.choices.variant import Rule
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.simulation.counting import DEFAULT_SIGNATURES
from dilithium_lab.simulation.run import Options, Run, with_options

__all__ = ["BiasJob", "Leakage", "leakage"]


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
