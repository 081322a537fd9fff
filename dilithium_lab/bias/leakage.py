"""`dl.leakage`: whether a strategy's signatures are skewed in a way that depends on the key."""

from typing import Unpack

from dilithium_lab.bias.result import Leakage
from dilithium_lab.bias.tallies import BiasJob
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
    **options: Unpack[Options],
) -> Leakage:
    """Sign under throwaway keys, and test the edges of z and r0 against c*s1 and c*s2.

    The arguments, the signatures and the behaviour on Ctrl-C are those of `dl.simulate`.

    `strategy` may be a `dl.Variant`. Everything that it accepts is tested, valid or not.
    A streaming strategy is tested through the full-memory loop, which gives the same bytes.

    >>> leakage("ML-DSA-44", 2000, "reference", keys=4).verdict
    'no bias seen'
    """
    run = Run(**options)
    work = run.workload(scheme, strategy)
    return run.result(work, work.count(signatures, DEFAULT_SIGNATURES), BiasJob, Leakage)
