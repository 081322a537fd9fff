"""Tables as CSV, as LaTeX and as text for a page. Whatever a cell holds stays text."""

import numbers
import re
import unicodedata
from pathlib import Path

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
    **{
        letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
        for letter in "αβγδεηκμρστχω"
    },
}


def is_numeric(column: "pd.Series[object]") -> bool:  # type: ignore[type-var]
    """Whether a column is set flush right."""
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def cell_text(value: object) -> str:
    """A value as a reader wants it: five significant digits, and nothing for a missing one.

    >>> [cell_text(value) for value in (4.36125, 1234567.8, 15.0, 7e-9, float("nan"), "z")]
    ['4.3613', '1234568', '15', '7e-09', '', 'z']
    """
    if pd.api.types.is_scalar(value) and pd.isna(value):  # type: ignore[call-overload]
        return ""
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e15 else f"{value:.5g}"
    return str(value)


def text_rows(frame: pd.DataFrame) -> list[list[str]]:
    """Every cell as text, row by row."""
    return [[cell_text(value) for value in row] for row in frame.itertuples(index=False)]


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Writes the frame in full precision, with nothing that a spreadsheet would run."""
    safe = frame.astype(object).map(csv_cell, na_action="ignore").rename(columns=csv_cell)
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.Int64Dtype):  # `map` would make 12 beside a gap into 12.0
            safe.isetitem(position, frame.iloc[:, position].array)
    path.parent.mkdir(parents=True, exist_ok=True)
    safe.to_csv(path, index=False, encoding="utf-8", lineterminator="\n")


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(latex_text(r"50% of γ_1 \input{x}"))
    50\% of $\gamma$\_1 \textbackslash{}input\{x\}
    """
    one_line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
    return "".join(_LATEX.get(character, character) for character in one_line)


def write_latex(frame: pd.DataFrame, path: Path) -> None:
    """Writes a `tabular` for the booktabs package."""
    alignment = "".join("r" if is_numeric(column) else "l" for _, column in frame.items())
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\"
        for row in [[str(name) for name in frame.columns], *text_rows(frame)]
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]), encoding="utf-8")
