"""`dilithium-lab kat`."""

from typing import Annotated

import typer

from dilithium_lab._checks import whole_number
from dilithium_lab.cli import options, output
from dilithium_lab.cli.options import option
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table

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
    from dilithium_lab.formats.engine import Engine, report
    from dilithium_lab.formats.signatures import Mode

    engine, names = Engine.of(strategy, backend), schemes or []
    if records is not None and out is None:
        raise ValueError("--records needs --out")
    if records is not None:
        whole_number(records, "--records", 1, kat.MAX_RECORDS)  # before a folder is made
    if check is None and (internal or prehash is not None):
        raise ValueError("--internal and --prehash need --check")
    if check is not None:
        if out is not None or len(names) > 1:
            raise ValueError("--check takes at most one scheme, and no --out")
        mode = Mode("internal" if internal else "pure", None, prehash)
        summary, failures = kat_check.check_file(
            check, engine, next(iter(names), None), randomized, mode
        )
        output.show(report(summary, failures), format)
        if failures:
            output.fail()
        return
    if any(name.lower().endswith(".rsp") for name in names):
        raise ValueError("to check a file, give it as --check FILE")
    chosen = list(map(options.chosen_scheme, names)) or kat.usual_schemes(engine, output.note)
    plan = kat.planned(chosen, randomized, engine, out, force)
    rows = list(kat.regenerate(plan, engine, records or kat.RECORDS, force))
    passed, failed = (sum(row["matches"] is value for row in rows) for value in (True, False))
    if out != "-":
        result = {"backend": engine.backend, "passed": passed, "failed": failed, "files": rows}
        verdict = f": {passed} of {passed + failed} digests match" * (passed + failed > 0)
        caption = f"Known answers on {engine.backend}{verdict}"
        output.show(Listing(caption, {"files": Table(rows)}, data=result), format)
    if failed:
        output.fail(f"{failed} of the files differ from the reference code's")
