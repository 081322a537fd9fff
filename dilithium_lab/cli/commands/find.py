"""`dilithium-lab find`."""

from pathlib import Path
from typing import Annotated

import typer

from dilithium_lab._partial import keeping
from dilithium_lab.cli import options, output
from dilithium_lab.cli.commands._running import WorkersOption
from dilithium_lab.cli.options import option
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table

_EVENTS = (
    "attempts (a long run), longest, benchmark (a typical set); a rejection by z, r0, ct0 or hint; "
    "boundaries, or one of them: z_eq_bound, z_bound_minus1, r0_eq_bound, r0_bound_minus1, "
    "h_eq_omega, h_omega_plus1, empty_hint_row, makehint_plus_gamma2, "
    "makehint_minus_gamma2_w1_zero, makehint_minus_gamma2_w1_nonzero. Repeatable. "
    "Default: attempts."
)


def command(
    scheme: options.SchemeArgument,
    events: Annotated[list[str] | None, option("--event", "EVENT", _EVENTS)] = None,
    min_attempts: Annotated[
        int | None, options.count_option("--min-attempts", help="Only messages with so many.")
    ] = None,
    count: Annotated[
        int | None,
        options.count_option("-n", "--count", help="Messages for each event: 1, or 100 in a set."),
    ] = None,
    budget: Annotated[
        int | None, options.count_option("--budget", help="Give up after so many messages.")
    ] = None,
    seconds: Annotated[float | None, option("--seconds", "S", "Give up after so long.")] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say how long it would take.")
    ] = False,
    start: Annotated[
        int, option("--start", "N", "The number of the first message.", parser=options.parse_whole)
    ] = 0,
    key_seed: Annotated[str | None, option("--key-seed", "HEX", "Default: 00 01 02 ...")] = None,
    keys: Annotated[
        int, options.count_option("--keys", help="Take the key most prone to ct0 among so many.")
    ] = 1,
    acvp: Annotated[
        Path | None, options.place_option("--acvp", "DIR", "Also write ACVP sigGen files.")
    ] = None,
    force: options.ForceOption = False,
    settings: options.SetOption = None,
    backend: options.BackendOption = None,
    workers: WorkersOption = None,
    format: options.FormatOption = options.Format.table,
    plot: options.PlotOption = None,
) -> None:
    """Find messages that reach the rare paths of signing, or a typical set for benchmarks."""
    from dilithium_lab.cli.logs import logged
    from dilithium_lab.formats import files
    from dilithium_lab.search.find import find
    from dilithium_lab.search.findings import Findings, check_acvp_target

    chosen = options.chosen_scheme(scheme, settings)
    if acvp:
        check_acvp_target(acvp, chosen, force)

    def exported(findings: Findings) -> Findings:
        """Writes the files, and says how to go on."""
        if findings and acvp:
            findings.write_acvp(acvp, overwrite=force)
            output.note(f"wrote ACVP files into {acvp}")
        if findings and plot:
            output.save_plot(findings.plot(), plot)
        if "benchmark" in findings.missing:
            output.note("a benchmark set comes whole from one search, so run it again for longer")
        elif findings.missing:
            output.note(f"go on with --start {start + findings.searched}")
        return findings

    with logged(), keeping(lambda partial: None if partial is None else exported(partial)):
        findings = find(
            chosen,
            events or "attempts",
            min_attempts=min_attempts,
            count=count,
            budget=0 if estimate else budget,
            seconds=seconds,
            start=start,
            key_seed=None if key_seed is None else files.from_hex(key_seed, "--key-seed"),
            keys=keys,
            backend=backend,
            workers=workers,
        )
    if estimate:
        forecast = findings.estimate
        if budget and "longest" in forecast.messages:  # which looks at the whole budget
            forecast.messages["longest"] = float(budget)
        rows = forecast.to_list()
        output.show(Listing(str(forecast), {"estimate": Table(rows)}, data=rows), format)
        return
    exported(findings)
    output.show(findings, format)
    if missing := ", ".join(findings.missing):
        output.fail(f"not enough of {missing} in {findings.searched:,} messages")
