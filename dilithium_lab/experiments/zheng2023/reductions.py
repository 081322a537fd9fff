"""Sections IV and V: the tailored and the lazy reduction, each against Montgomery's."""

from dilithium_lab.core.binding.arrays import has_ifma
from dilithium_lab.experiments.claims.findings import Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.times import Times
from dilithium_lab.timing.tasks import Kernel

_SCHEME = "Dilithium2"
_FORMS = {"C": "ref", "AVX2": "avx2", "AVX-512F": "avx512"}
_KERNELS = {
    "Montgomery": "reduce-montgomery",
    "tailored": "reduce-tailored",
    "NTT": "ntt",
    "tailored NTT": "ntt-tailored",
    "lazy NTT": "ntt-lazy",
}
_BASELINES = {"tailored": "Montgomery", "tailored NTT": "NTT", "lazy NTT": "NTT"}
_IFMA = "tailored IFMA"
_REASON = "The paper argues from instruction counts and latencies; we time whole loops."


def reductions(lab: Lab) -> Observations:
    """Each kernel beside the one that it replaces, on the same back end."""
    cells: dict[tuple[str, str], Kernel | str] = {}
    pairs = []
    for form, backend in _FORMS.items():
        ifma = False if backend == "avx512" else None
        for name, own in _KERNELS.items():
            task = Kernel(own, _SCHEME, backend, ifma=ifma)
            cells["", f"{name} {form}"] = lab.lacking(backend) or task
        pairs += [(f"{new} {form}", f"{old} {form}") for new, old in _BASELINES.items()]
    no_ifma = "" if has_ifma() else "not run on this CPU: it needs AVX-512 IFMA"
    task = Kernel(_KERNELS["tailored"], _SCHEME, "avx512", ifma=True)
    cells["", _IFMA] = lab.lacking("avx512") or no_ifma or task
    pairs += [(_IFMA, "Montgomery AVX-512F"), (_IFMA, "tailored AVX-512F")]
    times = Times(lab, cells, lab.size(quick=45, paper=600))
    rows = [
        {"kernel": new, "against": old, **gain}
        for new, old in pairs
        if (gain := times.against("", new, old))
    ]
    return Observations(
        (times.finding(*cell, _REASON) for cell in cells),
        {"256 reductions, or one transform": rows},
        "The tailored and the lazy NTT differ from the usual one in their first layer alone. The "
        "paper gives instruction counts and latencies but no timings, so only the direction can "
        f"be compared. Each cell is the mean of {times.samples:,} interleaved batches of 0.3 ms; "
        "limits are 95%.",
    )
