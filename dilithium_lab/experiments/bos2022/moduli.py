"""Section 5's remark that the NTT modulo 769 is slower than that modulo 257."""

from dilithium_lab.core.operations import schemes
from dilithium_lab.experiments.claims.findings import Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.times import Times
from dilithium_lab.results.statistics import limits
from dilithium_lab.theory.memory import memory_budget
from dilithium_lab.timing.tasks import Kernel

_SCHEME = "Dilithium3"
_SAME_CODE = (
    "Our NTT runs the same instructions for both primes, where the paper's makes use of 257's "
    "cheap twiddle factors, so ours cannot show the paper's effect."
)


def moduli(lab: Lab) -> Observations:
    """The same products under both primes: only eta differs, which picks the prime."""
    recommended = schemes.scheme(_SCHEME)
    cells = {}
    for scheme in (recommended.replace(eta=2, beta=2 * recommended.tau), recommended):
        prime = memory_budget(scheme).small_ntt_modulus
        cells["", f"modulo {prime}"] = Kernel("multiply-s1", scheme, "ref", "product=small-ntt")
    times = Times(lab, cells, lab.size(quick=45, paper=600))
    rows = [{"prime": name, **limits(time)} for (_, name), time in times.rounds.items()]
    return Observations(
        [times.finding(*cell, _SAME_CODE) for cell in cells],
        {"c·s1 by the small NTT (µs)": rows},
        f"The {recommended.l} products of c·s1 in {_SCHEME}, and in a copy with eta = 2, whose "
        f"products fit modulo 257. They are timed in portable C on this CPU, in "
        f"{times.samples} interleaved batches; limits are 95%. {_SAME_CODE}",
    )
