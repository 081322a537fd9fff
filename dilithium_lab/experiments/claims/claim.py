"""A row of claims.csv, and its numbers as a reader is shown them."""

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from dilithium_lab.results.tables import cell_text, plus_minus

EFFECT = ", size of the effect"  # ends the quantity of the second row of a miscalculated gain
_BOUNDS = {"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least "}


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

    @property
    def paper(self) -> str:
        return self.artifact.partition("/")[0]

    @property
    def label(self) -> str:
        """The verdict as a reader is shown it."""
        return self.size or self.verdict

    @property
    def is_passed_check(self) -> bool:
        """Whether it is a check of our own that went well."""
        return not self.printed and self.verdict == "reproduced"

    @property
    def published_text(self) -> str:
        """The printed digits, with any bound in words."""
        digits = self.printed.lstrip("<>=")
        return _BOUNDS.get(self.printed.removesuffix(digits), "") + _with_unit(digits, self.unit)

    @property
    def corrected_text(self) -> str:
        return _with_unit(cell_text(self.corrected, 4), self.unit)

    def ours_text(self, implied_unit: str = "") -> str:
        """The model's value, with a sampled check of it in brackets; or else the measurement.

        A measurement has the digits that its interval supports.
        """
        unit = "" if self.our_unit == implied_unit else self.our_unit
        measured = plus_minus(self.measured, self.low, self.high)
        if math.isnan(self.model):
            return _with_unit(measured, unit)
        digits = len(self.printed.lstrip("<>=-0.").replace(".", ""))
        model = _with_unit(cell_text(self.model, max(4, digits)), unit)
        return (
            f"{model} ({measured})" if self.low < self.high or self.verdict == "failed" else model
        )


def _with_unit(text: str, unit: str) -> str:
    return text and (text + unit if unit in ("%", "×", "") else f"{text} {unit}")


def as_frame(claims: Iterable[Claim]) -> pd.DataFrame:
    """The claims as a table, which has its columns even if it is empty."""
    columns = [field.name for field in dataclasses.fields(Claim)]
    return pd.DataFrame(map(vars, claims), columns=columns).astype({"samples": "Int64"})
