"""A table of plain values, and the one way in which its numbers become text."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dilithium_lab._text import printable

DIGITS = 5  # significant ones, on a screen
PAPER_DIGITS = 3


class Table:
    """Rows under named columns, from a DataFrame or from a mapping for each row.

    A nested mapping gives dotted columns. A `dl.Estimate` gives three: its value, "95% low" and
    "95% high". `provenance` names the columns that a table for a paper leaves out.

    >>> Table([{"check": "z", "rate": {"model": 0.5}}, {"check": "r0"}]).records
    [{'check': 'z', 'rate.model': 0.5}, {'check': 'r0', 'rate.model': None}]
    """

    def __init__(
        self, rows: Any, title: str = "", *, provenance: Sequence[str] = ("backend",)
    ) -> None:
        self.title, self.provenance, self.has_header = title, provenance, True
        named: Iterable[Any] = ()
        if hasattr(rows, "columns"):
            rows = rows.reset_index(drop=rows.index.names == [None])
            named, rows = rows.columns, rows.astype(object).where(rows.notna(), None)
            rows = rows.to_dict("records")
        flat = [dict(_flattened(row)) for row in rows]
        names = dict.fromkeys(name for row in flat for name in row) or map(str, named)
        cells = {name: [row.get(name) for row in flat] for name in names}
        sampled = [name for name, column in cells.items() if any(map(_is_estimate, column))]
        self.columns: dict[str, list[Any]] = {}
        self._margins: dict[str, list[float]] = {}
        for name, column in cells.items():
            if name in sampled:
                self._add_estimates(name, column, f"{name} " if len(sampled) > 1 else "")
            else:
                self.columns[name] = list(map(_value, column))

    @classmethod
    def of_facts(cls, facts: Mapping[str, Any], title: str = "") -> Table:
        """One record as a list of names and values, with no header."""
        table = cls(({"name": name, "value": value} for name, value in _flattened(facts)), title)
        table.has_header = False
        return table

    def _add_estimates(self, name: str, column: list[Any], prefix: str) -> None:
        triples = [cell[:3] if _is_estimate(cell) else (cell, None, None) for cell in column]
        margins = [_margin(*cell[:3]) if _is_estimate(cell) else math.nan for cell in column]
        for place, part in enumerate((name, f"{prefix}95% low", f"{prefix}95% high")):
            self.columns[part] = [_value(triple[place]) for triple in triples]
            self._margins[part] = margins

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def records(self) -> list[dict[str, Any]]:
        """A mapping for each row."""
        rows = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def is_numeric(self, name: str) -> bool:
        """Whether the column is set flush right."""
        return all(map(_is_number, self.columns[name]))

    def text(self, *, for_paper: bool = False) -> dict[str, list[str]]:
        """Every cell as text, by column. A paper gets only the digits that an interval supports."""
        if not for_paper:
            return {name: _column_text(column, DIGITS) for name, column in self.columns.items()}
        return {
            name: list(map(_within, column, self._margins[name]))
            if name in self._margins
            else _column_text(column, PAPER_DIGITS)
            for name, column in self.columns.items()
            if name not in self.provenance
        }


def _flattened(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _is_number(cell: object) -> bool:
    """Or missing, or the text of `plus_minus`."""
    if isinstance(cell, str):
        return bool(re.fullmatch(r"(-?[\d.]+( ± [\d.]+)?)?", cell))
    return cell is None or type(cell) in (int, float)


def _is_estimate(cell: object) -> bool:
    return isinstance(cell, tuple) and hasattr(cell, "low")


def _value(cell: Any) -> Any:
    """As `plain`, but an infinity stays."""
    return float(cell) if isinstance(cell, float) and math.isinf(cell) else plain(cell)


def plain(value: Any) -> Any:
    """The value in JSON's types. Bytes become hex; NaN and infinities become None."""
    if hasattr(value, "columns"):
        value = value.to_dict("records")
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def cell_text(value: object, digits: int = DIGITS) -> str:
    """A value as a reader wants it: so many significant digits, and nothing for a missing one.

    >>> [cell_text(value) for value in (4.36125, 1234567.8, 15.0, 7e-9, float("nan"), "z", True)]
    ['4.3613', '1234568', '15', '7e-09', '', 'z', 'yes']
    """
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        is_large = 10 ** (digits - 1) <= abs(float(value)) < 1e15
        return f"{value:.0f}" if is_large else f"{value:.{digits}g}"
    if isinstance(value, list):
        return ", ".join(cell_text(item, digits) for item in value)
    return printable(str(value)).replace("\n", "\\n")


def _column_text(column: list[Any], digits: int) -> list[str]:
    """Numbers of a like size get the same decimals, so that they line up."""
    given = [value for value in column if value is not None]
    sizes = [abs(value) for value in given if type(value) is float and value]
    alike = sizes and 1e-3 <= max(sizes) < min(10 ** (digits - 1), 10 ** (digits / 2) * min(sizes))
    if not alike or any(type(value) is not float for value in given):
        return [cell_text(value, digits) for value in column]
    most = digits - 1 - math.floor(math.log10(max(sizes)))
    places = next(n for n in range(most + 1) if all(round(x, n) == round(x, most) for x in given))
    return ["" if value is None else f"{value:z.{places}f}" for value in column]


def _margin(value: float, low: float, high: float) -> float:
    return max(value - low, high - value)


def _within(value: Any, margin: float) -> str:
    """To two digits of the margin."""
    if value is None or not 0 < margin < math.inf:
        return cell_text(value, PAPER_DIGITS + 1)
    return f"{value:z.{max(0, 1 - math.floor(math.log10(margin)))}f}"


def plus_minus(value: float, low: float, high: float) -> str:
    """The value and the longer arm of its interval, to two digits of the latter.

    >>> plus_minus(84.317, 83.06, 85.57), plus_minus(0, 0, 0.45), plus_minus(1, 1, 1)
    ('84.3 ± 1.3', '0.00 ± 0.45', '1')
    """
    margin = _margin(value, low, high)
    return _within(value, margin) + (f" ± {_within(margin, margin)}" if margin > 0 else "")
