"""Printing the check of a file of test vectors."""

from typing import Any

from dilithium_lab.cli import output
from dilithium_lab.cli.options import Format
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table

_SHOWN = 20


def report_check(summary: dict[str, Any], failures: list[dict[str, Any]], format: Format) -> None:
    """JSON has every failure, the table the first few, and the one row of CSV the first."""
    more = len(failures) - _SHOWN
    listing = Listing(
        "The file's answers, against ours",
        {"summary": Table.of_facts(summary), "failures": Table(failures[:_SHOWN])},
        data={**summary, "failures": failures},
        records=[summary | ({"first_failure": failures[0]} if failures else {})],
        remarks=[f"and {more} more; --format json lists them all"] * (more > 0),
    )
    output.show(listing, format)
