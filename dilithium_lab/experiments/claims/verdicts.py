"""The rules that turn a published number and our finding into a verdict."""

import math

from dilithium_lab.experiments.claims.findings import Finding, Ruling
from dilithium_lab.experiments.claims.published import Published
from dilithium_lab.results.statistics import deviations

MEANINGS = {
    "reproduced": "the paper's number, limit or direction agrees with ours",
    "erratum": "the paper is wrong, and a cause on record accounts for what it prints",
    "same-trend": "on other hardware or code, an effect or a size close to the paper's",
    "direction-only": "an effect the paper's way, but of another size",
    "larger": "an effect the paper's way, and over 1.5 times as large",
    "smaller": "an effect the paper's way, but only a quarter to two thirds as large",
    "inconclusive": "our interval is too wide to tell, or the machine was too busy",
    "differs": "on other hardware or code, little or no effect, the opposite one, or another size",
    "baseline": "a cost of other code, against which the paper and we each take ratios",
    "external": "a figure for other code, of which we have no value",
    "not-run": "a tool or CPU feature is missing",
    "failed": "a bug of ours: we contradict our model, or the paper with no cause on record",
}
LABELS = {name: text for name, text in MEANINGS.items() if name != "direction-only"}
SIZES = ("larger", "smaller")  # no verdicts, but what a reader is shown for `direction-only`
EVIDENCE = {
    "constant": "a parameter, or arithmetic on printed numbers; nothing was modelled or run",
    "modelled": "our model alone",
    "measured": "a count, a timing or an emulation alone",
    "both": "our model, and a measurement that agrees with it",
}

FALSE_ALARMS = 0.01  # the chance that a correct run has any `failed` claim
# Intervals are sized for at least this many claims, so a part of the report equals the whole.
LEAST_CLAIMS = 2000
TIMING_ALPHA = 0.05  # timings cannot fail a run, so they need no allowance

_TREND_FACTOR, _LEAST_SHARE = 1.5, 0.25  # of the paper's effect, as logarithms
_PAPER_UNCHANGED, _OURS_UNCHANGED = 0.02, 0.05  # as logarithms of a ratio
_ALIKE = 1.25
_TOO_WIDE = "A larger sample or a quieter machine would decide it."


def alpha_for(claims: int) -> float:
    """The chance that one interval misses, by Bonferroni's bound."""
    return FALSE_ALARMS / max(claims, LEAST_CLAIMS)


def contradiction(finding: Finding, alpha: float) -> Ruling | None:
    """`failed` if the measurement rules out the model."""
    if finding.model is None or finding.estimate is None or finding.depends_on_machine:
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
    # The cause must be borne out: the mistake gives the printed number, or ours is the one meant.
    tests = [number.mended.admits(low, high)] if number.meant else []
    if (mistaken := finding.convention) is not None:
        tests.append(number.admits(mistaken - sampling, mistaken + sampling))
    if not (number.erratum and tests and all(tests)):
        return "failed", "Our value is not the paper's, and no cause on record accounts for that."
    return "erratum", number.erratum + ("" if mistaken is None else f" That gives {mistaken:.7g}.")


def by_trend(
    number: Published, finding: Finding, theirs: float, ours: float, low: float, high: float
) -> Ruling:
    """For a ratio of two costs, where 1 means no change. Ours lies from `low` to `high`."""
    model = finding.model_ratio
    borne_out = model and (finding.busy or alike(model, ours) or low <= model <= high)
    if model and borne_out and number.erratum and not alike(model, theirs):
        return "erratum", f"{number.erratum} The ratio should be {model:.3g} on any machine."
    if finding.busy:
        return "inconclusive", finding.busy
    if abs(math.log(theirs)) < _PAPER_UNCHANGED:
        return ("same-trend", "") if alike(theirs, ours) else ("differs", _why(finding))
    if low <= 1 <= high:
        return ("inconclusive", _TOO_WIDE) if low <= theirs <= high else ("differs", _why(finding))
    if alike(theirs, ours):
        return "same-trend", ""
    is_there = ours > 0 and math.log(ours) / math.log(theirs) >= _LEAST_SHARE
    return "direction-only" if is_there else "differs", _why(finding)


def by_direction(number: Published, finding: Finding, low: float, high: float) -> Ruling:
    """For a ratio of which the paper says only that it is below 1 or another limit, or above."""
    if finding.busy or low <= number.value <= high:
        limit = "no change" if number.value == 1 else "the paper's limit"
        return "inconclusive", finding.busy or f"Our interval includes {limit}."
    if number.admits(low, high):
        return "reproduced", "The paper claims only the direction."
    return "differs", _why(finding)


def by_size(number: Published, finding: Finding, ours: float) -> Ruling:
    """For a size, a share or a count of cycles in the paper's unit. A limit has no slack."""
    if finding.busy:
        return "inconclusive", finding.busy
    if number.bound and number.admits(ours, ours):
        return "reproduced", ""
    if not number.bound and number.admits(*sorted((ours / _ALIKE, ours * _ALIKE))):
        return "same-trend", ""
    return "differs", f"Ours is {'larger' if ours > number.value else 'smaller'}. {_why(finding)}"


def _why(finding: Finding) -> str:
    computed = f"Computed in this run: {finding.computed} " if finding.computed else ""
    guess = finding.reason or "The hardware and the code are not the paper's."
    return f"{computed}Conjecture: {guess}"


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
