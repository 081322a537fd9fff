"""`dl.leakage`: whether a strategy's signatures are skewed in a way that depends on the key."""

import os
from typing import Any

from dilithium_lab.bias.result import Leakage
from dilithium_lab.bias.tallies import BiasJob
from dilithium_lab.core.schemes import Scheme
from dilithium_lab.core.variant import Rule
from dilithium_lab.simulation.counting import run_workload
from dilithium_lab.simulation.workload import DEFAULT_KEYS, Workload

__all__ = ["BiasJob", "Leakage", "leakage"]


def leakage(
    scheme: Scheme | str,
    signatures: int = 100_000,
    strategy: Rule | str | None = None,
    *,
    seed: int = 0,
    keys: int = DEFAULT_KEYS,
    workers: int | None = None,
    backend: str | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Leakage:
    """Sign under throwaway keys, and test the edges of z and r0 against c*s1 and c*s2.

    The arguments, the signatures and the behaviour on Ctrl-C are those of `dl.simulate`.

    `strategy` may be a `dl.Variant`. Everything that it accepts is tested, valid or not.
    A streaming strategy is tested through the full-memory loop, which gives the same bytes.

    >>> leakage("ML-DSA-44", 2000, "reference", keys=4).verdict
    'no bias seen'
    """
    workload = Workload.of(scheme, strategy, seed=seed, keys=keys, backend=backend)
    running = {"workers": workers, "client": client, "checkpoint": checkpoint, "progress": progress}
    return run_workload(workload, BiasJob, Leakage, signatures, **running)
