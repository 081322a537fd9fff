"""Options of the commands that sign in bulk."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from dilithium_lab.cli import options
from dilithium_lab.cli.options import count_option, option, place_option

SignaturesOption = Annotated[int, count_option("-n", "--signatures", help="How many to sign.")]
KeysOption = Annotated[int, count_option("--keys", help="How many throwaway keys take turns.")]
WorkersOption = Annotated[
    int | None, count_option("--workers", help="Local cores to use. Default: all.")
]
SchedulerOption = Annotated[
    str | None, option("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers.")
]
CheckpointOption = Annotated[
    Path | None, place_option("--checkpoint", "DIR", "Keep finished work here, and continue it.")
]
_FLAGS = {
    "seed": (options.SeedOption, 0),
    "keys": (KeysOption, 256),
    "backend": (options.BackendOption, None),
    "workers": (WorkersOption, None),
    "client": (SchedulerOption, None),
    "checkpoint": (CheckpointOption, None),
}


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the flags of a run. Its `**run` gets those that differ from their default."""
    signature = inspect.signature(command)
    *own, run = signature.parameters.values()
    flags = [
        inspect.Parameter(name, run.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, (annotation, default) in _FLAGS.items()
    ]

    @functools.wraps(command)
    def flagged(**given: Any) -> None:
        command(**{n: v for n, v in given.items() if n not in _FLAGS or v != _FLAGS[n][1]})

    vars(flagged)["__signature__"] = signature.replace(parameters=[*own, *flags])
    flagged.__annotations__ = {p.name: p.annotation for p in (*own, *flags)}
    return flagged
