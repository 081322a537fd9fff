"""Printing results. Nothing here reads markup, so users' text stays text."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import typer

from dilithium_lab._files import write_atomically
from dilithium_lab._text import printable
from dilithium_lab.cli.options import Format
from dilithium_lab.results import render
from dilithium_lab.results.base import Result

CHECK_FAILED = 1


def show(result: Result, format: Format, plot: Path | None = None) -> None:
    """Print a result as --format asks, and draw it if --plot does."""
    renderings: dict[Format, Callable[[], str]] = {
        Format.table: lambda: f"{result}\n",
        Format.json: lambda: render.as_json(_for_json(result)),
        Format.csv: result.to_csv,
        Format.latex: result.to_latex,
    }
    sys.stdout.write(renderings[format]())
    if plot:
        save_plot(result.plot(), plot)


def _for_json(result: Result) -> Any:
    """In a list, each row carries any caveats."""
    if (rows := result._json_rows()) is None:
        return result.to_dict()
    caveats = result._caveats()
    return [row | {"caveats": caveats} for row in rows] if caveats else rows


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
