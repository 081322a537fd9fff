"""Tables as CSV, as LaTeX and as text for a page. Whatever a cell holds stays text."""

import csv
import math
import numbers
import re
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab._text import csv_cell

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
    "λ": r"$\lambda$",
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "αβγδεηκμρστχω"},
}


def numeric_columns(frame: pd.DataFrame) -> list[bool]:
    """For each column, whether it holds numbers and so is set flush right."""
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def _missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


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


def _column_text(column: "pd.Series[Any]") -> list[str]:
    """Numbers of a like size get the same decimals, so that they line up."""
    sizes = [abs(value) for value in column.dropna() if value] if column.dtype.kind == "f" else []
    if not sizes or not (1e-3 <= max(sizes) < min(1e4, 300 * min(sizes))):
        return [cell_text(value) for value in column]
    most = 4 - math.floor(math.log10(max(sizes)))
    rounded = column.dropna().round(most)
    decimals = next(n for n in range(most + 1) if n == most or (rounded.round(n) == rounded).all())
    return ["" if _missing(value) else f"{value:z.{decimals}f}" for value in column]


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Writes the frame in full precision, with nothing that a spreadsheet would run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in [tuple(frame.columns), *frame.itertuples(index=False)]:
            csv.writer(file).writerow("" if _missing(cell) else csv_cell(cell) for cell in row)


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(latex_text(r"50% of γ_1 \input{x}"))
    50\% of $\gamma$\_1 \textbackslash{}input\{x\}
    """
    one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    return "".join(_LATEX.get(character, character) for character in one_line)


def write_latex(frame: pd.DataFrame, path: Path) -> None:
    """Writes a `tabular` for the booktabs package."""
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(frame))
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\"
        for row in [[str(name) for name in frame.columns], *text_rows(frame)]
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]), encoding="utf-8")
