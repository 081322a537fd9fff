"""The papers' numbers, as read from data/published/<paper>.csv (whose README has the format)."""

import csv
import dataclasses
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from dilithium_lab._names import choose
from dilithium_lab.core.binding.native import DATA
from dilithium_lab.experiments.claims.findings import IMPACTS
from dilithium_lab.results.statistics import Exact, Mapped, Measurement

FOLDER = DATA / "published"
_REQUIRED = ("artifact", "scheme", "quantity", "value", "source")
_TEXTS = ("unit", "external", "erratum", "meant", "headline", "topic", "row", "column")
_VALUE = re.compile(r"(?P<bound>[<>]=?)?\s*(?P<digits>[-+]?\d+(\.\d+)?([eE][-+]?\d{1,2})?)")
_FORMULA = re.compile(r"(?P<name>\w+)\((?P<cells>.+)\)")
# Each is offset + factor * (top / bottom)**power, given here as (factor, offset, power).
_FORMULAS = {
    "relative": (1, 0, 1),
    "ratio": (1, 0, 1),
    "saving": (-100, 100, 1),
    "overhead": (100, -100, 1),
    "speedup": (100, -100, -1),
}


class Place(NamedTuple):
    """Where a number is printed."""

    artifact: str  # its ID, with the paper
    scheme: str
    quantity: str

    @property
    def paper(self) -> str:
        return self.artifact.partition("/")[0]

    def __str__(self) -> str:
        """As a formula of its own paper names it."""
        return "|".join(self).partition("/")[2]


@dataclass(frozen=True)
class Formula:
    """How a number follows from the ratio of two cells."""

    name: str
    cells: tuple[Place, Place]  # top and bottom

    def of(self, ratio: Measurement) -> Measurement:
        """The number, from an estimate of top / bottom."""
        return Mapped(ratio, *_FORMULAS[self.name])

    def apply(self, ratio: float) -> float:
        """The number, from top / bottom."""
        return self.of(Exact(ratio)).value

    def invert(self, value: float) -> float:
        """top / bottom, from the number."""
        factor, offset, power = _FORMULAS[self.name]
        return Mapped(Exact((value - offset) / factor), power=power).value


@dataclass(frozen=True)
class Published:
    """One printed number."""

    cell: Place
    digits: str
    bound: str = ""
    unit: str = ""
    source: str = ""
    tolerance: float = 0.0
    formula: Formula | None = None
    external: str = ""
    erratum: str = ""
    impact: str = ""
    meant: str = ""
    repeats: Place | None = None
    headline: str = ""
    topic: str = ""
    row: str = ""
    column: str = ""

    @property
    def value(self) -> float:
        """The number, or the limit if it is a bound."""
        return float(self.digits)

    @property
    def mended(self) -> "Published":
        """The number that was meant, if one is on record."""
        return dataclasses.replace(self, digits=self.meant, bound="") if self.meant else self

    def span(self) -> tuple[float, float]:
        """The values that could have been printed so, by rounding or by truncation."""
        step = 10.0 ** int(Decimal(self.digits).as_tuple().exponent)
        towards_zero, away = step / 2, step * (1 - 1e-9)
        below, above = (away, towards_zero) if self.value < 0 else (towards_zero, away)
        if self.bound:
            below, above = (math.inf, 0.0) if self.bound[0] == "<" else (0.0, math.inf)
        return self.value - below - self.tolerance, self.value + above + self.tolerance

    def admits(self, low: float, high: float) -> bool:
        """Whether some value from `low` to `high` could have been printed so."""
        least, most = self.span()
        return low <= most and high >= least


def load(ids: Iterable[str]) -> dict[Place, Published]:
    """All numbers of the papers that these IDs belong to, in the order of their files."""
    numbers: dict[Place, Published] = {}
    for paper in dict.fromkeys(id_.partition("/")[0] for id_ in ids):
        numbers |= read(FOLDER / f"{paper}.csv")
    return numbers


def read(path: Path) -> dict[Place, Published]:
    """The numbers in a file. Raises ValueError, with the line, for a malformed one."""
    numbers: dict[Place, Published] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, strict=True)
        try:
            rows = filter(any, ([" ".join(text.split()) for text in row] for row in reader))
            header = [name.lower() for name in next(rows, [])]
            if absent := [name for name in _REQUIRED if name not in header]:
                raise ValueError(f"the comma-separated header lacks {', '.join(absent)}")
            for row in rows:
                if len(row) != len(header):
                    raise ValueError(f"expected {len(header)} fields, got {len(row)}")
                number = _parse(path.stem, dict(zip(header, row, strict=True)))
                if numbers.setdefault(number.cell, number) is not number:
                    raise ValueError(f"{number.cell} appears twice")
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8") from None
        except (ValueError, csv.Error) as error:
            raise ValueError(f"{path}, line {reader.line_num}: {error}") from None
    return numbers


def _parse(paper: str, row: dict[str, str]) -> Published:
    if not (value := _VALUE.fullmatch(row["value"])):
        raise ValueError(f"value must be a number or a bound such as >99, got {row['value']!r}")
    if not row["source"]:
        raise ValueError("the number has no source")
    if row.get("meant") and not re.fullmatch(r"-?\d+(\.\d+)?", row["meant"]):
        raise ValueError(f"meant must be a number, got {row['meant']!r}")
    cell = Place(f"{paper}/{row['artifact']}", row["scheme"], row["quantity"])
    return Published(
        cell,
        digits=value["digits"],
        bound=value["bound"] or "",
        source=row["source"],
        tolerance=float(row.get("tolerance") or 0),
        formula=_formula(row["formula"], cell) if row.get("formula") else None,
        impact=choose(row["impact"], IMPACTS, "impact") if row.get("impact") else "",
        repeats=_cell(row["repeats"], cell) if row.get("repeats") else None,
        **{name: row.get(name, "") for name in _TEXTS},
    )


def _formula(text: str, own: Place) -> Formula:
    if not (call := _FORMULA.fullmatch(text)):
        raise ValueError(f"expected a formula such as saving(A; B), got {text!r}")
    name = choose(call["name"], _FORMULAS, "formula")
    cells = [_cell(operand, own) for operand in call["cells"].split(";")]
    if len(cells) != (expected := 1 if name == "relative" else 2):
        raise ValueError(f"{name} takes {expected} cell(s), got {len(cells)}")
    return Formula(name, (own if name == "relative" else cells[0], cells[-1]))


def _cell(text: str, own: Place) -> Place:
    *place, quantity = (part.strip() for part in text.split("|", 2))
    artifact = f"{own.paper}/{place[0]}" if len(place) == 2 else own.artifact
    return Place(artifact, place[-1] if place else own.scheme, quantity)
