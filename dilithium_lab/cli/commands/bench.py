"""`dilithium-lab bench`: timings of schemes, strategies, back ends, kernels and peers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dilithium_lab.cli import options, output

if TYPE_CHECKING:
    from dilithium_lab.bench.settings import Settings, Table

_TOO_DISTURBED = 0.02


def _repeatable(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{help} Repeatable.", show_default=False)


def command(
    sections: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SECTION]...",
            help="targets, operations, peers, strategies, kernels, stages, lanes or attempts. "
            "Default: all.",
            show_default=False,
        ),
    ] = None,
    schemes: Annotated[
        list[str] | None, _repeatable("--scheme", "SCHEME", "Default: ML-DSA. Not for targets.")
    ] = None,
    strategies: Annotated[
        list[str] | None,
        _repeatable("--strategy", "STRATEGY", "Default: fastest, or all techniques."),
    ] = None,
    backends: Annotated[
        list[str] | None, _repeatable("--backend", "NAME", "Default: all that this CPU has.")
    ] = None,
    kernels: Annotated[
        list[str] | None,
        _repeatable("--kernel", "NAME", "Such as ntt. Implies the section kernels."),
    ] = None,
    n: Annotated[
        int, options.count_option("-n", help="Distinct messages for each contender.")
    ] = 4000,
    processes: Annotated[
        int, options.count_option("--processes", help="Fresh processes to share them among.")
    ] = 5,
    seed: options.SeedOption = None,
    format: options.FormatOption = options.Format.table,
    markdown: Annotated[
        Path | None,
        options.place_option("--markdown", "FILE", "Also write the tables as Markdown."),
    ] = None,
    plot: options.PlotOption = None,
) -> None:
    """Time schemes, strategies, back ends and kernels, beside the peers that are installed.

    targets: the main ratios, beside the project's goals. A goal is met or missed only if the
    whole interval lies on one side of it, and a miss does not change the exit status.

    operations: the mean and percentiles of each operation in C, beside the baseline. A
    percentile needs ten samples beyond it.

    peers: the same from Python, beside cryptography and dilithium-py. A peer's wrong signature
    gives exit status 1.

    strategies: each technique's gain over reference, in deterministic signatures with the key's
    expansion.

    kernels: one call, with warm caches, on 256 coefficients. dot is a row of A y, aes is 768
    bytes, and x8 is eight states or hashes. prepare-s puts s1 and s2 in the form that a method
    needs, and multiply-s multiplies both by c.

    stages: the share of signing time, without intervals. expand is all before the loop, and
    includes any hashing done beside it; seed is the other hashing of the message, and the
    wiping.

    lanes: the share of Keccak's lanes that hold a job, counted. An attempt that runs beside the
    accepted one is a job.

    attempts: what one attempt costs in dl.attempts and in a variant, over its cost in simulate.

    strategies and kernels use half of -n, and stages and lanes a quarter. With a small -n, the
    set-up dominates the targets for simulate and for two threads.
    """
    from dilithium_lab.bench import suite
    from dilithium_lab.bench.peers import PeerError
    from dilithium_lab.bench.settings import Settings
    from dilithium_lab.formats import files

    chosen = suite.choose_sections([*(sections or ()), *(["kernels"] if kernels else ())])
    names = (schemes or (), strategies or (), backends or (), kernels or ())
    settings = Settings.of(*names, operations=n, processes=processes, seed=seed or 0)
    if markdown:
        files.check_writable(markdown, overwrite=True)

    about, tables = _about(settings), []
    if format is options.Format.table:
        output.say(_caption(about))
    try:
        for table in suite.run(chosen, settings):
            tables.append(table)
            if format is options.Format.table:
                _print(table)
    except PeerError as error:
        output.fail(f"error: {error}")
    about["disturbed"] = max(settings.disturbances, default=0.0)
    if format is not options.Format.table:
        data = {table.name: list(map(_with_limits, table.rows)) for table in tables}
        rows = [{"section": name} | row for name, rows in data.items() for row in rows]
        output.emit(about | data, format, rows=rows)
    if about["disturbed"] > _TOO_DISTURBED:
        output.note(
            f"warning: up to {about['disturbed']:.0%} of the batches lost the CPU. Their means are "
            "corrected, but trust no percentile or thread ratio: run this on an idle machine"
        )
    if markdown:
        _write_markdown(markdown, tables, _caption(about))
    if plot:
        from dilithium_lab.bench import figure as bench

        drawing = bench.draw({table.name: table.rows for table in tables}, _caption(about, "\n"))
        output.save_plot(drawing, plot)


def _about(settings: "Settings") -> dict[str, Any]:
    from dilithium_lab.timing.machine import machine

    return {
        "machine": machine(),
        "messages": settings.operations,
        "processes": settings.processes,
        "seed": settings.seed,
    }


def _caption(about: dict[str, Any], separator: str = " ") -> str:
    machine = about["machine"]
    return (
        f"{machine['cpu']}, {machine['cores']} cores; {machine['compiler']}; "
        f"Python {machine['python']}.{separator}{about['messages']} messages in "
        f"{about['processes']} processes; 95% intervals."
    )


def _with_limits(row: dict[str, Any]) -> dict[str, Any]:
    """The row with each interval as its value, low and high."""
    return {
        name: dict(zip(("value", "low", "high"), cell, strict=False))
        if isinstance(cell, tuple)
        else cell
        for name, cell in row.items()
    }


def _print(table: "Table") -> None:
    from dilithium_lab.bench.tables import readable

    output.say()
    output.print_table(readable(table.rows), title=table.title)
    if not table.rows:
        output.say("Nothing to measure here.")


def _write_markdown(path: Path, tables: list["Table"], caption: str) -> None:
    from dilithium_lab.bench.tables import markdown
    from dilithium_lab.formats import files

    parts = [f"### {table.title}\n\n{markdown(table.rows)}" for table in tables]
    files.write(path, "\n".join([f"{caption}\n", *parts]).encode(), overwrite=True)
    output.note(f"wrote {path}")
