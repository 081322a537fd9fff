"""The rules that turn a published number and our finding into a verdict."""

import math

from dilithium_lab.experiments.claims.findings import Finding
from dilithium_lab.experiments.claims.published import Published
from dilithium_lab.results.statistics import deviations

MEANINGS = {
    "reproduced": "the paper's number agrees with ours",
    "erratum": "our values, or the paper's own other cells, contradict it",
    "same-trend": "other hardware or code, and a real effect of about the paper's size",
    "direction-only": "a real effect the paper's way, but not shown to be of the paper's size",
    "inconclusive": "our interval holds both no change and the paper's ratio",
    "differs": "other hardware or code, and no effect, the opposite one, or another size or share",
    "external": "a figure for another project's code, only quoted",
    "not-run": "a tool or CPU feature is missing",
    "failed": "our measurement contradicts our model, or the experiment broke: a bug",
}
EVIDENCE = {
    "constant": "a parameter, or arithmetic on printed numbers; nothing was modelled or run",
    "modelled": "our model alone",
    "measured": "a count, a timing or an emulation alone",
    "both": "our model, and a measurement that agrees with it",
}
Ruling = tuple[str, str]  # a verdict and its explanation

FALSE_ALARMS = 0.01  # the chance that a correct run has any `failed` claim
# Intervals are sized for at least this many claims, so a part of the report equals the whole.
LEAST_CLAIMS = 2000
TIMING_ALPHA = 0.05  # timings cannot fail a run, so they need no allowance

_TREND_FACTOR = 1.5
_PAPER_UNCHANGED, _OURS_UNCHANGED = 0.02, 0.05  # as logarithms of a ratio
_ALIKE = 1.25
_TOO_WIDE = "A larger sample or a quieter machine would decide it."


def alpha_for(claims: int) -> float:
    """The chance that one interval misses, by Bonferroni's bound."""
    return FALSE_ALARMS / max(claims, LEAST_CLAIMS)


def depends_on_machine(finding: Finding) -> bool:
    """Whether only ratios of this value carry over to other hardware and code."""
    return finding.method in ("timed", "emulated")


def contradiction(finding: Finding, alpha: float) -> Ruling | None:
    """`failed` if the measurement rules out the model."""
    if finding.model is None or finding.estimate is None or depends_on_machine(finding):
        return None
    low, high = finding.estimate.interval(alpha)
    slack = finding.model_error + 1e-9 * abs(finding.model)
    if low - slack <= finding.model <= high + slack:
        return None
    return "failed", f"The model gives {finding.model:.6g}; measured {low:.6g} to {high:.6g}."


def by_value(number: Published, finding: Finding, alpha: float) -> Ruling:
    """For a quantity that is the same on every machine."""
    if finding.model is not None:
        low, high = finding.model - finding.model_error, finding.model + finding.model_error
    elif finding.estimate is not None:
        low, high = finding.estimate.interval(alpha)
    else:
        return "failed", "The experiment gave neither a model value nor a measurement."
    sampling = finding.paper_error * deviations(alpha)
    if number.admits(low - sampling, high + sampling):
        return "reproduced", ""
    why = number.erratum or "Our values agree against the paper; no cause is on record."
    if finding.convention is not None:
        why += f" The paper's convention gives {finding.convention:.7g}."
    return "erratum", why


def by_trend(
    number: Published, finding: Finding, theirs: float, ours: float, low: float, high: float
) -> Ruling:
    """For a ratio of two costs, where 1 means no change. Ours lies from `low` to `high`."""
    model = finding.model_ratio
    if model and not alike(model, theirs) and (alike(model, ours) or low <= model <= high):
        return "erratum", f"{number.erratum} The ratio should be {model:.3g} on any machine."
    if abs(math.log(theirs)) < _PAPER_UNCHANGED:
        return ("same-trend", "") if alike(theirs, ours) else ("differs", _why(finding))
    if low <= 1 <= high:
        return ("inconclusive", _TOO_WIDE) if low <= theirs <= high else ("differs", _why(finding))
    if alike(theirs, ours):
        return "same-trend", ""
    return "direction-only" if (theirs < 1) == (ours < 1) else "differs", _why(finding)


def by_direction(number: Published, finding: Finding, low: float, high: float) -> Ruling:
    """For a ratio of which the paper says only that it is below 1, or above."""
    if low <= 1 <= high:
        return "inconclusive", "The paper gives no size, and our interval includes no change."
    if number.admits(low, high):
        return "direction-only", "The paper gives no size to compare."
    return "differs", _why(finding)


def by_size(number: Published, finding: Finding, ours: float) -> Ruling:
    """For a size or a share that depends on the code but not on the clock. A limit has no slack."""
    if number.bound and number.admits(ours, ours):
        return "reproduced", ""
    if not number.bound and number.admits(*sorted((ours / _ALIKE, ours * _ALIKE))):
        return "same-trend", ""
    return "differs", _why(finding)


def _why(finding: Finding) -> str:
    computed = f"Computed in this run: {finding.computed} " if finding.computed else ""
    guess = finding.reason or "The hardware and the code are not the paper's."
    return f"{computed}Our conjecture: {guess}"


def alike(theirs: float, ours: float) -> bool:
    """Whether two ratios go the same way, by amounts within a factor of 1.5.

    >>> alike(0.92, 0.94), alike(0.92, 0.96), alike(0.92, 1.08), alike(1.0, 1.02)
    (True, False, False, True)
    """
    if min(theirs, ours) <= 0:
        return False
    expected, found = math.log(theirs), math.log(ours)
    if abs(expected) < _PAPER_UNCHANGED:
        return abs(found) < _OURS_UNCHANGED
    return 1 / _TREND_FACTOR <= found / expected <= _TREND_FACTOR
