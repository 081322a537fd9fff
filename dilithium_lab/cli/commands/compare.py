"""`dilithium-lab compare`."""

from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands._running import KeysOption, WorkersOption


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
    expansion: Annotated[
        str,
        typer.Option(
            metavar="HOW", help="The key: cached, packed, or online (expanded each time)."
        ),
    ] = "cached",
    seed: options.SeedOption = 0,
    keys: KeysOption = 256,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    workers: WorkersOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Set strategies side by side: operations, time and memory on the same inputs."""
    from dilithium_lab.measure.compare import compare

    found = compare(
        options.chosen_scheme(scheme, settings),
        strategies or None,
        n,
        timed=timed,
        expansion=expansion,
        seed=seed or 0,
        keys=keys,
        workers=workers,
        backend=backend,
    )
    rows = found._summary() if format is options.Format.table else found.table.reset_index()
    output.emit(found.to_dict(), format, rows=rows, title=found._caption())
    if plot:
        output.save_plot(found.plot(), plot)
