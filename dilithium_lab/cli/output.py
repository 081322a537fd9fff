"""Printing results. Nothing here reads markup, so users' text stays text."""

import io
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import typer

from dilithium_lab._files import write_atomically
from dilithium_lab._text import printable
from dilithium_lab.cli.options import Format
from dilithium_lab.results.base import Result
from dilithium_lab.results.tables import csv_text, plain

CHECK_FAILED = 1
Rows = Sequence[Mapping[str, Any]]


def emit(result: Any, format: Format, *, rows: Any = None, title: str | None = None) -> None:
    """Print a result: a mapping, a list of mappings or a DataFrame.

    JSON is always `result`. The table and the CSV show `rows` if given. Otherwise a mapping
    is a list of names and values in a table, and one row in CSV, with nested names dotted.
    """
    if format is Format.json:
        print(json.dumps(plain(result), indent=2))
        return
    shown = plain(result if rows is None else rows)
    if format is Format.csv:
        print_csv([shown] if isinstance(shown, dict) else shown)
    else:
        print_table(shown, title=title)


def show(result: Result, format: Format, *, data: Any = None, rows: Any = None) -> None:
    """Print a result's own table, or as JSON `data` (default: `to_dict`), or as CSV `rows`."""
    if format is Format.table:
        print_table(result._summary(), title=result._caption())
    else:
        emit(result.to_dict() if data is None else data, format, rows=rows)


def print_csv(rows: Rows) -> None:
    """Print rows as CSV, at full precision."""
    columns, cells = _grid(plain(rows))
    if columns:
        sys.stdout.write(csv_text([columns, *(map(_joined, row) for row in cells)]))


def print_table(rows: Any, *, title: str | None = None) -> None:
    """Print a list of mappings or a DataFrame in columns, or one mapping as names and values."""
    rows = plain(rows)
    if title:
        say(title)
    if isinstance(rows, dict):
        pairs = dict(_flatten(rows))
        width = max(map(len, pairs), default=0)
        for name, value in pairs.items():
            say(f"{name:<{width}}  {_display(value)}".rstrip())
        return
    columns, cells = _grid(rows)
    aligned = [_align(name, [row[i] for row in cells]) for i, name in enumerate(columns)]
    for line in zip(*aligned, strict=True):
        say("  ".join(line).rstrip())


def say(text: str = "") -> None:
    """Print a line of a result."""
    print(printable(text))


def note(text: str) -> None:
    """Print a remark on stderr, where it does not mix with the result."""
    print(printable(text), file=sys.stderr)


def fail(text: str | None = None) -> NoReturn:
    """End with the status of a failed check."""
    if text:
        note(text)
    raise typer.Exit(CHECK_FAILED)


def save_plot(drawing: Any, path: Path) -> None:
    """Save a matplotlib Figure, or the one that holds an Axes, as --plot asked."""
    drawing.figure.savefig(image := io.BytesIO(), format=path.suffix[1:], bbox_inches="tight")
    write_atomically(path, image.getvalue())
    note(f"wrote {path}")


def _flatten(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _grid(rows: Rows) -> tuple[list[str], list[list[Any]]]:
    flat = [dict(_flatten(row)) for row in rows]
    columns = list(dict.fromkeys(name for row in flat for name in row))
    return columns, [[row.get(name) for name in columns] for row in flat]


def _joined(value: Any) -> Any:
    return " ".join(map(str, value)) if isinstance(value, list) else value


def _display(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_display, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
    return "" if value is None else printable(str(value)).replace("\n", "\\n")


def _align(name: str, values: list[Any]) -> list[str]:
    """A column's heading, rule and cells at one width, with numbers to the right."""
    texts = [_display(value) for value in [name, *values]]
    width = max(map(len, texts))
    texts.insert(1, "-" * width)
    numeric = all(value is None or type(value) in (int, float) for value in values)
    return [text.rjust(width) if numeric else text.ljust(width) for text in texts]
