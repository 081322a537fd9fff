"""`dilithium-lab run`."""

from pathlib import Path
from typing import Annotated

import typer

from dilithium_lab._partial import keeping
from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands._running import SchedulerOption, WorkersOption


def command(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The sweep to run.")],
    out: Annotated[
        Path, options.place_option("--out", "DIR", "For the results and finished work.")
    ],
    scheduler: SchedulerOption = None,
    workers: WorkersOption = None,
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Run a sweep that a file describes, or continue one that was interrupted."""
    from dilithium_lab.studies.runner import run_study

    with keeping(lambda _: output.note("stopped; the same command continues from here")):
        found = run_study(study, out, workers=workers, backend=backend, client=scheduler)
    output.show(found, format)
    output.note(f"wrote {found.folder / 'results.csv'} and {found.folder / 'index.html'}")
