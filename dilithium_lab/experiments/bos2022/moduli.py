"""Section 5's remark that the NTT modulo 769 is slower than that modulo 257."""

import pandas as pd

from dilithium_lab.core.operations import schemes
from dilithium_lab.experiments.claims.findings import Result, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.results.statistics import Rounds, limits
from dilithium_lab.theory.memory import memory_budget
from dilithium_lab.timing.contest import measure
from dilithium_lab.timing.tasks import Kernel

_SCHEME = "Dilithium3"
_SAME_CODE = (
    "Our NTT runs the same instructions for both primes, where the paper's makes use of 257's "
    "cheap twiddle factors, so ours cannot show the paper's effect."
)


def moduli(lab: Lab) -> Result:
    """The same products under both primes: only eta differs, which picks the prime."""
    recommended = schemes.scheme(_SCHEME)
    sets = recommended.replace(eta=2, beta=2 * recommended.tau), recommended
    tasks = {
        f"modulo {memory_budget(s).small_ntt_modulus}": Kernel(
            "multiply-s1", s, "ref", "product=small-ntt"
        )
        for s in sets
    }
    timings = measure(tasks, lab.size(quick=45, paper=600), batch=1, seed=lab.seed, progress=False)
    times = {name: Rounds(timings.rounds(name), timings.samples(name)) for name in tasks}
    return Result(
        [
            timed("", name, measured=time, backend="ref", reason=_SAME_CODE)
            for name, time in times.items()
        ],
        {
            "c·s1 by the small NTT (µs)": pd.DataFrame(
                {"prime": name, **limits(time)} for name, time in times.items()
            )
        },
        f"The {recommended.l} products of c·s1 in {_SCHEME}, and in a copy with eta = 2, whose "
        f"products fit modulo 257. They are timed in portable C on this CPU, in "
        f"{timings.samples(next(iter(tasks)))} interleaved batches; limits are 95%. {_SAME_CODE}",
    )
