"""`dilithium-lab compare`."""

from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands import _running as running
from dilithium_lab.cli.options import option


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
    scenario: Annotated[int | None, options.SCENARIO] = None,
    packed: options.PackedOption = False,
    expansion: Annotated[
        str | None, option("--expansion", "HOW", "The older spelling: online, cached or packed.")
    ] = None,
    seed: options.SeedOption = 0,
    keys: running.KeysOption = 256,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    workers: running.WorkersOption = None,
    scheduler: running.SchedulerOption = None,
    checkpoint: running.CheckpointOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Set strategies side by side: operations, time and memory on the same inputs."""
    from dilithium_lab.measure.compare import Comparison, compare

    def show(found: Comparison) -> None:
        output.show(found, format, rows=found.table.reset_index())

    with running.showing_partial(show):
        found = compare(
            options.chosen_scheme(scheme, settings),
            strategies or None,
            n,
            timed=timed,
            scenario=scenario,
            packed=packed,
            expansion=expansion,
            seed=seed or 0,
            keys=keys,
            workers=workers,
            backend=backend,
            client=scheduler,
            checkpoint=checkpoint,
        )
    show(found)
    if plot:
        output.save_plot(found.plot(), plot)
