"""`dilithium-lab reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from dilithium_lab.cli import options, output
from dilithium_lab.cli.logs import logged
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
            "quick takes minutes. paper takes the papers' sample sizes, and can be resumed.",
        ),
    ] = "quick",
    list_only: Annotated[bool, typer.Option("--list", help="List the IDs; run nothing.")] = False,
    seed: options.SeedOption = None,
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Regenerate the papers' tables and figures, and judge each published number.

    Writes index.html, headlines.csv, claims.csv, manifest.json, figures/ and tables/. Exits 1 if
    our numbers contradict our own model, or a paper with no cause on record. A known error in a
    paper is a result, and exits 0.
    """
    from dilithium_lab.experiments import registry, runner
    from dilithium_lab.results.base import Listing
    from dilithium_lab.results.tables import Table

    if list_only:
        rows = [{"id": id_, "title": a.title} for id_, a in registry.select(ids or ()).items()]
        output.show(Listing("Artifacts", {"artifacts": Table(rows)}, data=rows), format)
        return
    seed = runner.DEFAULT_SEED if seed is None else seed
    with logged():
        found = runner.reproduce(ids or (), out, scale=scale, seed=seed, backend=backend)
    output.show(found, format)
    output.note(f"wrote {found.page}")
    failures = found.claims[found.claims.verdict == "failed"]
    for row in failures.head(_MOST_FAILURES_SHOWN).itertuples():
        output.note(f"failed: {row.artifact} {row.scheme} {row.quantity}: {row.note}")
    if not found.ok:
        output.fail(f"{len(failures)} failed; see {out / 'claims.csv'}")
