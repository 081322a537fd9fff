"""`dilithium-lab compare`."""

from typing import Annotated, Any

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running


@running.with_flags
def command(
    scheme: options.SchemeArgument,
    strategies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STRATEGY]...",
            help="Separated by spaces; the first is the baseline. Default: every preset.",
        ),
    ] = None,
    n: Annotated[
        int, options.count_option("-n", "--signatures", help="Signatures to count, for each.")
    ] = 10_000,
    timed: Annotated[
        int | None,
        options.count_option("--timed", help="Signatures to time. Default: as many, up to 3,000."),
    ] = None,
    scenario: options.ScenarioOption = 2,
    packed: options.PackedOption = False,
    settings: options.SetOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
    **run: Any,
) -> None:
    """Set strategies side by side: operations, time and memory on the same inputs."""
    from dilithium_lab.timing.compare import compare

    chosen = options.chosen_scheme(scheme, settings)
    found = compare(
        chosen, strategies or None, n, timed=timed, scenario=scenario, packed=packed, **run
    )
    output.show(found, format, plot)
