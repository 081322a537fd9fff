"""Joins a paper's published numbers to our findings: the rows of claims.csv."""

import dataclasses
import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dilithium_lab.experiments.claims import verdicts
from dilithium_lab.experiments.claims.findings import Finding, NotRun, Observations
from dilithium_lab.experiments.claims.published import Place, Published
from dilithium_lab.experiments.claims.verdicts import Ruling
from dilithium_lab.results import statistics

Outcome = Observations | Exception  # of one experiment
EFFECT = ", size of the effect"  # ends the quantity of the second row of a miscalculated gain


@dataclass
class Claim:
    """A row of claims.csv. One with nothing `published` checks our measurement against our model.

    `published` is in `unit`, and our values in `our_unit`. Where ratios are compared, the ratio
    columns hold the cost relative to its baseline.
    """

    artifact: str
    scheme: str
    quantity: str
    published: float = math.nan
    model: float = math.nan
    measured: float = math.nan
    low: float = math.nan
    high: float = math.nan
    verdict: str = ""
    note: str = ""
    printed: str = ""
    unit: str = ""
    our_unit: str = ""
    corrected: float = math.nan  # what an erratum should have been, in `unit`
    convention: float = math.nan
    published_ratio: float = math.nan
    measured_ratio: float = math.nan
    ratio_low: float = math.nan
    ratio_high: float = math.nan
    method: str = ""
    samples: int | None = None
    backend: str = ""
    source: str = ""
    evidence: str = ""
    repeats: str = ""  # the earlier row that has the same figure, and is counted in its place
    impact: str = ""  # of an erratum
    headline: str = ""  # what the abstract or the conclusion claims by this number
    topic: str = ""  # of a headline
    cause: str = ""  # of an erratum, shared by all that have it
    size: str = ""  # of a `direction-only` effect, against the paper's: larger or smaller
    remark: str = ""  # the part of the note that does not depend on the verdict
    row: str = ""  # these two are its place in the paper's table
    column: str = ""


def as_frame(claims: list[Claim]) -> pd.DataFrame:
    """The claims as a table, which has its columns even if it is empty."""
    columns = [field.name for field in dataclasses.fields(Claim)]
    frame = pd.DataFrame([vars(claim) for claim in claims], columns=columns)
    return frame.astype({"samples": "Int64"})


@dataclass(frozen=True)
class Judge:
    """One paper's numbers beside the outcomes of its experiments, by artifact name."""

    paper: str
    numbers: Mapping[Place, Published]
    outcomes: Mapping[str, Outcome]
    backend: str
    alpha: float

    def claims(self, artifact: str) -> list[Claim]:
        """The artifact's published numbers, then our own checks."""
        numbers = [number for cell, number in self.numbers.items() if cell.artifact == artifact]
        claims = [claim for number in numbers for claim in self._rows(number)]
        claims += self._checks(artifact)
        if absence := self._absence(artifact):
            verdict, note = absence
            if all(claim.verdict != verdict for claim in claims):
                id_ = f"{self.paper}/{artifact}"
                claims.append(Claim(id_, "", "the experiment", verdict=verdict, note=note))
        return claims

    @cached_property
    def _findings(self) -> dict[Place, Finding]:
        return {
            Place(artifact, finding.scheme, finding.quantity): finding
            for artifact, outcome in self.outcomes.items()
            if isinstance(outcome, Observations)
            for finding in outcome.findings
        }

    def _absence(self, artifact: str) -> Ruling | None:
        outcome = self.outcomes.get(artifact)
        if isinstance(outcome, NotRun):
            return "not-run", str(outcome)
        if isinstance(outcome, Exception):
            return "failed", f"The experiment raised {type(outcome).__name__}: {outcome}"
        return None

    def _checks(self, artifact: str) -> Iterator[Claim]:
        for cell, finding in self._findings.items():
            if cell.artifact != artifact or cell in self.numbers or finding.model is None:
                continue
            if finding.estimate is not None and not verdicts.depends_on_machine(finding):
                agreed = "reproduced", "Not printed in the paper; it agrees with our model."
                ruling = verdicts.contradiction(finding, self.alpha) or agreed
                yield _ruled(self._ours(cell, finding), ruling, finding)

    def _rows(self, number: Published) -> list[Claim]:
        """One row, or two for a gain that is miscalculated: the slip, and the effect."""
        finding = self._findings.get(number.cell) or self._derived(number)
        same_anywhere = finding and not verdicts.depends_on_machine(finding)
        slip = None if same_anywhere else self._slip(number)
        if not slip or number.bound or number.external or not number.formula:
            return [self._judge(number, finding, slip)]
        arithmetic, effect = self._judge(number, None, slip), self._judge(number, finding, None)
        arithmetic.headline = arithmetic.topic = ""
        effect.quantity += EFFECT
        return [arithmetic, effect]

    def _judge(self, number: Published, finding: Finding | None, slip: Ruling | None) -> Claim:
        claim = self._ours(number.cell, finding)
        claim.published, claim.printed = number.value, number.bound + number.digits
        for name in ("unit", "source", "headline", "topic", "row", "column"):
            setattr(claim, name, getattr(number, name))
        if finding:
            claim.our_unit = finding.unit or number.unit
            self._compare_ratios(claim, number, finding)
        failure = finding and verdicts.contradiction(finding, self.alpha)
        _ruled(claim, failure or slip or self._ruling(claim, number, finding), finding)
        if claim.verdict == "direction-only":
            is_larger = math.log(claim.measured_ratio) / math.log(claim.published_ratio) > 1
            claim.size = "larger" if is_larger else "smaller"
        if claim.verdict == "erratum":
            claim.cause, claim.corrected = number.erratum, self._corrected(claim, number, finding)
            claim.impact, claim.evidence = number.impact or "number", claim.evidence or "constant"
        elif claim.verdict != "failed" and (first := self._first(number)) != number.cell:
            claim.repeats = "|".join(first)
        return claim

    def _slip(self, number: Published) -> Ruling | None:
        """The erratum of a number that the paper's own other cells contradict."""
        if number.meant and number.external:  # nothing that we run could bear it out
            return "erratum", number.erratum
        if (own := self._miscalculated(number)) is not None:
            why = number.erratum or "No cause is on record, so we may have copied it wrongly."
            verdict = "erratum" if number.erratum else "failed"
            return verdict, f"The paper's own cells give {own:.4g}. {why}"
        return None

    def _first(self, number: Published) -> Place:
        """Where the paper first gives this figure."""
        return self._firsts[self._figure(number)]

    @cached_property
    def _firsts(self) -> dict[Hashable, Place]:
        return {self._figure(number): cell for cell, number in reversed([*self.numbers.items()])}

    def _figure(self, number: Published) -> Hashable:
        """Equal for a number that is printed again, and for all forms of one ratio."""
        if number.repeats:
            return self._figure(self.numbers[number.repeats])
        if (formula := number.formula) and not number.bound:
            return frozenset(map(self._printed_as, (formula.top, formula.bottom)))
        return self._printed_as(number.cell)

    def _printed_as(self, cell: Place) -> Hashable:
        number = self.numbers.get(cell)
        return (cell.scheme, cell.quantity, number.digits) if number else cell

    def _operand(self, cell: Place) -> Published | None:
        """A printed number, mended if it is a known misprint."""
        number = self.numbers.get(cell)
        return number and number.mended

    def _corrected(self, claim: Claim, number: Published, finding: Finding | None) -> float:
        if finding and not verdicts.depends_on_machine(finding):
            return claim.measured if math.isnan(claim.model) else claim.model
        if number.meant:
            return float(number.meant)
        if (own := self._miscalculated(number)) is not None:
            return own
        ratio = finding.model_ratio if finding else None
        return number.value / claim.published_ratio * ratio if ratio else math.nan

    def _ruling(self, claim: Claim, number: Published, finding: Finding | None) -> Ruling:
        if number.external:
            verdict = "external" if math.isnan(claim.measured) else "baseline"
            return verdict, f"The paper's figure is for {number.external}."
        if finding and finding.missing:
            return "not-run", finding.missing
        if finding and not verdicts.depends_on_machine(finding):
            return verdicts.by_value(number, finding, self.alpha)
        if finding and not math.isnan(claim.measured_ratio):
            if number.bound:
                return verdicts.by_direction(number, finding, claim.low, claim.high)
            ours = claim.measured_ratio, claim.ratio_low, claim.ratio_high
            return verdicts.by_trend(number, finding, claim.published_ratio, *ours)
        if finding and not number.formula and not math.isnan(claim.measured):
            if claim.our_unit != claim.unit:
                return "baseline", f"Ours is in {claim.our_unit}, so only ratios are compared."
            return verdicts.by_size(number, finding, claim.measured)
        return self._why_no_value(number)

    def _why_no_value(self, number: Published) -> Ruling:
        operands = (number.formula.top, number.formula.bottom) if number.formula else ()
        for cell in (number.cell, *operands):
            if absence := self._absence(cell.artifact):
                return absence
            if (finding := self._findings.get(cell)) and finding.missing:
                return "not-run", finding.missing
        return "failed", "The experiment gave no value to compare."

    def _ours(self, cell: Place, finding: Finding | None) -> Claim:
        claim = Claim(f"{self.paper}/{cell.artifact}", cell.scheme, cell.quantity)
        if finding is None:
            return claim
        claim.our_unit = finding.unit
        if finding.model is not None:
            claim.model, claim.method = float(finding.model), "modelled"
            claim.evidence = "constant" if finding.constant else "modelled"
        if finding.convention is not None:
            claim.convention = float(finding.convention)
        if (estimate := finding.estimate) is not None:
            claim.measured, claim.samples = float(estimate.value), int(estimate.samples)
            claim.low, claim.high = map(float, estimate.interval(self._alpha(finding)))
            claim.method, claim.backend = finding.method, finding.backend or self.backend
            claim.evidence = "measured" if finding.model is None else "both"
        return claim

    def _alpha(self, finding: Finding) -> float:
        return verdicts.TIMING_ALPHA if verdicts.depends_on_machine(finding) else self.alpha

    def _derived(self, number: Published) -> Finding | None:
        """Our value of a formula, from our values of its two cells."""
        if not (formula := number.formula):
            return None
        top, bottom = self._findings.get(formula.top), self._findings.get(formula.bottom)
        if not (top and bottom):
            return None
        model, measured = None, None
        if top.model is not None and bottom.model:
            model = formula.apply(top.model / bottom.model)
        if top.estimate and bottom.estimate:
            measured = formula.of(statistics.ratio(top.estimate, bottom.estimate))
        return Finding(
            number.cell.scheme,
            number.cell.quantity,
            model=model,
            measured=measured,
            method=top.method,
            backend=top.backend,
            reason=top.reason or bottom.reason,
            computed=top.computed or bottom.computed,
            missing=top.missing or bottom.missing,
            busy=top.busy or bottom.busy,
            note=top.note,
        )

    def _compare_ratios(self, claim: Claim, number: Published, finding: Finding) -> None:
        """Fills in the ratio columns of a claim that depends on the machine, if it has a ratio."""
        if not verdicts.depends_on_machine(finding) or finding.estimate is None:
            return
        formula = number.formula
        values = [number.value, claim.measured, claim.low, claim.high]
        if formula and formula.name == "relative":
            printed, ours = self._operand(formula.bottom), self._findings.get(formula.bottom)
            if not (printed and ours and ours.estimate):
                return
            ratio = statistics.ratio(finding.estimate, ours.estimate)
            limits = ratio.interval(verdicts.TIMING_ALPHA)
            ratios = [number.value / printed.value, ratio.value, *limits]
        elif formula:
            ratios = [formula.invert(value) for value in values]
        elif finding.neutral is not None:
            ratios = [value if finding.neutral else 1 + value / 100 for value in values]
        else:
            return
        claim.published_ratio, claim.measured_ratio = ratios[:2]
        if number.bound:  # a direction, with no size
            claim.published_ratio = math.nan
        claim.ratio_low, claim.ratio_high = sorted(ratios[2:])

    def _miscalculated(self, number: Published) -> float | None:
        """What the paper's own cells give for a formula, if that is not what it prints."""
        formula = number.formula
        if not formula or formula.name == "relative":
            return None
        top, bottom = self._operand(formula.top), self._operand(formula.bottom)
        if not (top and bottom):
            return None
        extremes = [formula.apply(a / b) for a in top.span() for b in bottom.span()]
        if number.admits(min(extremes), max(extremes)):
            return None
        return formula.apply(top.value / bottom.value)


def _ruled(claim: Claim, ruling: Ruling, finding: Finding | None) -> Claim:
    claim.verdict, explanation = ruling
    claim.remark = finding.note if finding else ""
    claim.note = f"{explanation} {claim.remark}".strip()
    return claim
