"""Signing time with early evaluation and thinned masks, on the paper's plain sequential loop."""

import pandas as pd

from dilithium_lab.core.choices.strategies import ThinnedEdge
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import SCHEMES, VARIANTS
from dilithium_lab.experiments.ravi2019_slides.masks import MASKS, columns_of, name_of
from dilithium_lab.experiments.steps import in_words, step_by_step
from dilithium_lab.experiments.times import Times
from dilithium_lab.results.statistics import Mean
from dilithium_lab.timing.tasks import Operation

_MOST_SKEWED = name_of(ThinnedEdge(0))
_TECHNIQUES = {
    "Opt-1": "early evaluation",
    "mask only": "the most skewed mask",
    _MOST_SKEWED: "both",
    "default": "our default",
}
_METHOD = (
    "The sequential loop on the plain portable kernels, with the key expanded for each of "
    "{samples:,} signatures; limits are 95%. Each mask runs other attempts, so times are "
    "corrected, by their own slope, to the mean attempts that the model gives and that "
    "ravi2019-slides/iterations checks."
)


def sweep(lab: Lab) -> Observations:
    """The time that early evaluation and each mask save together."""
    times = lab.once(_times)
    findings = [
        Finding(
            scheme,
            "attempts in the timed signatures, less the model's",
            model=0,
            measured=Mean.of([times.luck[scheme, name_of(mask)] for mask in MASKS]),
            busy=times.busy,
        )
        for scheme in SCHEMES
    ]
    rows = [
        {"scheme": scheme, **columns_of(mask), **_row(times, scheme, name_of(mask))}
        for scheme in SCHEMES
        for mask in MASKS
    ]
    return Observations(
        findings,
        {"Early evaluation with each mask, against Ref": pd.DataFrame(rows)},
        _METHOD.format(samples=times.samples)
        + " No plotted value survives from the slides. Our sampler thins "
        "the edge without a branch on the mask, which costs time even at p = 1.",
    )


def speedup(lab: Lab) -> Observations:
    """Each technique alone, and both at the most skewed setting."""
    times = lab.once(_times)
    reason = (
        "The gain depends on how much of a signature is the key's expansion, and on the cost of "
        "the thinning sampler, which here has no branch on the mask."
    )
    findings = [
        times.finding(s, name, reason, computed=_both_in_turn(times, s) * (name == _MOST_SKEWED))
        for s, name in times.cells
    ]
    rows = [
        {"scheme": scheme, "technique": f"{label} ({lab.backend})" if name == "default" else label}
        | _row(times, scheme, name)
        for scheme in SCHEMES
        for name, label in _TECHNIQUES.items()
    ]
    return Observations(
        findings,
        {"Time saved against Ref": pd.DataFrame(rows)},
        _METHOD.format(samples=times.samples)
        + " The slides name no set or setting for their 38%, so it is compared "
        "with the best case: Dilithium3, at p = 0. That mask also leaks the key soonest. Our "
        "default makes the standard's bytes.",
    )


def _both_in_turn(times: Times, scheme: str) -> str:
    names = {"Ref": "", "Opt-1": "early evaluation", _MOST_SKEWED: "the most skewed mask"}
    costs = {step: times.rounds[scheme, name] for name, step in names.items()}
    return in_words(step_by_step(costs))


def _row(times: Times, scheme: str, name: str) -> dict[str, float | None]:
    return {"time (µs)": times.value(scheme, name), **times.saving(scheme, name, "Ref")}


def _times(lab: Lab) -> Times:
    strategies = {
        "Ref": VARIANTS["Ref"],
        "Opt-1": VARIANTS["Opt-1"],
        "mask only": VARIANTS["Ref"].replace(mask=ThinnedEdge(0)),
        **{name_of(mask): VARIANTS["Opt-1"].replace(mask=mask) for mask in MASKS},
    }
    cells: dict[tuple[str, str], Operation] = {}
    for scheme in SCHEMES:
        cells |= {(scheme, n): Operation("sign", scheme, s, "ref") for n, s in strategies.items()}
        cells[scheme, "default"] = Operation("sign", scheme, None, lab.backend)
    return Times.of(lab, cells, *lab.size(quick=(96, 8), paper=(1_200, 25)), steady=True)
