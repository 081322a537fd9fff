"""Joins a paper's published numbers to our findings: the rows of claims.csv."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dilithium_lab.experiments.claims import verdicts
from dilithium_lab.experiments.claims.findings import Finding, NotRun, Result
from dilithium_lab.experiments.claims.published import Cell, Formula, Published
from dilithium_lab.experiments.claims.verdicts import Ruling
from dilithium_lab.results import statistics

Outcome = Result | Exception  # of one experiment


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
    cause: str = ""  # of an erratum, shared by all that have it; not a column


def as_frame(claims: list[Claim]) -> pd.DataFrame:
    """The claims as a table, which has its columns even if it is empty."""
    columns = [field.name for field in dataclasses.fields(Claim) if field.name != "cause"]
    frame = pd.DataFrame([vars(claim) for claim in claims], columns=columns)
    return frame.astype({"samples": "Int64"})


@dataclass(frozen=True)
class Comparison:
    """One paper's numbers beside the outcomes of its experiments, by artifact name."""

    paper: str
    numbers: Mapping[Cell, Published]
    outcomes: Mapping[str, Outcome]
    backend: str
    alpha: float

    def claims(self, artifact: str) -> list[Claim]:
        """The artifact's published numbers, then our own checks."""
        numbers = [number for cell, number in self.numbers.items() if cell.artifact == artifact]
        claims = [*map(self._judge, numbers), *self._checks(artifact)]
        if absence := self._absence(artifact):
            verdict, note = absence
            if all(claim.verdict != verdict for claim in claims):
                id_ = f"{self.paper}/{artifact}"
                claims.append(Claim(id_, "", "the experiment", verdict=verdict, note=note))
        return claims

    @cached_property
    def _findings(self) -> dict[Cell, Finding]:
        return {
            Cell(artifact, finding.scheme, finding.quantity): finding
            for artifact, outcome in self.outcomes.items()
            if isinstance(outcome, Result)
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

    def _judge(self, number: Published) -> Claim:
        finding = self._findings.get(number.cell) or self._derived(number)
        claim = self._ours(number.cell, finding)
        claim.published, claim.printed = number.value, number.bound + number.digits
        claim.unit, claim.source = number.unit, number.source
        if finding:
            claim.our_unit = finding.unit or number.unit
            self._compare_ratios(claim, number, finding)
        _ruled(claim, self._ruling(claim, number, finding), finding)
        if claim.verdict == "erratum":
            claim.cause, claim.corrected = number.erratum, self._corrected(claim, number, finding)
        return claim

    def _corrected(self, claim: Claim, number: Published, finding: Finding | None) -> float:
        if (own := self._miscalculated(number)) is not None:
            return own
        if number.formula and finding and finding.model_ratio is not None:
            if number.formula.name == "relative":
                return number.value / claim.published_ratio * finding.model_ratio
            return number.formula.apply(finding.model_ratio)
        return claim.measured if math.isnan(claim.model) else claim.model

    def _ruling(self, claim: Claim, number: Published, finding: Finding | None) -> Ruling:
        if finding and (failure := verdicts.contradiction(finding, self.alpha)):
            return failure
        if (own := self._miscalculated(number)) is not None:
            return "erratum", f"The paper's own cells give {own:.4g}. {number.erratum}"
        if number.external:
            return "external", f"Quoted: it describes {number.external}."
        if finding and finding.missing:
            return "not-run", finding.missing
        if finding and not verdicts.depends_on_machine(finding):
            return verdicts.by_value(number, finding, self.alpha)
        if finding and not math.isnan(claim.measured_ratio):
            ours = claim.measured_ratio, claim.ratio_low, claim.ratio_high
            return verdicts.by_trend(number, finding, claim.published_ratio, *ours)
        if finding and not number.formula and not math.isnan(claim.measured):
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

    def _ours(self, cell: Cell, finding: Finding | None) -> Claim:
        claim = Claim(f"{self.paper}/{cell.artifact}", cell.scheme, cell.quantity)
        if finding is None:
            return claim
        claim.our_unit = finding.unit
        if finding.model is not None:
            claim.model, claim.method = float(finding.model), "modelled"
        if finding.convention is not None:
            claim.convention = float(finding.convention)
        if (estimate := finding.estimate) is not None:
            claim.measured, claim.samples = float(estimate.value), int(estimate.samples)
            claim.low, claim.high = map(float, estimate.interval(self._alpha(finding)))
            claim.method, claim.backend = finding.method, finding.backend or self.backend
        return claim

    def _alpha(self, finding: Finding) -> float:
        return verdicts.TIMING_ALPHA if verdicts.depends_on_machine(finding) else self.alpha

    def _operands(self, formula: Formula) -> tuple[Finding, Finding] | None:
        top, bottom = self._findings.get(formula.top), self._findings.get(formula.bottom)
        return (top, bottom) if top and bottom else None

    def _derived(self, number: Published) -> Finding | None:
        """Our value of a formula, from our values of its two cells."""
        if not (formula := number.formula) or not (operands := self._operands(formula)):
            return None
        top, bottom = operands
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
            model_error=_spread(formula, top, bottom, top.model_error, bottom.model_error),
            paper_error=_spread(formula, top, bottom, top.paper_error, bottom.paper_error),
            reason=top.reason or bottom.reason,
            missing=top.missing or bottom.missing,
        )

    def _compare_ratios(self, claim: Claim, number: Published, finding: Finding) -> None:
        """Fills in the ratio columns of a claim that depends on the machine, if it has a ratio."""
        if not verdicts.depends_on_machine(finding) or finding.estimate is None:
            return
        formula = number.formula
        values = [number.value, claim.measured, claim.low, claim.high]
        if formula and formula.name == "relative":
            printed, ours = self.numbers.get(formula.bottom), self._findings.get(formula.bottom)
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
        claim.ratio_low, claim.ratio_high = sorted(ratios[2:])

    def _miscalculated(self, number: Published) -> float | None:
        """What the paper's own cells give for a formula, if that is not what it prints."""
        formula = number.formula
        if not formula or formula.name == "relative":
            return None
        top, bottom = self.numbers.get(formula.top), self.numbers.get(formula.bottom)
        if not (top and bottom):
            return None
        extremes = [formula.apply(a / b) for a in top.span() for b in bottom.span()]
        if number.admits(min(extremes), max(extremes)):
            return None
        return formula.apply(top.value / bottom.value)


def _spread(formula: Formula, top: Finding, bottom: Finding, *errors: float) -> float:
    """How far errors in the two modelled cells move the formula's value."""
    if not (top.model and bottom.model):
        return 0.0
    ratio = top.model / bottom.model
    relative = math.hypot(errors[0] / top.model, errors[1] / bottom.model)
    return abs(formula.apply(ratio * (1 + relative)) - formula.apply(ratio))


def _ruled(claim: Claim, ruling: Ruling, finding: Finding | None) -> Claim:
    claim.verdict, explanation = ruling
    notes = [explanation, finding.note if finding else ""]
    if claim.verdict == "same-trend" and claim.ratio_low < 1 < claim.ratio_high:
        notes.append("Our interval includes no change.")
    claim.note = " ".join(note.strip() for note in notes if note)
    return claim
