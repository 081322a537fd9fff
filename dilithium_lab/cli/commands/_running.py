"""Options of the commands that sign in bulk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from dilithium_lab.cli import output
from dilithium_lab.cli.options import count_option, option, place_option

SignaturesOption = Annotated[int, count_option("-n", "--signatures", help="How many to sign.")]
KeysOption = Annotated[int, count_option("--keys", help="How many throwaway keys take turns.")]
WorkersOption = Annotated[
    int | None, count_option("--workers", help="Local threads. Default: one for each core.")
]
SchedulerOption = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers.")
]
CheckpointOption = Annotated[
    Path | None, place_option("--checkpoint", "DIR", "Keep finished work here, and continue it.")
]


@contextmanager
def showing_partial(show: Callable[[Any], None]) -> Iterator[None]:
    """On Ctrl-C or a variant's error, show what had finished."""
    try:
        yield
    except (KeyboardInterrupt, ValueError) as stop:
        if partial := getattr(stop, "partial", None):
            output.note("interrupted; this is what had finished")
            show(partial)
        raise
