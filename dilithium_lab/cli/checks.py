"""Printing the check of a file of test vectors."""

from typing import Any

from dilithium_lab.cli import output
from dilithium_lab.cli.options import Format

_SHOWN = 20


def report_check(summary: dict[str, Any], failures: list[dict[str, Any]], format: Format) -> None:
    """JSON has every failure, the table the first few, and the one row of CSV the first."""
    if format is not Format.table:
        first = {"first_failure": failures[0]} if failures else {}
        output.emit({**summary, "failures": failures}, format, rows={**summary, **first})
        return
    output.print_table(summary)
    if failures:
        output.say()
        output.print_table(failures[:_SHOWN])
    if len(failures) > _SHOWN:
        output.say(f"and {len(failures) - _SHOWN} more; --format json lists them all")
