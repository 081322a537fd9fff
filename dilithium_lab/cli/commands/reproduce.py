"""`dilithium-lab reproduce`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option

_MOST_FAILURES_SHOWN = 20


def command(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="PAPER or PAPER/ARTIFACT. Default: everything."),
    ] = None,
    out: Annotated[Path, options.place_option("--out", "DIR", "The report's folder.")] = Path(
        "results"
    ),
    scale: Annotated[
        str,
        option(
            "--scale",
            "quick|paper",
            "quick takes minutes. paper takes larger samples, and can be resumed.",
        ),
    ] = "quick",
    list_only: Annotated[bool, typer.Option("--list", help="List the IDs; run nothing.")] = False,
    seed: options.SeedOption = None,
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Regenerate the papers' tables and figures, and judge each published number.

    Writes index.html, headlines.csv, claims.csv, manifest.json, figures/ and tables/. Exits 1 if a
    measurement contradicts our own model; an error in a paper is a result, and exits 0.
    """
    from dilithium_lab.experiments import registry, runner
    from dilithium_lab.experiments.claims import summary

    if list_only:
        chosen = registry.select(ids or ())
        output.emit([{"id": id_, "title": entry[1].title} for id_, entry in chosen.items()], format)
        return
    with _log_to_stderr():
        found = runner.reproduce(
            ids or (),
            out,
            scale=scale,
            seed=runner.DEFAULT_SEED if seed is None else seed,
            backend=backend,
        )
    headlines = found.headlines
    if format is options.Format.table and len(headlines):
        output.emit(summary.headline_text(headlines), format, title="Headlines")
    result = {"ok": found.ok, "page": found.page, "summary": found.summary, "headlines": headlines}
    if format is options.Format.table:  # a column for each paper, since the counts are many
        output.emit(found.summary.set_index("paper").T.reset_index(names="figures"), format)
    else:
        output.emit(result, format, rows=found.summary)
    output.note(f"wrote {found.page}")
    failures = found.claims[found.claims.verdict == "failed"]
    for row in failures.head(_MOST_FAILURES_SHOWN).itertuples():
        output.note(f"failed: {row.artifact} {row.scheme} {row.quantity}: {row.note}")
    if not found.ok:
        output.fail(f"{len(failures)} failed; see {out / 'claims.csv'}")


class _Notes(logging.Handler):
    """Finds stderr anew for each line, since a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        output.note(self.format(record))


@contextmanager
def _log_to_stderr() -> Iterator[None]:
    logger, handler = logging.getLogger("dilithium_lab.experiments"), _Notes()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
