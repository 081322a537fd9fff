"""The benchmark's rows as text for people: rounded, with each interval as a half-width."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

Rows = Sequence[Mapping[str, Any]]

_UNITS = {"us": "µs", "ns": "ns", "percent": "%", "gain": "×"}


def _heading(column: str) -> str:
    name, _, suffix = column.rpartition("_")
    if suffix in _UNITS:
        return f"{name} {_UNITS[suffix]}"
    return column.replace("_", " ")


def _places(value: float) -> int:
    """The decimals that show three digits, or two of a number below 1."""
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    return max(0, 2 - magnitude) if magnitude >= 0 else min(4, 1 - magnitude)


def _cell(value: Any) -> str:
    """
    >>> _cell((52.34, 51.9, 52.8)), _cell((1.0, 1.0, 1.0)), _cell(1234.5), _cell(None)
    ('52.3 ±0.5', '1.00', '1234', '')
    """
    if isinstance(value, tuple):
        middle, low, high = value[:3]
        places, reach = _places(middle), max(high - middle, middle - low)
        spread = f" ±{max(reach, 10**-places):.{places}f}" if reach else ""
        return f"{middle:.{places}f}{spread}"
    if isinstance(value, float):
        return f"{value:.{_places(value)}f}"
    return "" if value is None else str(value)


def readable(rows: Rows) -> list[dict[str, str]]:
    """The rows as text, without the columns that are empty throughout."""
    columns = dict.fromkeys(name for row in rows for name in row if row[name] is not None)
    order = [name for name in (rows[0] if rows else ()) if name in columns]
    return [{_heading(name): _cell(row.get(name)) for name in order} for row in rows]


def markdown(rows: Rows) -> str:
    """The rows as a Markdown table."""
    if not (cells := readable(rows)):
        return "Nothing to measure here.\n"
    lines = [list(cells[0]), ["---"] * len(cells[0]), *(list(row.values()) for row in cells)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
