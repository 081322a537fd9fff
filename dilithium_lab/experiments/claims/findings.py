"""What an experiment returns: numbers and tables, with no sight of the published values."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal

import pandas as pd

from dilithium_lab.results.statistics import Exact, Measurement, limits

Method = Literal["simulated", "observed", "timed", "emulated"]
Ruling = tuple[str, str]  # a verdict and its explanation
Row = dict[str, Any]  # of a table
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

    @property
    def depends_on_machine(self) -> bool:
        """Whether only ratios of this value carry over to other hardware and code."""
        return self.method in ("timed", "emulated")

    def row(self, **labels: Any) -> Row:
        """For a table: the scheme, the labels, the model, and the measurement with 95% limits."""
        measured = limits(self.estimate) if self.estimate else {}
        return {"scheme": self.scheme, **labels, "model": self.model, **measured}


observed = partial(Finding, method="observed")
timed = partial(Finding, method="timed", unit="µs")
emulated = partial(Finding, method="emulated", backend="cortex-m4")


class Observations:
    """One artifact. `tables` maps captions to rows or frames of text and numbers, with no index;
    those with no rows are left out.

    `method` is a paragraph for the reader: what was done, on how many samples, and what it shows.
    `curves` are tables that the figure needs but that are too long to print. They are saved as CSV.
    `stopped` says why there is nothing, if the experiment broke or could not run.
    """

    def __init__(
        self,
        findings: Iterable[Finding] = (),
        tables: Mapping[str, Iterable[Any]] = {},
        method: str = "",
        curves: Mapping[str, Iterable[Any]] = {},
        stopped: Ruling | None = None,
    ) -> None:
        self.findings, self.method, self.stopped = list(findings), method, stopped
        frames = {caption: pd.DataFrame(rows) for caption, rows in tables.items()}
        self.tables = {caption: frame for caption, frame in frames.items() if len(frame)}
        self.curves = {name: pd.DataFrame(rows) for name, rows in curves.items()}


class NotRun(Exception):
    """An experiment cannot run here. The message says what is missing and how to get it."""
