"""Tables as text, HTML, CSV, JSON and LaTeX. Whatever a cell holds stays text."""

import csv
import html
import io
import json
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from dilithium_lab._files import write_atomically
from dilithium_lab._text import csv_cell, printable
from dilithium_lab.results.tables import Table, plain

_MOST_HTML_ROWS = 500
_WIDTH = 100  # of a sentence in a terminal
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


def as_text(caption: str, tables: Iterable[Table], sentences: Iterable[str] = ()) -> str:
    """The caption, the tables that have rows, and the sentences."""
    blocks = ["\n".join(_text_lines(table)) for table in tables if len(table)]
    wrapper = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
    # A sentence of several lines has been laid out already.
    closing = [text if "\n" in text else wrapper.fill(text) for text in sentences]
    body = ("\n\n" if len(blocks) > 1 else "\n").join([*blocks, "\n".join(closing)])
    return printable(f"{caption}\n{body}".strip("\n"))


def _text_lines(table: Table) -> list[str]:
    columns = []
    for name, cells in table.text().items():
        width = max(map(len, [name * table.has_header, *cells]))
        header = [name, "-" * width] if table.has_header else []
        align = str.rjust if table.is_numeric(name) else str.ljust
        columns.append([align(cell, width) for cell in header + cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    return [table.title, *lines] if table.title else lines


def as_html(caption: str, tables: Iterable[Table], sentences: Iterable[str] = ()) -> str:
    """As `as_text`, for a notebook."""
    shown = (html_table(table) for table in tables if len(table))
    closing = (_tag("pre" if "\n" in text else "p", text) for text in sentences)
    return "".join([_tag("p", caption), *shown, *closing])


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{html.escape(printable(text))}</{name}>"


def html_table(table: Table) -> str:
    """Its first rows. Numbers are set flush right, and only long text may wrap."""
    columns = table.text()
    sides = ["right" if table.is_numeric(name) else "left" for name in columns]

    def cell(tag: str, text: str, side: str) -> str:
        whole = ";white-space:nowrap" * (tag == "td" and len(text) < 24)
        return _tag(tag, text, f' style="text-align:{side}{whole}"')

    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(map(cell, repeat(tag), cells, sides))}</tr>"

    head = f"<thead>{row('th', columns)}</thead>" if table.has_header else ""
    rows = list(zip(*columns.values(), strict=True))
    body = "".join(row("td", cells) for cells in rows[:_MOST_HTML_ROWS])
    more = len(rows) - _MOST_HTML_ROWS
    return (
        f"<table>{table.title and _tag('caption', table.title)}{head}<tbody>{body}</tbody></table>"
        + (_tag("p", f"and {more:,} more rows") if more > 0 else "")
    )


def as_json(data: Any) -> str:
    """Indented JSON."""
    return json.dumps(plain(data), indent=2) + "\n"


def as_csv(table: Table, caveats: Sequence[str] = (), *, line_end: str = "\n") -> str:
    """CSV at full precision. Any caveats get a column, so that they stay with each row."""
    columns = table.columns | ({"caveats": [" ".join(caveats)] * len(table)} if caveats else {})
    rows = [list(columns), *zip(*columns.values(), strict=True)] if columns else []
    return csv_text(rows, line_end=line_end)


def csv_text(rows: Iterable[Iterable[Any]], *, digits: int = 0, line_end: str = "\n") -> str:
    """CSV with nothing that a spreadsheet would run. Floats keep all digits, or so many."""

    def written(cell: Any) -> Any:
        if cell is None or cell != cell:
            return ""
        if isinstance(cell, list):
            cell = " ".join(map(str, cell))
        return f"{cell:.{digits}g}" if digits and isinstance(cell, float) else csv_cell(cell)

    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(map(written, row) for row in rows)
    return text.getvalue()


def write_csv(table: Table, path: Path, caveats: Sequence[str] = ()) -> None:
    """Writes `as_csv` as a file for a spreadsheet."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, as_csv(table, caveats, line_end="\r\n").encode())


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(latex_text(r"50% of γ_1 \input{x}"))
    50\% of $\gamma$\_1 \textbackslash{}input\{x\}
    """
    one_line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
    return "".join(_LATEX.get(character, character) for character in one_line)


def as_latex(table: Table, caption: str = "", caveats: Sequence[str] = ()) -> str:
    """A `tabular` for the booktabs package. The caption is a comment; caveats are printed."""
    columns = table.text(for_paper=True) or {"": []}
    alignment = "".join("r" if name and table.is_numeric(name) else "l" for name in columns)
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\"
        for row in [list(columns), *zip(*columns.values(), strict=True)]
    )
    notes = (
        rf"\multicolumn{{{len(columns)}}}{{l}}{{\footnotesize {latex_text(line)}}} \\"
        for caveat in caveats
        for line in textwrap.wrap(caveat, 70, break_on_hyphens=False)
    )
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}" + (caption and f" % {latex_text(caption)}"),
        r"\toprule",
        *([header, r"\midrule"] if table.has_header else []),
        *rows,
        r"\bottomrule",
        *notes,
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
