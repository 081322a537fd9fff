"""Joins the published numbers to our findings: the rows of claims.csv."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from dilithium_lab.experiments.claims import verdicts
from dilithium_lab.experiments.claims.claim import EFFECT, Claim
from dilithium_lab.experiments.claims.findings import Finding, Observations, Ruling
from dilithium_lab.experiments.claims.published import Place, Published
from dilithium_lab.results import statistics

_NOTHING = Finding("", "", method="timed")  # no value; as for a timing, slips still show


@dataclass(frozen=True)
class Judge:
    """The papers' numbers beside the outcomes of a run's experiments, by ID."""

    numbers: Mapping[Place, Published]
    outcomes: Mapping[str, Observations]
    backend: str

    def claims(self, ids: Iterable[str]) -> dict[str, list[Claim]]:
        """For each artifact: the published numbers, then our own checks."""
        found: dict[str, list[Claim]] = {id_: [] for id_ in ids}
        firsts: dict[Hashable, Place] = {}  # where these artifacts first give each figure
        for cell, number in self.numbers.items():
            if cell.artifact not in found:
                continue
            first = firsts.setdefault(self._figure(number), cell)
            for claim in self._rows(number):
                if first != cell and claim.verdict not in ("erratum", "failed"):
                    claim.repeats = str(first)
                found[claim.artifact].append(claim)
        for cell, finding in self._findings.items():
            is_check = finding.model is not None and finding.estimate and cell not in self.numbers
            if is_check and not finding.depends_on_machine and cell.artifact in found:
                agreed = "reproduced", "Not printed in the paper; it agrees with our model."
                ruling = verdicts.contradiction(finding, self.alpha) or agreed
                found[cell.artifact].append(_ruled(self._ours(cell, finding), ruling))
        for id_, claims in found.items():
            stopped = self.outcomes[id_].stopped
            if stopped and all(claim.verdict != stopped[0] for claim in claims):
                claims.append(_ruled(Claim(id_, "", "the experiment"), stopped))
        return found

    @cached_property
    def alpha(self) -> float:
        """The chance that one interval misses."""
        return verdicts.alpha_for(len(self._findings))

    @cached_property
    def _findings(self) -> dict[Place, Finding]:
        return {
            Place(id_, finding.scheme, finding.quantity): finding
            for id_, outcome in self.outcomes.items()
            for finding in outcome.findings
        }

    def _figure(self, number: Published) -> Hashable:
        """Equal for a number that is printed again, and for all forms of one ratio."""
        if number.repeats:
            return self._figure(self.numbers[number.repeats])
        if number.formula and not number.bound:
            return frozenset(map(self._printed_as, number.formula.cells))
        return self._printed_as(number.cell)

    def _printed_as(self, cell: Place) -> Hashable:
        number = self.numbers.get(cell)
        return (cell.paper, cell.scheme, cell.quantity, number.digits) if number else cell

    def _rows(self, number: Published) -> list[Claim]:
        """One row, or two for a gain that is miscalculated: the slip, and the effect."""
        finding = self._findings.get(number.cell) or self._derived(number)
        slip = self._slip(number) if finding.depends_on_machine else None
        if not slip or number.bound or number.external or not number.formula:
            return [self._judge(number, finding, slip)]
        arithmetic, effect = self._judge(number, _NOTHING, slip), self._judge(number, finding, None)
        arithmetic.headline = arithmetic.topic = ""
        effect.quantity += EFFECT
        return [arithmetic, effect]

    def _derived(self, number: Published) -> Finding:
        """Our value of a formula, from our values of its two cells."""
        if not (formula := number.formula):
            return _NOTHING
        top, bottom = map(self._findings.get, formula.cells)
        if not (top and bottom):
            return _NOTHING
        model, measured = None, None
        if top.model is not None and bottom.model:
            model = formula.apply(top.model / bottom.model)
        if top.estimate and bottom.estimate:
            measured = formula.of(statistics.ratio(top.estimate, bottom.estimate))
        either = ("reason", "computed", "missing", "busy")
        words = {name: getattr(top, name) or getattr(bottom, name) for name in either}
        words |= {"method": top.method, "backend": top.backend, "note": top.note}
        return Finding(top.scheme, number.cell.quantity, model=model, measured=measured, **words)

    def _ours(self, cell: Place, finding: Finding) -> Claim:
        claim = Claim(cell.artifact, cell.scheme, cell.quantity)
        claim.our_unit, claim.remark = finding.unit, finding.note
        if finding.model is not None:
            claim.model, claim.method = float(finding.model), "modelled"
            claim.evidence = "constant" if finding.constant else "modelled"
        if finding.convention is not None:
            claim.convention = float(finding.convention)
        if estimate := finding.estimate:
            alpha = verdicts.TIMING_ALPHA if finding.depends_on_machine else self.alpha
            claim.measured, claim.samples = float(estimate.value), int(estimate.samples)
            claim.low, claim.high = map(float, estimate.interval(alpha))
            claim.method, claim.backend = finding.method, finding.backend or self.backend
            claim.evidence = "measured" if finding.model is None else "both"
        return claim

    def _judge(self, number: Published, finding: Finding, slip: Ruling | None) -> Claim:
        claim = self._ours(number.cell, finding)
        claim.published, claim.printed = number.value, number.bound + number.digits
        for name in ("unit", "source", "headline", "topic", "row", "column"):
            setattr(claim, name, getattr(number, name))
        if finding is not _NOTHING:
            claim.our_unit = finding.unit or number.unit
        if finding.depends_on_machine and (ratios := self._ratios(claim, number, finding)):
            claim.published_ratio = math.nan if number.bound else ratios[0]  # a bound has no size
            claim.measured_ratio = ratios[1]
            claim.ratio_low, claim.ratio_high = sorted(ratios[2:])
        failure = verdicts.contradiction(finding, self.alpha)
        _ruled(claim, failure or slip or self._ruling(claim, number, finding))
        if claim.verdict == "direction-only":
            is_larger = math.log(claim.measured_ratio) / math.log(claim.published_ratio) > 1
            claim.size = "larger" if is_larger else "smaller"
        if claim.verdict == "erratum":
            claim.cause, claim.corrected = number.erratum, self._corrected(claim, number, finding)
            claim.impact, claim.evidence = number.impact or "number", claim.evidence or "constant"
        return claim

    def _ratios(self, claim: Claim, number: Published, finding: Finding) -> list[float]:
        """The paper's ratio, ours, and its two limits, if the number stands for a ratio."""
        if not finding.estimate:
            return []
        values = [number.value, claim.measured, claim.low, claim.high]
        if not (formula := number.formula):
            if finding.neutral is None:
                return []
            return [value if finding.neutral else 1 + value / 100 for value in values]
        if formula.name != "relative":
            return list(map(formula.invert, values))
        printed, ours = self.numbers.get(formula.cells[1]), self._findings.get(formula.cells[1])
        if not (printed and ours and ours.estimate):
            return []
        ratio = statistics.ratio(finding.estimate, ours.estimate)
        theirs = number.value / printed.mended.value
        return [theirs, ratio.value, *ratio.interval(verdicts.TIMING_ALPHA)]

    def _ruling(self, claim: Claim, number: Published, finding: Finding) -> Ruling:
        if number.external:
            verdict = "external" if math.isnan(claim.measured) else "baseline"
            return verdict, f"The paper's figure is for {number.external}."
        if finding.missing:
            return "not-run", finding.missing
        if not finding.depends_on_machine:
            return verdicts.by_value(number, finding, self.alpha)
        if not math.isnan(claim.measured_ratio):
            if number.bound:
                return verdicts.by_direction(number, finding, claim.low, claim.high)
            ours = claim.measured_ratio, claim.ratio_low, claim.ratio_high
            return verdicts.by_trend(number, finding, claim.published_ratio, *ours)
        if not number.formula and not math.isnan(claim.measured):
            if claim.our_unit != claim.unit:
                return "baseline", f"Ours is in {claim.our_unit}, so only ratios are compared."
            return verdicts.by_size(number, finding, claim.measured)
        for cell in (number.cell, *(number.formula.cells if number.formula else ())):
            if stopped := self.outcomes[cell.artifact].stopped:
                return stopped
            if missing := self._findings.get(cell, _NOTHING).missing:
                return "not-run", missing
        return "failed", "The experiment gave no value to compare."

    def _slip(self, number: Published) -> Ruling | None:
        """The erratum of a number that the paper's own other cells contradict."""
        if number.meant and number.external:  # nothing that we run could bear it out
            return "erratum", number.erratum
        if (own := self._miscalculated(number)) is not None:
            why = number.erratum or "No cause is on record, so we may have copied it wrongly."
            verdict = "erratum" if number.erratum else "failed"
            return verdict, f"The paper's own cells give {own:.4g}. {why}"
        return None

    def _miscalculated(self, number: Published) -> float | None:
        """What the paper's own cells give for a formula, if that is not what it prints."""
        formula = number.formula
        if not formula or formula.name == "relative" or {*formula.cells} - self.numbers.keys():
            return None
        top, bottom = (self.numbers[cell].mended for cell in formula.cells)
        extremes = [formula.apply(a / b) for a in top.span() for b in bottom.span()]
        if number.admits(min(extremes), max(extremes)):
            return None
        return formula.apply(top.value / bottom.value)

    def _corrected(self, claim: Claim, number: Published, finding: Finding) -> float:
        if not finding.depends_on_machine:
            return claim.measured if math.isnan(claim.model) else claim.model
        if number.meant:
            return float(number.meant)
        if (own := self._miscalculated(number)) is not None:
            return own
        return number.value / claim.published_ratio * (finding.model_ratio or math.nan)


def _ruled(claim: Claim, ruling: Ruling) -> Claim:
    claim.verdict, explanation = ruling
    claim.note = f"{explanation} {claim.remark}".strip()
    return claim
