"""Signing time with early evaluation and thinned masks, on the paper's plain sequential loop."""

from itertools import product

from dilithium_lab.core.choices.strategies import ThinnedEdge
from dilithium_lab.experiments.claims.findings import Finding, Observations
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import SCHEMES, VARIANTS
from dilithium_lab.experiments.ravi2019_slides.masks import MASKS, columns_of, name_of
from dilithium_lab.experiments.times import Times, step_by_step
from dilithium_lab.results.statistics import Mean
from dilithium_lab.timing.tasks import Operation

_MOST_SKEWED = name_of(ThinnedEdge(0))
_TECHNIQUES = {
    "Opt-1": "early evaluation",
    "mask only": "the most skewed mask",
    _MOST_SKEWED: "both",
    "default": "our default ({})",
}
_IN_TURN = {"Ref": "", "Opt-1": "early evaluation", _MOST_SKEWED: "the most skewed mask"}
_METHOD = (
    "The sequential loop on the plain portable kernels, with the key expanded for each of "
    "{samples:,} signatures; limits are 95%. Each mask runs other attempts, so times are "
    "corrected, by their own slope, to the mean attempts that the model gives and that "
    "ravi2019-slides/iterations checks."
)


def sweep(lab: Lab) -> Observations:
    """The time that early evaluation and each mask save together."""
    times = lab.once(_times)
    findings, rows = [], []
    for scheme in SCHEMES:
        luck = Mean.of([times.luck[scheme, name_of(mask)] for mask in MASKS])
        quantity = "attempts in the timed signatures, less the model's"
        findings.append(Finding(scheme, quantity, model=0, measured=luck, busy=times.busy))
        for mask in MASKS:
            rows.append(
                {"scheme": scheme} | columns_of(mask) | times.against(scheme, name_of(mask), "Ref")
            )
    return Observations(
        findings,
        {"Early evaluation with each mask, against Ref": rows},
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
    findings, rows = [], []
    for scheme, name in times.cells:
        steps = _IN_TURN.items() if name == _MOST_SKEWED else ()
        _, words = step_by_step({step: times.rounds[scheme, each] for each, step in steps})
        findings.append(times.finding(scheme, name, reason, computed=words))
    for scheme, (name, label) in product(SCHEMES, _TECHNIQUES.items()):
        row = {"scheme": scheme, "technique": label.format(lab.backend)}
        rows.append(row | times.against(scheme, name, "Ref"))
    return Observations(
        findings,
        {"Time saved against Ref": rows},
        _METHOD.format(samples=times.samples)
        + " The slides name no set or setting for their 38%, so it is compared "
        "with the best case: Dilithium3, at p = 0. That mask also leaks the key soonest. Our "
        "default makes the standard's bytes.",
    )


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
    return Times(lab, cells, *lab.size(quick=(96, 8), paper=(1_200, 25)), steady=True)
