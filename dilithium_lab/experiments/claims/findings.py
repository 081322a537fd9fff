"""What an experiment returns: numbers and tables, with no sight of the published values."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Literal

import pandas as pd

from dilithium_lab.results.statistics import Exact, Measurement

Method = Literal["simulated", "observed", "timed", "emulated"]
IMPACTS = ("conclusion", "number", "trivial", "copy")  # of an erratum, the weightiest first


@dataclass(frozen=True)
class Finding:
    """Our value of one quantity, in the unit of the published row with this scheme and quantity.

    Without such a row it is a check of `measured` against `model`, or an operand of a formula.
    """

    scheme: str
    quantity: str
    _: KW_ONLY
    model: float | None = None
    measured: Measurement | float | None = None
    method: Method = "simulated"
    """How `measured` came about. What is timed or emulated is compared by ratios only."""
    backend: str = ""
    """What ran, if not the run's own back end: "ref", "cortex-m4"."""
    unit: str = ""
    """Our unit, if there is no published row or it has another: "µs" for cycles."""
    model_error: float = 0.0
    """The most by which the model itself may be off, as when part of it is sampled."""
    paper_error: float = 0.0
    """The standard error of the published value, if the paper took it from a sample."""
    convention: float | None = None
    """What the paper's mistake gives. Unless that is the printed number, it is no erratum."""
    neutral: float | None = None
    """For a gain that has no formula: the value that means no change, 0 (per cent) or 1."""
    model_ratio: float | None = None
    """For a `relative` cost: its ratio to the baseline, if that is the same on any machine."""
    note: str = ""
    """What a reader of this number should know, whatever its verdict."""
    reason: str = ""
    """Why this machine or code may not show the paper's ratio. It is shown as a conjecture."""
    computed: str = ""
    """What this run measured that bears on such a difference. It is shown before `reason`."""
    constant: bool = False
    """Whether `model` only restates a parameter, so that agreeing with it shows little."""
    missing: str = ""
    """What it would take to measure this here. The verdict is then `not-run`."""
    busy: str = ""
    """What else the machine was doing during a timing. The verdict is then `inconclusive`."""

    @property
    def estimate(self) -> Measurement | None:
        """`measured`, with a bare number taken as exact."""
        if self.measured is None or isinstance(self.measured, Measurement):
            return self.measured
        return Exact(float(self.measured))


timed = partial(Finding, method="timed", unit="µs")
emulated = partial(Finding, method="emulated", backend="cortex-m4")


@dataclass(frozen=True)
class Observations:
    """One artifact. `tables` maps captions to frames of text and numbers, with no index."""

    findings: Sequence[Finding] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    method: str = ""
    """A paragraph for the reader: what was done, on how many samples, and what it shows."""
    curves: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Frames that the figure needs but that are too long to print. They are saved as CSV."""


class NotRun(Exception):
    """An experiment cannot run here. The message says what is missing and how to get it."""
