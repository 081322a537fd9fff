"""Options of the commands that sign in bulk."""

from pathlib import Path
from typing import Annotated

import typer

from dilithium_lab.cli.options import count_option

KeysOption = Annotated[int, count_option("--keys", help="How many throwaway keys take turns.")]
WorkersOption = Annotated[
    int | None, count_option("--workers", help="Local threads. Default: one for each core.")
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
]
CheckpointOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keep finished work here, and continue it.")
]
