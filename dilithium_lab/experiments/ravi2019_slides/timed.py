"""Signing time with early evaluation and thinned masks, on the paper's plain sequential loop."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dilithium_lab import theory
from dilithium_lab.core.choices.strategies import FASTEST, ThinnedEdge
from dilithium_lab.experiments.claims.findings import Finding, Result
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019.variants import SCHEMES, VARIANTS
from dilithium_lab.experiments.ravi2019_slides.masks import MASKS, columns_of, name_of
from dilithium_lab.experiments.steps import in_words, step_by_step
from dilithium_lab.results.statistics import Mean, Rounds, saving
from dilithium_lab.timing.contest import Timings, measure
from dilithium_lab.timing.singly import attempts_of
from dilithium_lab.timing.tasks import Operation

_Label = tuple[str, str]  # a scheme, and a technique or a mask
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


def sweep(lab: Lab) -> Result:
    """The time that early evaluation and each mask save together."""
    times, luck = lab.once(_times)
    findings = [
        Finding(
            scheme,
            "attempts in the timed signatures, less the model's",
            model=0,
            measured=Mean.of([luck[scheme, name_of(mask)] for mask in MASKS]),
        )
        for scheme in SCHEMES
    ]
    rows = [
        {
            "scheme": scheme,
            **columns_of(mask),
            "time (µs)": times[scheme, name_of(mask)].value,
            **saving(times[scheme, name_of(mask)], times[scheme, "Ref"]),
        }
        for scheme in SCHEMES
        for mask in MASKS
    ]
    return Result(
        findings,
        {"Early evaluation with each mask, against Ref": pd.DataFrame(rows)},
        _method(times) + " No plotted value survives from the slides. Our sampler thins "
        "the edge without a branch on the mask, which costs time even at p = 1.",
    )


def speedup(lab: Lab) -> Result:
    """Each technique alone, and both at the most skewed setting."""
    times, _ = lab.once(_times)
    reason = (
        "The gain depends on how much of a signature is the key's expansion, and on the cost of "
        "the thinning sampler, which here has no branch on the mask."
    )
    findings = [
        Finding(
            scheme,
            name,
            measured=time,
            method="timed",
            backend="ref",
            reason=reason,
            computed=_both_in_turn(times, scheme) * (name == _MOST_SKEWED),
        )
        for (scheme, name), time in times.items()
    ]
    rows = [
        {
            "scheme": scheme,
            "technique": f"{label} ({lab.backend})" if name == "default" else label,
            "time (µs)": times[scheme, name].value,
            **saving(times[scheme, name], times[scheme, "Ref"]),
        }
        for scheme in SCHEMES
        for name, label in _TECHNIQUES.items()
    ]
    return Result(
        findings,
        {"Time saved against Ref": pd.DataFrame(rows)},
        _method(times) + " The slides name no set or setting for their 38%, so it is compared "
        "with the best case: Dilithium3, at p = 0. That mask also leaks the key soonest. Our "
        "default makes the standard's bytes.",
    )


def _both_in_turn(times: dict[_Label, Rounds], scheme: str) -> str:
    names = {"Ref": "", "Opt-1": "early evaluation", _MOST_SKEWED: "the most skewed mask"}
    return in_words(step_by_step({step: times[scheme, name] for name, step in names.items()}))


def _method(times: dict[_Label, Rounds]) -> str:
    return _METHOD.format(samples=next(iter(times.values())).samples)


def _times(lab: Lab) -> tuple[dict[_Label, Rounds], dict[_Label, NDArray[np.float64]]]:
    """Mean times, and the luck that was taken out of them."""
    strategies = {
        "Ref": VARIANTS["Ref"],
        "Opt-1": VARIANTS["Opt-1"],
        "mask only": VARIANTS["Ref"].replace(mask=ThinnedEdge(0)),
        **{name_of(mask): VARIANTS["Opt-1"].replace(mask=mask) for mask in MASKS},
    }
    tasks: dict[_Label, Operation] = {}
    for scheme in SCHEMES:
        tasks |= {(scheme, n): Operation("sign", scheme, s, "ref") for n, s in strategies.items()}
        tasks[scheme, "default"] = Operation("sign", scheme, None, lab.backend)
    operations, batch = lab.size(quick=(96, 8), paper=(1_200, 25))
    timings = measure(tasks, operations, batch=batch, seed=lab.seed, progress=lab.scale == "paper")
    luck = {label: _luck(lab, timings, label, task) for label, task in tasks.items()}
    return {label: _without_luck(timings, label, luck[label]) for label in tasks}, luck


def _luck(lab: Lab, timings: Timings, label: _Label, task: Operation) -> NDArray[np.float64]:
    """By how much each timed signature's attempts exceeded the model's mean."""
    config = task.configuration()
    same_attempts = FASTEST.replace(mask=config.strategy.mask)
    counting = Operation("sign", task.scheme, same_attempts, lab.backend)
    attempts = attempts_of(counting, timings, label, seed=lab.seed)
    return np.asarray(attempts - theory.loop(task.scheme, same_attempts).mean_attempts)


def _without_luck(timings: Timings, label: _Label, luck: NDArray[np.float64]) -> Rounds:
    """The times at the mean attempts, by regression (a control variate)."""
    times = timings.latencies(label)
    corrected = times - np.polyfit(luck, times, 1)[0] * luck
    by_round = corrected.reshape(len(timings.rounds(label)), -1).mean(axis=1)
    return Rounds(tuple(by_round.tolist()), len(times))
