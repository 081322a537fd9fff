"""Table IV: the share of each function in the time of portable C."""

import sys
from functools import partial

from dilithium_lab.core.probes.stopwatch import KernelUse
from dilithium_lab.experiments.claims.findings import Observations, timed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.load import Load
from dilithium_lab.results.statistics import Quantile
from dilithium_lab.timing.profiles import kernel_use
from dilithium_lab.timing.tasks import Kernel, Operation, messages_for

_SCHEME, _STRATEGY = "Dilithium3", "build=plain"
_MONTGOMERY = "Montgomery reduction"
# The kernel behind each row, and the reductions in one call, in polynomials of 256.
_FUNCTIONS = {
    "Keccak": ("keccak", 0),
    # Eight layers of 128, and the scaling, half of which a 64-bit CPU folds into the last layer.
    "inverse NTT": ("inverse_ntt", 4.5 if sys.maxsize > 2**32 else 5),
    "NTT": ("ntt", 4),
    "pointwise product": ("dot", 1),
}
_REASON = (
    "The paper profiled the reference code. Ours reduces once for each row of A·y, not once for "
    "each product, and has another Keccak and other samplers."
)


def table4(lab: Lab) -> Observations:
    """Self times, as perf would give them."""
    runs = lab.size(quick=41, paper=1_001)
    reduce = Kernel("reduce-montgomery", _SCHEME, "ref", _STRATEGY).start(lab.seed)
    shares, load = {}, Load()
    for name in ("keygen", "sign", "verify"):
        operation, profiles = Operation(name, _SCHEME, _STRATEGY, "ref"), []
        for run in range(runs):
            reduction = reduce(messages_for(lab.seed, run, 1))[0]
            profiles.append(_shares(*kernel_use(operation, 1, lab.seed + run), reduction))
        for function in profiles[0]:
            # The median, since a run that loses the CPU charges the wait to one function.
            each = tuple(sorted(profile[function] for profile in profiles))
            shares[f"{name}: {function}"] = Quantile(each, (1,) * runs, 0.5)
    found = partial(timed, _SCHEME, unit="%", backend="ref", reason=_REASON, busy=load.complaint())
    return Observations(
        [found(quantity, measured=share) for quantity, share in shares.items()],
        method="Dilithium3 in portable C without inlining, where a reduction is a call, as in the "
        "reference code. Keccak, the transforms and the products are timed at every call. A "
        "reduction is too short for that, so its share is an estimate: the counted reductions "
        "times their cost in a loop of their own, taken out of the functions that call them. On "
        "a 64-bit CPU the transforms use Plantard's variant, which is priced as Montgomery's; that "
        "overstates the reductions, and may leave nothing to the transforms themselves. Each "
        f"value is the median of {runs} operations; limits are 95%. The paper's "
        "text ranks Keccak first in key generation, where its table has the reduction first.",
    )


def _shares(use: KernelUse, total: float, reduction: float) -> dict[str, float]:
    """`reduction` is the time of 256 reductions."""
    times = {_MONTGOMERY: 0.0}
    for function, (kernel, reductions) in _FUNCTIONS.items():
        reducing = min(use.calls[kernel] * reductions * reduction, use.times[kernel])
        times[function] = use.times[kernel] - reducing
        times[_MONTGOMERY] += reducing
    return {function: 100 * time / total for function, time in times.items()}
