"""`dilithium-lab kat`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dilithium_lab._checks import whole_number
from dilithium_lab.cli import options, output
from dilithium_lab.cli.checks import report_check
from dilithium_lab.cli.options import option
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table

if TYPE_CHECKING:
    from dilithium_lab.formats.engine import Engine
    from dilithium_lab.formats.kat import KatSuite

_OUT_HELP = "A folder, or for one scheme NAME.rsp or - (deterministic unless --randomized)."


def command(
    schemes: Annotated[
        list[str] | None,
        typer.Argument(metavar="SCHEME...", help="Default: all of rounds 2 and 3.1."),
    ] = None,
    randomized: Annotated[
        bool | None,
        typer.Option("--randomized/--deterministic", help="Only this way of signing."),
    ] = None,
    out: Annotated[str | None, option("--out -o", "PATH", _OUT_HELP)] = None,
    records: Annotated[
        int | None, options.count_option("--records", help="With --out: how many. Default: 100.")
    ] = None,
    check: Annotated[str | None, option("--check", "FILE", "Check this .rsp file instead.")] = None,
    internal: Annotated[
        bool, typer.Option("--internal", help="With --check: msg is the formatted message M'.")
    ] = False,
    prehash: Annotated[
        str | None, option("--prehash", "HASH", "With --check: the file is of HashML-DSA.")
    ] = None,
    force: options.ForceOption = False,
    strategy: options.StrategyOption = "fastest",
    backend: options.BackendOption = None,
    format: options.FormatOption = options.Format.table,
) -> None:
    """Regenerate, write or check NIST's known-answer files.

    Regenerated files are compared with the digests of the reference code's. --check recomputes
    each record of your own file, and names the first field that differs.
    """
    from dilithium_lab.formats import kat, kat_check
    from dilithium_lab.formats.engine import Engine
    from dilithium_lab.formats.signatures import Mode

    engine, names = Engine.of(strategy, backend), schemes or []
    if records is not None and out is None:
        raise ValueError("--records needs --out")
    if records is not None:
        whole_number(records, "--records", 1, kat.MAX_RECORDS)  # before a folder is made
    if check is None and (internal or prehash is not None):
        raise ValueError("--internal and --prehash need --check")
    if check is None:
        suites = _suites(names, randomized, engine)
        _regenerate(_files(suites, out, force), engine, records, force, format)
        return
    if out is not None or len(names) > 1:
        raise ValueError("--check takes at most one scheme, and no --out")
    mode = Mode("internal" if internal else "pure", None, prehash)
    summary, failures = kat_check.check_file(
        check, engine, next(iter(names), None), randomized, mode
    )
    report_check(summary, failures, format)
    if failures:
        output.fail()


def _suites(names: list[str], randomized: bool | None, engine: "Engine") -> list["KatSuite"]:
    from dilithium_lab.core.choices.combinations import resolve
    from dilithium_lab.formats import kat

    if any(name.lower().endswith(".rsp") for name in names):
        raise ValueError("to check a file, give it as --check FILE")
    schemes = [options.chosen_scheme(name) for name in names]
    if not schemes:
        recorded = dict.fromkeys(suite.scheme for suite in kat.recorded_digests())
        every = [scheme for scheme in recorded if scheme.generation in ("round2", "round3.1")]
        if left_out := [scheme.name for scheme in every if not engine.runs(scheme)]:
            output.note(f"left out, since {engine.strategy.name} cannot run: {', '.join(left_out)}")
        schemes = list(filter(engine.runs, every)) or every
    for scheme in schemes:
        resolve(engine.strategy, scheme)
    ways = (False, True) if randomized is None else (randomized,)
    return [kat.KatSuite(scheme, way) for scheme in schemes for way in ways]


def _files(suites: list["KatSuite"], out: str | None, force: bool) -> dict["KatSuite", str | None]:
    """The suites to make, each with its file if it is to be written."""
    from dilithium_lab.formats import files, kat

    if out is None:
        if unknown := [s.scheme.name for s in suites if s not in kat.recorded_digests()]:
            raise ValueError(
                f"no digest is recorded for {unknown[0]}. Write its file with --out; "
                "NIST tests ML-DSA with the files that `acvp` reads"
            )
        return dict.fromkeys(suites)
    if files.is_pipe(out) or out.lower().endswith(".rsp"):
        if len({suite.scheme for suite in suites}) > 1:
            raise ValueError("one file holds one scheme: name it, or give a folder as --out")
        paths = {suites[0]: out}
    else:
        files.make_folder(out)
        paths = {suite: str(Path(out, suite.file_name)) for suite in suites}
    for path in paths.values():
        files.check_writable(path, overwrite=force)
    return dict(paths)


def _regenerate(
    plan: dict["KatSuite", str | None],
    engine: "Engine",
    count: int | None,
    force: bool,
    format: options.Format,
) -> None:
    from dilithium_lab._progress import progress
    from dilithium_lab.formats import files, kat

    rows = []
    with progress(len(plan), "known answers", show=files.PIPE not in plan.values()) as advance:
        for suite, path in plan.items():
            records = suite.records(engine, count or kat.RECORDS)
            rows.append(kat.compare_digests(suite, records))
            if path is not None:
                files.write(path, suite.format(records), overwrite=force)
                rows[-1]["file"] = path
            advance(1)
    passed, failed = (sum(row["matches"] is value for row in rows) for value in (True, False))
    if files.PIPE not in plan.values():
        result = {"backend": engine.backend, "passed": passed, "failed": failed, "files": rows}
        verdict = f": {passed} of {passed + failed} digests match" * (passed + failed > 0)
        caption = f"Known answers on {engine.backend}{verdict}"
        output.show(Listing(caption, {"files": Table(rows)}, data=result), format)
    if failed:
        output.fail(f"{failed} of the files differ from the reference code's")
