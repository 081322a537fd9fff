"""Tables as JSON, CSV, LaTeX and text. Whatever a cell holds stays text."""

from __future__ import annotations

import csv
import io
import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dilithium_lab._files import write_atomically
from dilithium_lab._text import csv_cell

if TYPE_CHECKING:
    import pandas as pd

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a row, [ and * would be read as its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "ℓ": r"$\ell$",
    "µ": r"$\mu$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "±": r"$\pm$",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "‖": r"$\|$",
    "′": "$'$",
    "→": r"$\to$",
    **{digit: f"$^{unicodedata.digit(digit)}$" for digit in "⁰¹²³⁴⁵⁶⁷⁸⁹"},
    "⁻": "$^-$",
    "∘": r"$\circ$",
    **{x: rf"$\hat{{{unicodedata.normalize('NFD', x)[0]}}}$" for x in "Âĉŝŵŷẑ"},
    "λ": r"$\lambda$",
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "αβγδεηκμρστχω"},
}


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


def numeric_columns(frame: pd.DataFrame) -> list[bool]:
    """For each column, whether it holds numbers and so is set flush right."""
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _cells(column: pd.Series[Any]) -> list[Any]:
    """With None for each of pandas' ways to say that a value is missing."""
    return [None if gone else value for value, gone in zip(column, column.isna(), strict=True)]


def cell_text(value: object) -> str:
    """A value as a reader wants it: five significant digits, and nothing for a missing one.

    >>> [cell_text(value) for value in (4.36125, 1234567.8, 15.0, 7e-9, float("nan"), "z")]
    ['4.3613', '1234568', '15', '7e-09', '', 'z']
    """
    if _missing(value):
        return ""
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e15 else f"{value:.5g}"
    return ", ".join(map(cell_text, value)) if isinstance(value, list) else str(value)


def text_rows(frame: pd.DataFrame) -> list[list[str]]:
    """Every cell as text, row by row."""
    columns = [_column_text(column) for _, column in frame.items()]
    return [list(row) for row in zip(*columns, strict=True)]


def _column_text(column: pd.Series[Any]) -> list[str]:
    """Numbers of a like size get the same decimals, so that they line up."""
    sizes = [abs(value) for value in column.dropna() if value] if column.dtype.kind == "f" else []
    if not sizes or not (1e-3 <= max(sizes) < min(1e4, 300 * min(sizes))):
        return [cell_text(value) for value in _cells(column)]
    most = 4 - math.floor(math.log10(max(sizes)))
    rounded = column.dropna().round(most)
    decimals = next(n for n in range(most + 1) if n == most or (rounded.round(n) == rounded).all())
    return ["" if _missing(value) else f"{value:z.{decimals}f}" for value in _cells(column)]


def plus_minus(value: float, low: float, high: float) -> str:
    """The value and the longer arm of its interval, to two digits of the latter.

    >>> plus_minus(84.317, 83.06, 85.57), plus_minus(0, 0, 0.45), plus_minus(1, 1, 1)
    ('84.3 ± 1.3', '0.00 ± 0.45', '1')
    """
    margin = max(value - low, high - value)
    if not margin > 0:
        return "" if math.isnan(value) else f"{value:.4g}"
    places = max(0, 1 - math.floor(math.log10(margin)))
    return f"{value:.{places}f} ± {margin:.{places}f}"


def csv_text(rows: Iterable[Iterable[Any]], *, digits: int = 0, line_end: str = "\n") -> str:
    """CSV with nothing that a spreadsheet would run. Floats keep all digits, or so many."""

    def written(cell: Any) -> Any:
        if _missing(cell):
            return ""
        return f"{cell:.{digits}g}" if digits and isinstance(cell, float) else csv_cell(cell)

    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(map(written, row) for row in rows)
    return text.getvalue()


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Writes the frame in full precision."""
    rows = zip(*(_cells(column) for _, column in frame.items()), strict=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, csv_text([frame.columns, *rows], line_end="\r\n").encode())


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(latex_text(r"50% of γ_1 \input{x}"))
    50\% of $\gamma$\_1 \textbackslash{}input\{x\}
    """
    one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    return "".join(_LATEX.get(character, character) for character in one_line)


def latex(frame: pd.DataFrame, comment: str = "") -> str:
    """A `tabular` for the booktabs package."""
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(frame))
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\"
        for row in [[str(name) for name in frame.columns], *text_rows(frame)]
    )
    opening = rf"\begin{{tabular}}{{{alignment}}}" + (comment and f" % {latex_text(comment)}")
    lines = [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"
